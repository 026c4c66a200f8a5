"""What a turn shows before the text to translate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from docmt.actors.language.glossary import Term


class Background(NamedTuple):
    """What is said about a text, and is no part of it."""

    note: str = ""
    section: str = ""


class Exchange(NamedTuple):
    source: str
    translation: str
    background: Background | None = None
    """As its own turn showed it, so that a conversation only ever grows."""


class Revision(NamedTuple):
    """A translation of the text that is asked for, and what is to change in it."""

    translation: str
    points: Sequence[str]


@dataclass(frozen=True, slots=True)
class Context:
    examples: Sequence[Exchange] = ()
    document: str = ""
    pairs: Sequence[Exchange] = ()
    glossary: Sequence[Term] = ()
    revision: Revision | None = None
    background: Background | None = None

    def bare(self) -> "Context":
        """Without what it shows of the rest of the document."""
        return replace(self, document="", pairs=())

    def lighter(self) -> "Context | None":
        """About half as much, for a prompt that did not fit; None if there is nothing left."""
        if len(self.pairs) > 1:
            return replace(self, pairs=self.pairs[len(self.pairs) // 2 :])
        if self.document:
            return replace(self, document="")
        if self.pairs or self.examples:
            return self.bare() if self.pairs else replace(self, examples=())
        if self.background:
            return replace(self, background=None)
        return replace(self, glossary=()) if self.glossary else None
