"""The frame: the test set that all the systems must fit."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby

from docmt.actors.metrics.sample import UNKNOWN, Sample
from docmt.pipelines.evaluation.reading import Lines, Samples, divided, read, read_lines
from docmt.pipelines.formats.source import InputFile
from docmt.pipelines.formats.text import index_entry
from docmt.pipelines.storage import Location
from docmt.schemas.errors import InputError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import EvaluationSettings


def read_frame(outputs: Collection[Lines | Samples], settings: EvaluationSettings) -> Samples:
    """That which the settings name, or else that of the first system that has documents."""
    source, reference = (
        read(path, path, settings) if path else None
        for path in (settings.source, settings.reference)
    )
    first = next((output for output in outputs if isinstance(output, Samples)), None)
    if isinstance(reference, Samples) and source:
        raise InputError(f"{reference.where} is a whole test set; leave out --source")
    frame = source or (reference if isinstance(reference, Samples) else first or reference)
    if frame is None:
        raise InputError("lines of text need a test set; give --reference, --source, or both")
    if isinstance(frame, Lines):
        path = settings.documents
        index = read_lines(InputFile(Location.of(path), path), settings.encoding) if path else None
        texts = (each for each in (frame, reference, index, *outputs) if isinstance(each, Lines))
        lines = frame._replace(texts=frame.texts[: max(each.filled for each in texts)])
        frame = _documents_of(lines, index, settings, is_source=frame is source)
    elif settings.documents:
        raise InputError(f"{frame.where} has its own documents; leave out --documents")
    if isinstance(reference, Lines):
        both = zip(frame.samples, divided(reference, frame), strict=True)
        frame = frame._replace(samples=[replace(sample, references=own) for sample, own in both])
    return frame


def _documents_of(
    lines: Lines, index: Lines | None, settings: EvaluationSettings, is_source: bool
) -> Samples:
    entries = _entries(index, lines) if index else [("", None)] * len(lines.texts)
    pair = Pair(settings.source_lang or UNKNOWN, settings.target_lang or UNKNOWN)
    samples = []
    for (name, domain), own in groupby(zip(entries, lines.texts, strict=True), lambda x: x[0]):
        sources = tuple(text if is_source else "" for _, text in own)
        blank = [None] * len(sources), [""] * len(sources)
        samples.append(Sample(pair, sources, *blank, name=name, domain=domain))
    return Samples(lines.where, samples)


def _entries(index: Lines, lines: Lines) -> Iterator[tuple[str, str | None]]:
    """Each line's document and domain. A slip here would change dBLEU and the tests unseen."""
    seen, last = set(), None
    for number, line in enumerate(index.one_for_each(len(lines.texts), lines.where), 1):
        cells = [cell.strip().strip('"') for cell in line.split("\t")]
        if len(cells) > 2:
            raise InputError(f"{index.where}, line {number}: expected an id, or a domain and an id")
        entry = index_entry("\t".join(cells))
        if entry != last and entry in seen:
            raise InputError(
                f"{index.where}, line {number}: the document {entry[0]!r} comes back after "
                "another; its lines must stand together"
            )
        seen.add(last := entry)
        yield entry
