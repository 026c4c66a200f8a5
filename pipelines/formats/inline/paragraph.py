"""A paragraph of a file: its lines to translate, and the markup that stays around them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docmt.actors.language import tags
from docmt.actors.language.pairing import ends_a_sentence
from docmt.pipelines.formats.inline.line import SPOKEN, Line, without_look_alikes
from docmt.pipelines.formats.inline.pieces import Kind, Piece, text
from docmt.schemas.document import Status
from docmt.schemas.languages import Pair

_DEEPEST = 30  # pairs in one another
_LINE_END = re.compile(r"[\r\n]")


class Part(NamedTuple):
    """One of the documents of a file that has several, or that names their languages."""

    number: int = 0
    id: str | None = None
    source_lang: str | None = None
    target_lang: str | None = None


class Paragraph:
    def __init__(
        self,
        pieces: Sequence[Piece],
        section: str | None = None,
        note: str | None = None,
        approved: Sequence[Piece] | None = None,
        part: Part = Part(),  # noqa: B008
    ) -> None:
        """`approved` is a translation that the file has. It belongs to the paragraph as a whole."""
        self.section, self.note, self.part = section, note, part
        self.approved: str | None = None
        self.pair: Pair | None = None
        """The languages that it was translated between."""
        own = without_look_alikes([*map(_on_one_line, pieces)])
        self._parts: list[Piece | Line] = []
        if approved is None:
            run: list[Piece] = []
            for piece in [*_balanced(_with_walls(own), Kind.WALL), Piece(Kind.WALL)]:
                if piece.kind is Kind.WALL:
                    self._parts += [*_peeled(run), piece]
                    run = []
                else:
                    run.append(piece)
            self._parts.pop()
        else:
            unbroken = [p._replace(kind=Kind.GAP) if _is_a_space(p) else p for p in own]
            self._parts += _peeled(_balanced(unbroken, Kind.MARK), exact=True)
        self.lines = [part for part in self._parts if isinstance(part, Line)]
        if approved is not None and self.lines:
            self.approved = _in_tags_of(self.lines[0], approved)

    @property
    def plain(self) -> str:
        """As a reader sees it."""
        shown = (
            p.text for line in self.lines for p in (*line.pieces, text(" ")) if p.kind in _SEEN
        )
        return " ".join("".join(shown).split())

    @property
    def is_changed(self) -> bool:
        return any(line.translation != (self.approved or line.source) for line in self.lines)

    @property
    def has_failed(self) -> bool:
        return any(s.status is Status.FAILED for line in self.lines for s in line.segments)

    @property
    def flags(self) -> list[str]:
        segments = (segment for line in self.lines for segment in line.segments)
        return list(dict.fromkeys(flag for segment in segments for flag in segment.flags))

    def result(self) -> list[Piece]:
        """An end of a pair that had to stay in its place is given as what it was."""
        parts = (part.result() if isinstance(part, Line) else [part] for part in self._parts)
        return [p.raw if isinstance(p.raw, Piece) else p for part in parts for p in part]


_SEEN = (*SPOKEN, Kind.ATOM)


def _on_one_line(piece: Piece) -> Piece:
    if piece.kind is Kind.TEXT and ("\n" in piece.text or "\r" in piece.text):
        return piece._replace(text=_LINE_END.sub(" ", piece.text))
    return piece


def _is_a_space(piece: Piece) -> bool:
    return piece.kind in (Kind.BREAK, Kind.WALL)


def _with_walls(pieces: list[Piece]) -> list[Piece]:
    """A line break is a gap only where a sentence plainly runs on over it."""
    before, waiting = "", list[int]()
    for at, piece in enumerate(pieces):
        if piece.kind is Kind.BREAK:
            pieces[at] = piece._replace(kind=Kind.WALL, text=" ")
            waiting.append(at)
        elif piece.kind in _SEEN and (said := piece.text.strip()):
            if len(waiting) == 1 and said[0].islower() and before and not ends_a_sentence(before):
                pieces[waiting[0]] = pieces[waiting[0]]._replace(kind=Kind.GAP)
            before, waiting = said, []
    return pieces


def _balanced(pieces: list[Piece], odd: Kind) -> list[Piece]:
    """An end whose pair is unclosed, crosses another or has a wall in it becomes `odd`."""
    open_: list[int] = []

    def leave_in_place(*places: int) -> None:
        for at in places:
            pieces[at] = Piece(odd, pieces[at].text, pieces[at])
        open_.clear()

    for at, piece in enumerate(pieces):
        if piece.kind is Kind.OPEN:
            open_.append(at)
            if len(open_) > _DEEPEST:
                leave_in_place(*open_)
        elif piece.kind is Kind.CLOSE and open_ and pieces[open_[-1]].text == piece.text:
            open_.pop()
        elif piece.kind is Kind.CLOSE:
            leave_in_place(*open_, at)
        elif piece.kind is Kind.WALL:
            leave_in_place(*open_)
    leave_in_place(*open_)
    return pieces


def _peeled(pieces: list[Piece], exact: bool = False) -> Iterator[Piece | Line]:
    """The line, and what the model need not see: space and marks at its ends, a pair around it."""
    if not any(piece.kind in _SEEN and piece.text.strip() for piece in pieces):
        yield from pieces
        return
    partners, open_ = {}, []
    for at, piece in enumerate(pieces):
        if piece.kind is Kind.OPEN:
            open_.append(at)
        elif piece.kind is Kind.CLOSE:
            partners[at] = open_.pop()
            partners[partners[at]] = at
    said = [at for at, piece in enumerate(pieces) if piece.kind in _SEEN and piece.text.strip()]

    def is_outside(at: int) -> bool:
        if pieces[at].kind in SPOKEN or exact:
            return pieces[at].kind in SPOKEN
        ends = sorted((at, partners.get(at, at)))
        return not any(said[0] < end < said[-1] for end in ends)

    first, last = 0, len(pieces) - 1
    while first < said[0] and is_outside(first):
        first += 1
    while last > said[-1] and is_outside(last):
        last -= 1
    while lone := [
        at
        for at in (*range(first, said[0]), *range(said[-1] + 1, last + 1))
        if not first <= partners.get(at, at) <= last
    ]:
        first, last = (
            min(first, *map(partners.__getitem__, lone)),
            max(last, *map(partners.__getitem__, lone)),
        )
    inner, before, after = pieces[first : last + 1], "", ""
    if inner[0].kind is Kind.TEXT and inner[0].raw is None:
        stripped = inner[0].text.lstrip()
        before, inner[0] = inner[0].text.removesuffix(stripped), text(stripped)
    if inner[-1].kind is Kind.TEXT and inner[-1].raw is None:
        stripped = inner[-1].text.rstrip()
        after, inner[-1] = inner[-1].text.removeprefix(stripped), text(stripped)
    yield from pieces[:first]
    yield from [text(before)] * bool(before)
    yield Line(inner, exact)
    yield from [text(after)] * bool(after)
    yield from pieces[last + 1 :]


def _in_tags_of(line: Line, pieces: Sequence[Piece]) -> str:
    """Markup is known by its name. What the source lacks is left out."""
    names: dict[tuple[Kind, str], list[str]] = {}
    for tag, [piece, *_] in line.tags.items():
        own = piece.raw if isinstance(piece.raw, Piece) else piece
        names.setdefault((own.kind, own.text), []).append(tag)
    parts = []
    for piece in map(_on_one_line, pieces):
        if piece.kind in SPOKEN or _is_a_space(piece):
            parts.append(tags.TAG.sub("", piece.text))
        elif left := names.get((piece.kind, piece.text)):
            parts.append(left.pop(0))
    return "".join(parts).strip()
