"""Reads one system or test set: a run, documents, or lines of text."""

import logging
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from docmt.actors.metrics.sample import Sample
from docmt.pipelines.formats.source import InputFile
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.reading.intake import admit_translated
from docmt.pipelines.reading.reception import Reception
from docmt.pipelines.storage import Location
from docmt.pipelines.writing.run_folder import RunFolder, read_rows
from docmt.schemas import arrow
from docmt.schemas.errors import InputError
from docmt.schemas.settings.evaluation import EvaluationSettings
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)

Given = str | os.PathLike[str] | Iterable[Any]
"""A path, or documents in memory."""


class Lines(NamedTuple):
    where: str
    texts: list[str]

    @property
    def filled(self) -> int:
        """Their number without the blank ones at the end, which editors add."""
        return max((number for number, text in enumerate(self.texts, 1) if text), default=0)

    def one_for_each(self, wanted: int, of: str) -> list[str]:
        if not self.filled <= wanted <= len(self.texts):
            raise InputError(
                f"{self.where} has {len(self.texts):,} lines, but {of} has {wanted:,}: "
                "there must be a line for each segment"
            )
        return self.texts[:wanted]


class Samples(NamedTuple):
    where: str
    samples: list[Sample]
    run: RunFolder | None = None

    @classmethod
    def of(cls, where: str, found: Iterable[Sample]) -> "Samples":
        samples = [sample for sample in found if len(sample)]
        for side in ("sources", "references", "hypotheses"):
            if _is_decomposed((text for each in samples for text in getattr(each, side)), where):
                changes: Iterable[Any] = ({side: _composed(getattr(s, side))} for s in samples)
                samples = [replace(s, **change) for s, change in zip(samples, changes, strict=True)]
        return cls(where, samples)


def read(given: Given, name: str, settings: EvaluationSettings) -> Lines | Samples:
    reading = Settings(**settings.model_dump(include={"source_lang", "target_lang", "encoding"}))
    if not isinstance(given, str | os.PathLike):
        rows = list(given)
        if any(isinstance(each, str | os.PathLike) for each in rows):
            raise InputError(f"{name}: a system is one path, or a list of documents")
        return Samples.of(name, map(Sample.of, Reception(reading, admit_translated).all_of(rows)))
    place = Location.of(given)
    if place.is_folder() and (place / "run.json").exists():
        return read_run(RunFolder(place))
    corpus = Corpus([given], reading, admit=admit_translated)
    if [format_ for _, format_ in corpus.files] == ["text"]:
        return read_lines(corpus.files[0][0], settings.encoding)
    files = defaultdict(list)
    for entry in corpus:
        files[entry.path].append(Sample.of(entry.document))
    if corpus.unreadable:  # a score without them would be that of another test set
        raise InputError(corpus.unreadable[0])
    if len({frozenset((s.pair, *s.sources) for s in own) for own in files.values()}) < len(files):
        raise InputError(
            f"{place} has several translations of one test set; name the files, as in {place}/*"
        )
    return Samples.of(str(place), chain.from_iterable(files.values()))


def read_lines(file: InputFile, encoding: str) -> Lines:
    lines = list(file.lines(encoding))
    file.check_line_ends("".join(lines[:2]))
    texts = [line.strip() for line in lines]
    return Lines(str(file), list(_composed(texts)) if _is_decomposed(texts, file) else texts)


def read_run(run: RunFolder) -> Samples:
    manifest = run.read_manifest()
    placed = [
        (document.origin.position, Sample.of(document))
        for part in run.parts()
        for batch in read_rows(part).to_batches(256)
        for document in arrow.from_table(batch)
    ]
    if not (manifest and manifest.summary.finished and len(placed) == manifest.summary.documents):
        raise InputError(f"{run} is unfinished; the command that began it goes on from there")
    placed.sort(key=lambda each: each[0])
    return Samples.of(str(run), (sample for _, sample in placed))._replace(run=run)


def _is_decomposed(texts: Iterable[str | None], where: object) -> bool:
    """All accents stand apart from their letters, as some programs save them. None would match."""
    apart = False
    for text in filter(None, texts):
        if not unicodedata.is_normalized("NFD", text):
            return False
        apart = apart or not unicodedata.is_normalized("NFC", text)
    if apart:
        log.info("%s is in Unicode's decomposed form, and is read in the composed one.", where)
    return apart


def _composed(texts: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(text and unicodedata.normalize("NFC", text) for text in texts)


def divided(lines: Lines, frame: Samples) -> Sequence[list[str]]:
    """The lines of each of the frame's documents."""
    remaining = iter(lines.one_for_each(sum(map(len, frame.samples)), frame.where))
    return [list(islice(remaining, len(sample))) for sample in frame.samples]
