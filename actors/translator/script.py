"""A document under its plan: what each turn has still to do, and what it shows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from docmt.actors.language import tags
from docmt.actors.language.passage import Passage
from docmt.actors.translator.context import Background, Context, Exchange
from docmt.actors.translator.plan import Conversation
from docmt.actors.translator.planner import Planner
from docmt.schemas.document import Document, Outcome, Status


class Script:
    def __init__(self, document: Document, planner: Planner) -> None:
        self.segments = document.segments
        self.passages = [Passage.of(segment, document.pair) for segment in document.segments]
        self.conversations = planner.plan(document, self.passages)
        self._planner = planner
        self._keeps_context = planner.strategy_for(document) == "retrieval"
        self._opening = planner.opening(document.pair)
        self._glossary = planner.glossary(document.pair)
        self.shows_references = planner.settings.context_side == "reference"

    def copy_wordless(self) -> list[int]:
        """Settle the segments that have nothing to translate, and return their indices."""
        indices = [
            i for i, s in enumerate(self.segments) if not (s.done or self.passages[i].has_words)
        ]
        for index in indices:
            self.settle(
                index, Outcome(translation=self.segments[index].source, status=Status.COPIED)
            )
        return indices

    def settle(self, index: int, outcome: Outcome, context: Sequence[int] = ()) -> None:
        segment = self.segments[index]
        outcome.context = segment.context if self._keeps_context else list(context) or None
        segment.take(outcome)

    def opening(self, conversation: Conversation) -> Context:
        document = ""
        if conversation.primed:
            document = "\n\n".join(self.passages[i].text for i in conversation.segments)
        terms = self._glossary.terms_in(self.passages[i].text for i in conversation.segments)
        pairs = self.pairs(conversation.context)
        return replace(self._opening, document=document, pairs=pairs, glossary=terms)

    def at(self, context: Context, turn: Sequence[int]) -> Context:
        """With the turn's own background."""
        background = self._background(turn)
        return (
            context if background == context.background else replace(context, background=background)
        )

    def _background(self, turn: Sequence[int]) -> Background | None:
        return self._planner.background([self.segments[i] for i in turn], self.passages[0].pair)

    def after(self, context: Context, turn: Sequence[int]) -> Context:
        return replace(context, pairs=[*context.pairs, *self.pairs(turn, self._background(turn))])

    def pairs(self, indices: Iterable[int], background: Background | None = None) -> list[Exchange]:
        """A segment that failed, or that shares its translation with others, is left out."""
        pairs = []
        for index in indices:
            segment = self.segments[index]
            shown = segment.reference if self.shows_references else segment.translation
            if shown and shown.strip() and (self.shows_references or not segment.covers):
                source, shown = self.passages[index], shown.strip()
                if source.is_tagged and not tags.are_sound(source.text, shown):
                    source, shown = source.loosened(), tags.loosened(shown)  # or others follow it
                pairs.append(Exchange(source.text, shown, background))
        return pairs

    def missing(self, turn: Sequence[int]) -> Iterator[list[int]]:
        """The stretches of a turn that are still to do. Lines without words go along inside."""

        def wanted(index: int) -> bool:
            return not self.segments[index].done or self.segments[index].status is Status.COPIED

        for to_do, run in groupby(range(turn[0], turn[-1] + 1), wanted):
            stretch = list(run)
            if to_do and (open_ := [i for i in stretch if not self.segments[i].done]):
                yield [i for i in stretch if open_[0] <= i <= open_[-1]]
