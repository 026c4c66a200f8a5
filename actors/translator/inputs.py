"""A sentence-level model's input, for translating and for training alike.

With background, it is Alsuhaibani et al.'s table IV: `note EXP section CHAP source`. With earlier
pairs it is `source TRG translation SEP ...` before that; or `source SEP ...`, while the decoder is
made to begin with `translation SEP ...`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from docmt.actors.translator.background import shortened
from docmt.actors.translator.context import Background, Context, Exchange
from docmt.actors.translator.models.vocabulary import Vocabulary

NOTE_END, SECTION_END, PAIR_END, SOURCE_END = _MARKS = "EXP", "CHAP", "SEP", "TRG"
MARK = re.compile(rf"\b(?:{'|'.join(_MARKS)})\b")
_MARK_TOKENS = 4


class Input(NamedTuple):
    text: str
    forced: str = ""
    """What the reply is made to begin with."""


class Composer:
    def __init__(
        self, vocabulary: Vocabulary, most: int, background: bool, pairs_in: str | None
    ) -> None:
        """`pairs_in` is `turns` for the decoder, anything else for the input, None for nowhere."""
        self._vocabulary, self._most = vocabulary, most
        self._background, self._pairs_in = background, pairs_in

    def compose(self, text: str, context: Context) -> Input:
        """What does not fit gives way: first the pairs, then the note. The text never does."""
        if self._background:
            text = self._explained(text, context.background or Background())
        if not (self._pairs_in and context.pairs) or PAIR_END in MARK.findall(text):
            return Input(text)
        pairs = self._fitting(context.pairs, self._most - self._vocabulary.count(text))
        if self._pairs_in == "turns":
            sources = "".join(f"{source} {PAIR_END} " for source, _ in pairs)
            return Input(sources + text, " ".join(f"{own} {PAIR_END}" for _, own in pairs))
        return Input("".join(f"{s} {SOURCE_END} {own} {PAIR_END} " for s, own in pairs) + text)

    def _explained(self, text: str, background: Background) -> str:
        """A mark with nothing before it keeps the same word in the text from being read as one."""
        count, own = self._vocabulary.count, MARK.findall(text)
        for shown, mark in ((background.section, SECTION_END), (background.note, NOTE_END)):
            shown = shortened(self._plain(shown), count, self._most - count(text) - _MARK_TOKENS)
            if shown or mark in own:
                text = f"{shown} {mark} {text}".lstrip()
        return text

    def _fitting(self, pairs: Sequence[Exchange], room: int) -> list[tuple[str, str]]:
        fitting: list[tuple[str, str]] = []
        for pair in reversed(pairs):
            both = self._plain(pair.source), self._plain(pair.translation)
            size = sum(map(self._vocabulary.count, both)) + 2 * _MARK_TOKENS
            if all(both) and size <= room:
                fitting.insert(0, both)
                room -= size
        return fitting

    def _plain(self, text: str) -> str:
        """On one line, without marks, and without words that the model cannot read."""
        known = self._vocabulary.spelled(text)
        return " ".join(MARK.sub(lambda mark: mark[0].lower(), known).split())
