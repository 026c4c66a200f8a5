"""What a strategy is given, and what it gives back."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from docmt.schemas.settings.translation import TranslationSettings

REPLY_ALLOWANCE = 2
"""Tokens set aside for a translation, for each token of its source."""


@dataclass(frozen=True, slots=True)
class Conversation:
    """Turns that follow each other. Each shows `context`, then all the turns before it."""

    turns: Sequence[Sequence[int]]
    """For each turn, the segments that it translates."""
    context: Sequence[int] = ()
    """Earlier segments, shown as source and translation pairs."""
    primed: bool = False
    """The source of all the turns is shown up front."""

    @property
    def segments(self) -> list[int]:
        return [index for turn in self.turns for index in turn]


@dataclass(frozen=True)
class Outline:
    """A document as a strategy sees it: the source alone, so a resumed run has the same plan."""

    segments: Sequence[int]
    """The indices of the segments that have words."""
    texts: Sequence[str]
    """Every segment's source."""
    language: str
    retrieved: Sequence[Sequence[int] | None]
    """Every segment's `context`, as it came in."""
    tokens: Callable[[int], int]
    """A segment's length."""
    room: int
    """The tokens that the model's context has for a conversation."""
    turn_tokens: int
    """What a turn's wording adds."""
    longest: int
    """A segment of more tokens is translated in pieces, and never shown as context."""
    settings: TranslationSettings
    background_tokens: Callable[[int], int]
    """What a segment's note and section title add to its turn."""
    sentences: Callable[[int], int]
    """How many a segment has."""
    runs_on: Callable[[int], bool]
    """The next segment continues this one's paragraph, with the same background."""

    def showable(self, indices: Sequence[int]) -> list[int]:
        return [index for index in indices if self.tokens(index) <= self.longest]

    def cost(self, index: int, primed: bool = False) -> int:
        """The tokens that a segment and its translation take in a conversation."""
        tokens = min(self.tokens(index), self.longest)
        wording = self.turn_tokens + self.background_tokens(index)
        return tokens * (1 + primed + REPLY_ALLOWANCE) + wording

    def windows(
        self, primed: bool = False, most: float = math.inf, share: float = 1
    ) -> Iterator[list[int]]:
        """Runs of segments, of about equal size, that each fit in a `share` of the room.

        A window has at most `most` source tokens, unless the settings name another limit.
        """
        most = self.settings.window or most
        run: list[int] = []
        for index in self.segments:
            if self.tokens(index) > self.longest:
                yield from self._divide(run, primed, most, share)
                yield [index]
                run = []
            else:
                run.append(index)
        yield from self._divide(run, primed, most, share)

    def _divide(
        self, run: list[int], primed: bool, most: float, share: float
    ) -> Iterator[list[int]]:
        room = self.room * share
        loads = [max(self.tokens(i) / most, self.cost(i, primed) / room) for i in run]
        even = sum(loads) / math.ceil(sum(loads) or 1)
        window: list[int] = []
        filled = 0.0
        for index, load in zip(run, loads, strict=True):
            if window and (filled >= even or filled + load > 1):
                yield window
                window, filled = [], 0
            window.append(index)
            filled += load
        if window:
            yield window
