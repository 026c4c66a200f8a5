"""Files with a structure. A format parses one into paragraphs, and writes it again around them.

The file itself is the document's skeleton, and is parsed once more to be written.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from docmt.pipelines.formats.inline.paragraph import Paragraph, Part
from docmt.pipelines.formats.source import InputFile, Paragraphs, Row
from docmt.pipelines.reading import layout
from docmt.schemas.document import Document
from docmt.schemas.errors import DocmtError, InputError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class Structure:
    paragraphs: list[Paragraph]
    write: Callable[[Pair], bytes]
    """Once the paragraphs have their translations."""
    title: str | None = None
    language: str | None = None
    """What the file says that it is in. Templates often get this wrong."""


Parse = Callable[[bytes, str | None], Structure]
"""Given a file and the target language. It raises `ValueError` for one that it cannot read."""
Decode = Callable[[bytes, str], bytes]
"""For a text format: a file in the given encoding, or the one that it declares, as UTF-8."""


def read(
    parse: Parse, file: InputFile, settings: Settings, decode: Decode | None = None
) -> Iterator[Row]:
    data = file.read_whole()
    try:
        data = decode(data, settings.encoding) if decode else data
        structure = parse(data, settings.target_lang)
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None
    skeleton: bytes | None = data
    for part, paragraphs in _parts(structure):
        row = _row(paragraphs)
        file.check_size(len(row["text"]))
        row.declared = structure.language
        row.update(
            id=part.id or PurePosixPath(file.path).stem,
            title=structure.title,
            source_lang=part.source_lang,
            target_lang=part.target_lang,
        )
        yield Row(str(file), row, skeleton)
        skeleton = None


def _parts(structure: Structure) -> list[tuple[Part, list[Paragraph]]]:
    parts = groupby(structure.paragraphs, lambda paragraph: paragraph.part)
    return [(part, list(own)) for part, own in parts] or [(Part(), [])]


def _row(paragraphs: list[Paragraph]) -> Paragraphs:
    segments: list[dict[str, Any]] = []
    start = 0
    for paragraph in paragraphs:
        facts = {
            "section": paragraph.section,
            "note": paragraph.note,
            "translation": paragraph.approved,
        }
        facts = {name: fact for name, fact in facts.items() if fact}
        for line in paragraph.lines:
            span = {"start": start, "end": start + len(line.source)}
            own = {"source": line.source, "span": span, "paragraph": len(segments)}
            segments.append(own | facts | ({"markup": line.markup()} if line.tags else {}))
            start += len(line.source) + 1
    return Paragraphs(text="\n".join(each["source"] for each in segments), segments=segments)


def write(parse: Parse, documents: Iterable[Document], file: BinaryIO) -> None:
    """The documents of one file."""
    first, *_ = own = list(documents)
    path, skeleton = first.origin.path, first.origin.skeleton
    structure = parse(skeleton, first.target_lang) if skeleton is not None else None
    if structure is None or len(parts := _parts(structure)) != len(own):
        raise DocmtError(f"{path} cannot be written, since the run has only a part of it")
    for (_, paragraphs), document in zip(parts, own, strict=True):
        lines = [line for paragraph in paragraphs for line in paragraph.lines]
        if "\n".join(line.source for line in lines) != document.text:
            raise DocmtError(
                f"{path} was read by another version of docmt; translate it again with "
                "--previous and this run, which keeps its translations"
            )
        for paragraph in paragraphs if lines else ():
            paragraph.pair = document.pair
        starts = list(accumulate((len(line.source) + 1 for line in lines), initial=0))
        for segment in document.segments:
            assert segment.span
            lines[bisect_right(starts, segment.span.start) - 1].segments.append(segment)
        for line, translation in zip(
            lines, layout.translated_text(document).split("\n"), strict=False
        ):
            if translation != line.source:
                line.translation = NOT_IN_XML.sub("", translation)
    named = next((each for each in own if each.source_lang and each.target_lang), None)
    file.write(structure.write(named.pair) if named else skeleton or b"")


def as_utf8(data: bytes, encoding: str) -> bytes:
    """A byte order mark stays, as UTF-8's."""
    advice = "name its encoding with --encoding, such as cp1252 or utf-16"
    try:
        text = data.decode(encoding)
    except LookupError:
        raise ValueError(f"{encoding} is no text encoding; {advice}") from None
    except UnicodeError as error:
        raise ValueError(
            f"offset {getattr(error, 'start', 0)} is not {encoding}; {advice}"
        ) from None
    if "\0" in text[:4]:
        raise ValueError(f"offset {data.find(0)} is a NUL byte; {advice}")
    if "\n" not in text and text.count("\r") > 1:
        raise ValueError("its lines end in CR alone; save it with LF or CRLF line ends")
    return text.encode()


def as_declared(declaration: re.Pattern[bytes]) -> Decode:
    """For a format whose files name their encoding, in the pattern's first group."""

    def decode(data: bytes, encoding: str) -> bytes:
        found = declaration.search(data, 0, 8192)
        if found and encoding == "utf-8" and not data.startswith(b"\xef\xbb\xbf"):
            name = found[1].decode().lower()
            encoding = _MEANT.get(name, name)
        return as_utf8(data, encoding)

    return decode


_MEANT = {"charset": "utf-8", "ascii": "utf-8", "us-ascii": "utf-8", "iso-8859-1": "cp1252"}
