"""Plain text, a file a document; and line-aligned text, with an index and references beside it."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from pathlib import PurePosixPath
from typing import Any, BinaryIO, NamedTuple

from docmt.actors.language import tags
from docmt.actors.language.scripts import sentence_gap
from docmt.pipelines.formats.source import InputFile, Row
from docmt.pipelines.reading import layout
from docmt.pipelines.storage import Location
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError
from docmt.schemas.settings.translation import Settings


class _Line(NamedTuple):
    text: str
    documents: str | None = None
    reference: str | None = None
    source: str | None = None
    """If there is one, `text` is its translation."""


def read(file: InputFile, settings: Settings) -> Iterator[Row]:
    name = PurePosixPath(file.path).stem
    for entry, lines in groupby(_side_by_side(file, settings), lambda line: line.documents):
        row = _document(file, lines, settings) | {"id": name}
        if entry is not None:
            row["id"], row["domain"] = index_entry(entry)
        yield Row(str(file), row)


def index_entry(entry: str) -> tuple[str, str | None]:
    """An id and a domain. WMT's index has a domain, a tab and an id; an id alone will do."""
    *domain, id_ = entry.split("\t")
    return id_, domain[0] if domain else None


def _side_by_side(file: InputFile, settings: Settings) -> Iterator[_Line]:
    beside = settings.side_files
    files = [file, *(InputFile(Location.of(name), name) for name in beside.values())]
    counts = [0] * len(files)
    for lines in zip_longest(*(each.lines(settings.encoding) for each in files)):
        counts = [count + (line is not None) for count, line in zip(counts, lines, strict=True)]
        if None not in lines:
            yield _Line(lines[0], **dict(zip(beside, map(str.strip, lines[1:]), strict=True)))
    if len(set(counts)) > 1:
        found = ", ".join(f"{each} has {count}" for each, count in zip(files, counts, strict=True))
        raise InputError(f"line-aligned files must have as many lines as each other: {found}")
    if not counts[0]:
        yield _Line("")  # an empty file is a document too, so that it has an output


def _document(file: InputFile, lines: Iterable[_Line], settings: Settings) -> dict[str, Any]:
    own, size = [], 0
    for line in lines:
        size = file.check_size(size + len(line.text))
        own.append(line)
    text = "".join(line.text for line in own)
    file.check_line_ends(text)
    if not settings.line_aligned:
        return {"text": text}
    translations: list[str] = []
    if own[0].source is not None:  # the sources take their translations' places in the layout
        translations = [line.text.strip() for line in own]
        text = "".join(_in_layout(line.source or "", line.text) for line in own)
    segments = [
        {"source": text[a:b], "reference": line.reference, "span": {"start": a, "end": b}}
        for (a, b), line in zip(layout.line_ranges(text), own, strict=False)
    ]
    for segment, translation in zip(segments, translations, strict=False):
        segment["translation"] = translation
    return {"text": text, "segments": segments}


def _in_layout(source: str, line: str) -> str:
    before, _, after = line.partition(line.strip()) if line.strip() else ("", "", line)
    return before + source + after


def _without_markup(document: Document) -> str:
    lines, gap = [], sentence_gap(document.target_lang or "und")
    for _, own in groupby(document.segments, lambda segment: segment.paragraph):
        said = (tags.readable(s.translation or s.source, s.markup) for s in own)
        lines.append(layout.one_line(gap.join(said)) + "\n")
    return "".join(lines)


def write(documents: Iterable[Document], file: BinaryIO) -> None:
    """Raw text in its own layout; a document of given segments as a line for each."""
    line_open = False
    for document in documents:
        if document.origin.format not in ("text", "jsonl", "parquet") and document.laid_out:
            text = _without_markup(document)
        elif document.laid_out:
            text = layout.translated_text(document)
        else:
            shown = (
                s.source if s.translation is None else s.translation for s in document.segments
            )
            text = "".join(layout.one_line(line) + "\n" for line in shown)
        if text:
            file.write(("\n" * line_open + text).encode())
            line_open = not text.endswith("\n")
