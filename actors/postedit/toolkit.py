"""The post-editor's parsers, lexicons and aligner. Each is loaded at its first use."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from functools import cache, cached_property
from typing import TYPE_CHECKING, TypeVar

from docmt.actors import hub
from docmt.actors.language.parsing import find_pipeline, load_parser
from docmt.actors.language.parsing.interface import Parser
from docmt.actors.postedit.grammar import Grammar, described
from docmt.actors.postedit.parsed import Aligned, Parsed

if TYPE_CHECKING:
    from docmt.actors.language.alignment import Aligner, Alignment, Link, Words
    from docmt.actors.language.cloze import Cloze

T = TypeVar("T")

_PART = 128  # texts; few enough for their vectors to be small, and for Ctrl-C to be heeded


class Toolkit(ExitStack):
    def __init__(self, aligner: hub.Model) -> None:
        super().__init__()
        self._aligner_model = aligner
        self.is_cancelled = False
        """Another thread may set this, to end the work at hand."""
        self.parser = cache(self._parser)
        self.grammar = cache(self._grammar)

    def _parser(self, language: str) -> Parser:
        return load_parser(find_pipeline(language)._replace(syntax=True))

    def _grammar(self, language: str) -> Grammar | None:
        found = described(language)
        return self.enter_context(closing(Grammar(found))) if found else None

    @cached_property
    def aligner(self) -> "Aligner":
        from docmt.actors.language.alignment import Aligner

        return Aligner(self._aligner_model)

    @cached_property
    def cloze(self) -> "Cloze":
        from docmt.actors.language.cloze import Cloze

        return Cloze(self._aligner_model)

    def gains(self, changes: Sequence[tuple[str, str]]) -> list[float]:
        return [gain for part in self._parts(changes) for gain in self.cloze.gains(part)]

    def parse(self, texts: Sequence[str], language: str) -> list[Parsed]:
        """Parsers, lexicons and encoders all know the straight apostrophe best."""
        plain = [text.replace("’", "'") for text in texts]
        parses = (each for part in self._parts(plain) for each in self.parser(language).parse(part))
        return [Parsed(text, parse.tokens) for text, parse in zip(texts, parses, strict=True)]

    def link(self, pairs: Sequence[tuple["Words", "Words"]]) -> list[list["Link"]]:
        return [each for part in self._parts(pairs) for each in self.aligner.align(part)]

    def align(self, pairs: Sequence[tuple[Parsed, Parsed]]) -> list[Aligned]:
        links = self.link([(source.words, target.words) for source, target in pairs])
        return [Aligned(*pair, own) for pair, own in zip(pairs, links, strict=True)]

    def align_with_vectors(
        self, pairs: Sequence[tuple[Parsed, Parsed]]
    ) -> Iterator[tuple[Aligned, "Alignment"]]:
        for part in self._parts(pairs):
            found = self.aligner.with_vectors([(a.words, b.words) for a, b in part])
            for pair, alignment in zip(part, found, strict=True):
                yield Aligned(*pair, alignment.links), alignment

    def _parts(self, items: Sequence[T]) -> Iterator[Sequence[T]]:
        for at in range(0, len(items), _PART):
            if self.is_cancelled:
                raise CancelledError
            yield items[at : at + _PART]
