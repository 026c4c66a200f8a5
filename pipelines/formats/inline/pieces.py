"""What a format's reader cuts a paragraph into, and what its writer is given back."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple


class Kind(Enum):
    TEXT = auto()
    OPEN = auto()
    CLOSE = auto()
    ATOM = auto()
    """Read as a word, and never changed: code, or a placeholder."""
    MARK = auto()
    """No part of the sentence: an image, a bookmark, a footnote's number."""
    GAP = auto()
    """A space to the model, which must be written somewhere: where a subtitle's cue ends."""
    BREAK = auto()
    """A line break. It is a gap where a sentence runs on, and otherwise a wall."""
    WALL = auto()
    """What stands on its two sides is translated apart."""


class Piece(NamedTuple):
    kind: Kind
    text: str = ""
    """What a reader sees of it. For a pair, a name that both ends have."""
    raw: Any = None
    """The format's own. On text, how one character was spelled; without it, text is escaped."""


def text(characters: str, raw: Any = None) -> Piece:
    return Piece(Kind.TEXT, characters, raw)


_LINE_END = re.compile(r"((?<!\s)[^\S\r\n\t]*+[\r\n\t]\s*+)")


def lines(
    characters: str, placeholders: str | None = None, walls: str | None = None
) -> Iterator[Piece]:
    """Text in which line ends and tabs mean what they say. Their `raw` is a string.

    What the pattern `placeholders` matches is an atom, whose `raw` has its place and its text.
    """
    if placeholders or walls:
        pattern = f"((?:{walls or '(?!)'}))|({placeholders or '(?!)'})"
        for number, part in enumerate(re.split(pattern, characters)):
            if part and number % 3:
                is_a_wall = number % 3 == 1
                yield (
                    Piece(Kind.WALL, " ", part)
                    if is_a_wall
                    else Piece(Kind.ATOM, part, (number, part))
                )
            elif part:
                yield from lines(part)
        return
    for number, part in enumerate(_LINE_END.split(characters)):
        if number % 2:
            is_single = part.count("\n") == 1 and "\t" not in part
            yield Piece(Kind.BREAK if is_single else Kind.WALL, " ", part)
        elif part:
            yield text(part)
