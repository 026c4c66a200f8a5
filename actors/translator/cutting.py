"""Cuts a segment into what one request can take, and joins what goes into one."""

from collections.abc import Callable, Sequence

from docmt.actors.language.pairing import ends_a_sentence
from docmt.actors.language.passage import Passage
from docmt.actors.language.scripts import sentence_gap
from docmt.actors.language.splitting import Range, halve_until
from docmt.actors.translator import paragraphs


class Cutter:
    def __init__(
        self, count: Callable[[str], int], longest: int, chat: bool, by_paragraph: bool
    ) -> None:
        self._count, self._longest = count, longest
        self._chat, self._by_paragraph = chat, by_paragraph

    def pieces(self, passage: Passage) -> list[Range]:
        """As many sentences as fit; but single ones for a sentence-level model, or to regroup."""
        text, count = passage.text, self._count
        joins = self._chat and not self._by_paragraph
        if joins and count(text) <= self._longest:
            return [(0, len(text))]
        parts: list[Range] = []
        filled = 0
        for start, end in passage.sentences():
            protected = passage.part(start, end).protected if passage.protected else []
            whole = [(start + a, start + b) for a, b in protected]
            for part in halve_until(text, (start, end), self._fits, whole):
                tokens = count(text[slice(*part)])
                filled += tokens
                if joins and parts and filled <= self._longest:
                    parts[-1] = (parts[-1][0], part[1])
                else:
                    parts.append(part)
                    filled = tokens
        return parts

    def groups(self, passage: Passage, parts: Sequence[Range]) -> list[list[Range]]:
        """A segment's pieces, as they are asked for together."""
        if not self._by_paragraph:
            return [[part] for part in parts]
        runs: list[list[Range]] = []
        reach = -1
        for start, end in parts:
            worded = passage.part(start, end).has_words
            if reach < 0 or not worded or "\n" in passage.text[reach:start]:
                runs.append([])
            runs[-1].append((start, end))
            reach = end if worded and ends_a_sentence(passage.text[start:end]) else -1

        def tokens(part: Range) -> int:
            return self._count(passage.text[slice(*part)])

        return [group for run in runs for group in paragraphs.grouped(run, tokens, self._longest)]

    def requests(self, passages: Sequence[Passage]) -> list[Passage]:
        """The texts that a turn for these segments asks for, if all goes well."""
        if len(passages) > 1:
            return [self.joined(passages)]
        [passage] = passages
        groups = self.groups(passage, self.pieces(passage))
        return [self.joined([passage.part(*part) for part in group]) for group in groups]

    def joined(self, passages: Sequence[Passage]) -> Passage:
        """The text of a request for several."""
        gap = sentence_gap(passages[0].pair.source) if self._by_paragraph else "\n\n"
        return Passage.joining(passages, gap)

    def _fits(self, text: str) -> bool:
        # No token is that long, and not counting keeps the halving of a huge sentence linear.
        return len(text) < 32 * self._longest and self._count(text) <= self._longest
