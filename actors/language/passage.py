"""A passage: the source text of one request, be it a segment, a piece of one, or several."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import regex

from docmt.actors.language import protection, tags
from docmt.actors.language.scripts import sentence_gap
from docmt.actors.language.splitting import Range, sentences
from docmt.schemas.document import Segment
from docmt.schemas.languages import Pair


@dataclass(slots=True)
class Passage:
    text: str
    pair: Pair
    literals: tuple[str, ...] = ()
    """Protected text that the input named."""
    is_tagged: bool = False
    """What looks like one of `tags` is one."""
    protected: list[Range] = field(init=False)

    def __post_init__(self) -> None:
        self.protected = [found.span() for found in self.find_protected(self.text)]

    @classmethod
    def of(cls, segment: Segment, pair: Pair) -> Self:
        literals = [segment.source[span.start : span.end] for span in segment.protected or ()]
        given = [markup.tag for markup in segment.markup or ()]
        others = [tag for tag in given if not tags.TAG.fullmatch(tag)]  # the rest is found anyway
        own = tuple(filter(None, map(str.strip, literals + others)))
        return cls(segment.source.strip(), pair, own, len(others) < len(given))

    @classmethod
    def joining(cls, passages: Sequence[Self], gap: str) -> Self:
        literals = tuple(literal for passage in passages for literal in passage.literals)
        return cls(gap.join(passage.text for passage in passages), passages[0].pair, literals)

    def find_protected(self, text: str) -> list[regex.Match[str]]:
        """The protected parts of this passage's text, or of a reply to it."""
        return protection.find(text, self.literals)

    @property
    def prose(self) -> str:
        """The text without what is protected."""
        return protection.without(self.text, self.protected)

    @property
    def has_words(self) -> bool:
        return protection.has_letters(self.prose)

    def sentences(self) -> list[Range]:
        return sentences(self.text, self.pair.source, self.protected)

    def part(self, start: int, end: int) -> "Passage":
        return Passage(self.text[start:end], self.pair, self.literals, self.is_tagged)

    def loosened(self) -> "Passage":
        """Without the tags that word alignment can put back."""
        text = tags.loosened(self.text) if self.is_tagged else self.text
        return self if text == self.text else Passage(text, self.pair, self.literals)

    def rebuild(self, parts: Sequence[Range], translations: Sequence[str]) -> str:
        """The text with each part replaced by its translation."""
        return rebuild(self.text, parts, translations, self.pair)


def has_words(segment: Segment) -> bool:
    """There is something to translate, in whichever languages."""
    return Passage.of(segment, Pair("und", "und")).has_words


def rebuild(text: str, parts: Sequence[Range], translations: Sequence[str], pair: Pair) -> str:
    """Replace parts of a text. What lies between them stays, spaced as the target language is."""
    theirs, ours = map(sentence_gap, pair)
    pieces: list[str] = []
    done = 0
    for (start, end), translation in zip(parts, translations, strict=True):
        gap = text[done:start]
        pieces += [ours if pieces and gap == theirs else gap, translation]
        done = end
    return "".join(pieces) + text[done:]
