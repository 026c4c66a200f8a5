"""What the checks look at."""

from dataclasses import dataclass
from functools import cached_property

from docmt.actors.language.passage import Passage
from docmt.actors.language.protection import without
from docmt.actors.language.scripts import expected_length, length
from docmt.actors.translator.context import Background


@dataclass(frozen=True)
class Candidate:
    """A reply that may become a passage's translation."""

    source: Passage
    text: str
    cut_off: bool = False
    previous: tuple[str, str] | None = None
    """The last source and translation that the model was shown."""
    score: float = 0
    """Its log-probability, if it is one of an n-best list."""
    background: Background | None = None
    """What the model was shown beside the source."""
    marked_input: str = ""
    """A trained model's whole input, with marks such as EXP."""

    @cached_property
    def prose(self) -> str:
        """The text without what is protected."""
        return without(self.text, [found.span() for found in self.source.find_protected(self.text)])

    @cached_property
    def expected_length(self) -> float:
        return expected_length(self.source.prose, self.source.pair)

    @cached_property
    def length(self) -> float:
        return length(self.prose)


def lines(text: str) -> list[str]:
    """The lines that hold something."""
    return [line.strip() for line in text.split("\n") if line.strip()]
