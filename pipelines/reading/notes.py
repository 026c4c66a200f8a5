"""`--notes`: a table of notes and section titles, joined to the segments that its rows name."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby, product
from typing import NamedTuple

from docmt.actors.language.scripts import sentence_gap
from docmt.actors.language.splitting import sentences
from docmt.pipelines.formats.source import InputFile
from docmt.pipelines.reading import spreadsheet
from docmt.pipelines.storage import Location
from docmt.schemas.document import Document, Segment
from docmt.schemas.errors import InputError

log = logging.getLogger(__name__)

_KEYS = ("document", "segment", "paragraph", "source")
_VALUES = ("note", "section")
_HEADINGS = {
    **{name: name for name in (*_KEYS, *_VALUES)},
    **dict.fromkeys(["id", "doc", "document id", "doc id", "docid"], "document"),
    **dict.fromkeys(["notes", "comment", "explanation", "commentary"], "note"),
    "source text": "source",
    **dict.fromkeys(["section title", "chapter"], "section"),
}
_LIKE_A_KEY = re.compile("seg|source|src|sent|line|para|index|verse")

Key = tuple[str | None, ...]
"""A value for each of `_KEYS`, or None for any."""


class _Row(NamedTuple):
    line: int
    note: str
    section: str


class Notes:
    def __init__(self, name: str) -> None:
        self._file = InputFile(Location.of(name), name)
        self._rows: dict[Key, list[_Row]] = defaultdict(list)
        with self._file.open() as stream:
            try:
                self._read(spreadsheet.rows(stream.read()))
            except ValueError as error:
                raise InputError(f"{self._file}: {error}") from None
        self._shapes = {tuple(part is not None for part in key) for key in self._rows}
        self._unused = set(self._rows)
        self._documents: dict[str | None, int] = {}

    def _read(self, rows: list[tuple[int, list[str]]]) -> None:
        headings = (
            [" ".join(cell.lower().replace("_", " ").split()) for cell in rows[0][1]]
            if rows
            else []
        )
        names = [_HEADINGS.get(heading) for heading in headings]
        if not ({*names} & {*_KEYS} and {*names} & {*_VALUES}):
            raise ValueError(
                "its first row must name the columns: note or section, and at least one of "
                "document, segment, paragraph and source"
            )
        if twice := next((name for name in names if name and names.count(name) > 1), None):
            raise ValueError(f"two of its columns are the {twice}")
        for line, cells in rows[1:]:
            if any(cells[len(names) :]):
                raise ValueError(
                    f"line {line} has more columns than the first; put a note that holds the "
                    "separator in quotation marks"
                )
            own = dict(zip(names, cells, strict=False))
            if any(map(own.get, _VALUES)):
                row = _Row(line, *(own.get(name, "") for name in _VALUES))
                self._rows[_key(own, line)].append(row)
        ignored = [heading for heading in headings if heading and heading not in _HEADINGS]
        suspect = [heading for heading in ignored if _LIKE_A_KEY.search(heading)]
        if any(own[1:] for own in self._rows.values()):
            suspect += ignored
        if suspect and {*names}.isdisjoint(_KEYS[1:]):
            raise ValueError(
                f"each note would go to all of its document; if the column {suspect[0]!r} says "
                "where it belongs, name that segment (counted from 0), paragraph or source"
            )

    def join(self, document: Document) -> None:
        """Notes are added to a segment's own. A section title replaces its own."""
        own: set[Key] = set()
        for segment, facts in zip(document.segments, self._facts(document), strict=True):
            keys = {
                key
                for shape in self._shapes
                for key in product(
                    *(f if used else [None] for f, used in zip(facts, shape, strict=True))
                )
            }
            for key in keys & self._rows.keys():
                if not (key[0] or key[3] or key in self._unused or key in own):
                    raise InputError(
                        f"{self._file}, line {self._rows[key][0].line}: several documents have "
                        "that number; say which one is meant, under `document`"
                    )
                own.add(key)
            self._unused -= keys
            _annotate(segment, sorted(row for key in keys for row in self._rows.get(key, ())))

    def _facts(self, document: Document) -> Iterator[list[Collection[str]]]:
        """What each of `_KEYS` may be for each segment. In raw text, however that is cut."""
        name, raw = _plain(str(document.id)), document.laid_out
        by_source = any(shape[3] for shape in self._shapes)
        numbered = [
            (s.paragraph if raw and s.paragraph is not None else index, s)
            for index, s in enumerate(document.segments)
        ]
        for number, run in groupby(numbered, lambda each: each[0]):
            for known in (None, name):
                self._documents[known] = max(self._documents.get(known, 0), number + 1)
            segments = [segment for _, segment in run]
            language = document.source_lang or "und"
            whole = _plain(sentence_gap(language).join(segment.source for segment in segments))
            for segment in segments:
                parts = sentences(segment.source, language) if raw and by_source else ()
                sources = {
                    whole,
                    _plain(segment.source),
                    *(_plain(segment.source[a:b]) for a, b in parts),
                }
                yield [[name], [str(number)], [str(number if raw else segment.paragraph)], sources]

    def check_use(self) -> None:
        """For when all the documents have been joined."""
        for key in self._unused:
            if key[1] and (size := self._documents.get(key[0])) and int(key[1]) == size:
                raise InputError(
                    f"{self._file}, line {self._rows[key][0].line}: there is no segment {size}; "
                    "segments are counted from 0"
                )
        if lines := sorted(row.line for key in self._unused for row in self._rows[key]):
            if len(self._unused) == len(self._rows):
                raise InputError(
                    f"{self._file}: no row names a segment of the input; a document is named by "
                    "its id, or by its file's name without the suffix"
                )
            log.warning(
                "%s: rows that fit no segment of the input: %d, the first in line %d.",
                self._file,
                len(lines),
                lines[0],
            )


def _key(cells: dict[str | None, str], line: int) -> Key:
    key = {name: _plain(cells.get(name, "")) or None for name in _KEYS}
    for name in ("segment", "paragraph"):
        if number := key[name]:
            if not (digits := number.removesuffix(".0")).isdecimal():
                raise ValueError(f"line {line} has {number!r} as its {name}; give a number")
            key[name] = str(int(digits))
    if not any(key.values()):
        raise ValueError(f"line {line} does not say what its note is about")
    return tuple(key.values())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _annotate(segment: Segment, rows: list[_Row]) -> None:
    """Output is valid input, so a note that is there already is not added again."""
    for row in rows:
        if row.note and f"\n{row.note}\n" not in f"\n{segment.note or ''}\n":
            segment.note = "\n".join(filter(None, [segment.note, row.note]))
        if row.section:
            segment.section = row.section
