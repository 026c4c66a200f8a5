"""A run of pieces as a segment's source, with tags; and its translation as pieces again."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from docmt.actors.language import tags
from docmt.actors.language.protection import has_letters
from docmt.actors.language.retagging import Retagging
from docmt.pipelines.formats.inline.pieces import Kind, Piece, text
from docmt.pipelines.formats.inline.spelling import respelled
from docmt.schemas.document import Segment

SPOKEN = (Kind.TEXT, Kind.GAP)
_LONGEST_ORIGINAL = 2000  # characters


@dataclass(slots=True)
class _Group:
    """Pieces that one tag stands for."""

    kind: Kind
    pieces: list[Piece]
    children: list["_Group | Piece"] = field(default_factory=list)
    closers: list[Piece] = field(default_factory=list)


class Line:
    """Its pairs must be balanced. Unless `exact`, markup that adjoins shares a tag."""

    def __init__(self, pieces: Sequence[Piece], exact: bool = False) -> None:
        self.pieces = pieces
        self.tags: dict[str, list[Piece]] = {}
        self._spoken: list[Piece] = []
        self._count = 0
        self.source = self._tagged(_grouped(pieces, exact))
        self.translation = self.source
        self.segments: list[Segment] = []
        """Those that it was translated in."""

    def _tagged(self, items: Sequence[_Group | Piece]) -> str:
        parts = []
        for item in items:
            if isinstance(item, Piece):
                self._spoken.append(item)
                parts.append(item.text)
                continue
            self._count += 1
            if item.kind is Kind.OPEN:
                tag = f"<g{self._count}>"
                self.tags |= {tag: item.pieces, tags.closing(tag): item.closers}
                parts += [tag, self._tagged(item.children), tags.closing(tag)]
            else:
                tag = f"<{'x' if item.kind is Kind.ATOM else 'm'}{self._count}/>"
                self.tags[tag] = item.pieces
                parts.append(tag)
        return "".join(parts)

    def markup(self) -> list[dict[str, str]]:
        def original(tag: str, pieces: list[Piece]) -> str:
            shown = (p for p in pieces if tag[1] != "x" or p.kind in (Kind.ATOM, *SPOKEN))
            return "".join(piece.text for piece in shown)[:_LONGEST_ORIGINAL]

        return [{"tag": tag, "original": original(tag, own)} for tag, own in self.tags.items()]

    def result(self) -> Sequence[Piece]:
        """Well-formed, whatever has been done to the translation's tags."""
        translation = self.translation
        if translation == self.source:
            return self.pieces
        if not tags.are_sound(self.source, translation):
            translation = Retagging(self.source, translation).by(())
        parts = tags.TAG.split(translation)
        words = iter(respelled(parts[::2], self._spoken))
        return [
            piece
            for number, part in enumerate(parts)
            for piece in (self.tags[part] if number % 2 else next(words))
        ]


def _grouped(pieces: Sequence[Piece], exact: bool) -> list[_Group | Piece]:
    open_ = [(_Group(Kind.OPEN, []), 0)]

    def add(group: _Group) -> None:
        siblings = open_[-1][0].children
        last = siblings[-1] if siblings else None
        if not exact and isinstance(last, _Group) and Kind.OPEN not in (last.kind, group.kind):
            last.pieces += group.pieces
            last.kind = last.kind if last.kind is group.kind else Kind.ATOM
        else:
            siblings.append(group)

    for at, piece in enumerate(pieces):
        if piece.kind is Kind.OPEN:
            open_.append((_Group(Kind.OPEN, [piece]), at))
        elif piece.kind is Kind.CLOSE:
            group, start = open_.pop()
            group.closers.append(piece)
            add(group if exact else _simplified(group, pieces[start : at + 1]))
        elif piece.kind in SPOKEN:
            open_[-1][0].children.append(piece)
        else:
            add(_Group(piece.kind, [piece]))
    return open_[0][0].children


def _simplified(pair: _Group, pieces: Sequence[Piece]) -> _Group:
    """A pair with nothing to translate is one tag, and so are two around the same words."""
    said = "".join(piece.text for piece in pieces if piece.kind in SPOKEN)
    if said == said.strip() and not has_letters(said):
        is_read = said or any(piece.kind is Kind.ATOM for piece in pieces)
        return _Group(Kind.ATOM if is_read else Kind.MARK, list(pieces))
    [inner, *others] = pair.children
    if isinstance(inner, _Group) and inner.kind is Kind.OPEN and not others:
        return _Group(
            Kind.OPEN, pair.pieces + inner.pieces, inner.children, inner.closers + pair.closers
        )
    return pair


def without_look_alikes(pieces: Sequence[Piece]) -> list[Piece]:
    """Where text reads like one of the tags, each character is an atom that holds its piece."""
    said = "".join(piece.text if piece.kind is Kind.TEXT else "\0" for piece in pieces)
    if "<" not in said or not (
        found := {at for tag in tags.TAG.finditer(said) for at in range(*tag.span())}
    ):
        return list(pieces)
    result, at = [], 0
    for piece in pieces:
        if piece.kind is not Kind.TEXT:
            result.append(piece)
            at += 1
            continue
        for place, character in enumerate(piece.text, at):
            own = text(character, piece.raw if len(piece.text) == 1 else None)
            result.append(Piece(Kind.ATOM, character, own) if place in found else own)
        at += len(piece.text)
    return result
