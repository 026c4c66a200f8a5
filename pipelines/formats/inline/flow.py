"""Gathers the paragraphs of a text format, and writes their translations into their places."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from docmt.pipelines.formats.inline.paragraph import Paragraph
from docmt.pipelines.formats.inline.pieces import Kind, Piece
from docmt.pipelines.formats.inline.splice import Splice
from docmt.schemas.languages import Pair

Render = Callable[[list[Piece]], str]
FOR_TRANSLATORS = re.compile(r"(?is)\s*(?:note )?(?:to |for )?translators?(?: note)?\s*:\s*(.+)")


class Flow(Splice):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.paragraphs: list[Paragraph] = []
        self.section: str | None = None
        self.note: str | None = None
        """For the next paragraph."""
        self._pieces: list[Piece] = []
        self._start = self._end = 0
        self._places: list[tuple[int, int, Paragraph, Render]] = []
        self._facts: list[tuple[int, int, Callable[[Pair], str]]] = []

    def add(self, start: int, end: int, *pieces: Piece) -> None:
        """What lies between these and the pieces before is a mark."""
        if not self._pieces:
            self._start = start
        elif start > self._end:
            self._pieces.append(Piece(Kind.MARK, raw=slice(self._end, start)))
        self._pieces += pieces
        self._end = end

    def keep(self, start: int, end: int, kind: Kind, text: str = "") -> None:
        self.add(start, end, Piece(kind, text, slice(start, end)))

    def end_paragraph(self, render: Render, is_heading: bool = False) -> Paragraph | None:
        pieces, self._pieces = self._pieces, []
        if not any(p.kind is Kind.TEXT and not p.text.isspace() for p in pieces):
            return None
        paragraph = Paragraph(pieces, None if is_heading else self.section, self.note)
        self.paragraphs.append(paragraph)
        self._places.append((self._start, self._end, paragraph, render))
        self.section, self.note = paragraph.plain if is_heading else self.section, None
        return paragraph

    @contextmanager
    def aside(self, render: Render) -> Iterator[None]:
        """For a paragraph that lies inside a piece of another, as alternative text does."""
        outer = self._pieces, self._start, self._end, self.note
        self._pieces = []
        yield
        self.end_paragraph(render)
        self._pieces, self._start, self._end, self.note = outer

    def state(self, start: int, end: int, fact: Callable[[Pair], str]) -> None:
        """A place that names the language or the direction."""
        self._facts.append((start, end, fact))

    def raw(self, piece: Piece) -> str:
        return self.read(piece.raw) if isinstance(piece.raw, slice) else str(piece.raw)

    def write(self, pair: Pair) -> bytes:
        for start, end, fact in self._facts:
            self.replace(start, end, fact(pair))
        for start, end, paragraph, render in self._places:
            if paragraph.is_changed:
                self.replace(start, end, render(paragraph.result()))
        return self.read().encode()
