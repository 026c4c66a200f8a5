"""Spells a translation as its source was: with its entities, escapes, line wraps and cue ends."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import accumulate

import regex

from docmt.actors.language.scripts import UNSPACED
from docmt.pipelines.formats.inline.pieces import Kind, Piece, text

_SPACE = regex.compile(" ")
_BETWEEN_WORDS = regex.compile(rf" |(?<=[{UNSPACED}，。、！？])(?=[{UNSPACED}])")
_PAUSE = 8  # characters that a gap may be moved, so as to follow punctuation

_Place = tuple[int, int, Piece]


def respelled(parts: Sequence[str], source: Sequence[Piece]) -> list[list[Piece]]:
    """The pieces of each of the texts between a translation's tags."""
    if all(piece.raw is None for piece in source):
        return [[text(part)] if part else [] for part in parts]
    whole = "".join(parts)
    places = deque(
        sorted([*_characters(whole, source), *_gaps(whole, source)], key=lambda p: p[:2])
    )
    result, at = [], 0
    for number, end in enumerate(accumulate(map(len, parts)), 1):
        own = []
        while places and (places[0][0] < end or number == len(parts)):
            start, after, piece = places.popleft()
            own += [text(whole[at:start]), piece] if at < start else [piece]
            at = max(at, after)
        result.append([*own, text(whole[at:end])] if at < end else own)
        at = end
    return result


def _characters(whole: str, source: Sequence[Piece]) -> Iterator[_Place]:
    """The nth time that a character is written, it is spelled as the source's nth was."""
    odd = {p.text for p in source if p.raw is not None and len(p.text) == 1} - {" "}
    spellings: dict[str, list[Piece | None]] = defaultdict(list)
    for piece in source if odd else ():
        for character in odd.intersection(piece.text):
            is_odd = piece.raw is not None and len(piece.text) == 1
            spellings[character] += [piece if is_odd else None] * piece.text.count(character)
    for character, own in spellings.items():
        at = -1
        for spelling in own:
            if (at := whole.find(character, at + 1)) < 0:
                break
            if spelling:
                yield at, at + 1, spelling


def _gaps(whole: str, source: Sequence[Piece]) -> Iterator[_Place]:
    """Space for space if there are as many, and otherwise as far into the text."""
    gaps, spaces, size = [], 0, 0
    for piece in source:
        if piece.text == " " and piece.raw is not None:
            gaps.append((spaces, size, piece))
        spaces, size = spaces + piece.text.count(" "), size + len(piece.text)
    if not gaps:
        return
    if whole.count(" ") == spaces:
        found = [space.span() for space in _SPACE.finditer(whole)]
        yield from ((*found[number], piece) for number, _, piece in gaps)
        return
    required = [gap for gap in gaps if gap[2].kind is Kind.GAP]
    gaps = required or [gap for gap in gaps if "\n" in str(gap[2].raw)]
    cuts = [cut.span() for cut in (_BETWEEN_WORDS if required else _SPACE).finditer(whole)]
    first = 0
    for number, (_, place, piece) in enumerate(gaps):
        aim, last = place * len(whole) // size, len(cuts) - (len(gaps) - number)
        near = min(max(bisect_left(cuts, (aim,)), first), max(last, first))
        choices = range(max(first, near - 4), min(near + 4, max(last, first) + 1, len(cuts)))
        if not choices:
            yield from [(len(whole), len(whole), piece)] * bool(required)
            continue

        def cost(cut: int, aim: int = aim) -> int:
            at = cuts[cut][0]
            return abs(at - aim) - _PAUSE * bool(required and not whole[at - 1].isalnum())

        first = min(choices, key=cost) + 1
        yield *cuts[first - 1], piece
