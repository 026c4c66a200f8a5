"""Turns a document with references into examples. Each is a request that translating would make."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from docmt.actors.language import pairing
from docmt.actors.language.passage import Passage
from docmt.actors.language.scripts import sentence_gap
from docmt.actors.translator import checks
from docmt.actors.translator.attempts import SENTENCE
from docmt.actors.translator.context import Context
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.families import frame
from docmt.actors.translator.models.sentence_vocabulary import SentenceVocabulary
from docmt.actors.translator.planner import Planner
from docmt.actors.translator.script import Script
from docmt.schemas.document import Document, Outcome, Status
from docmt.schemas.settings.translation import Settings
from docmt.schemas.training import Example

NO_WORDS, TOO_LONG = "no words", "too long for the model"
_MASKINGS = (SENTENCE[0], replace(SENTENCE[0], lossy=True))
"""As in translating; or, where the reference does not copy unknown words, with those shown."""


class ExampleMaker:
    def __init__(self, card: ModelCard, settings: Settings) -> None:
        """The card has the form that is to be learned."""
        self._vocabulary = SentenceVocabulary(card)
        shown = settings.model_copy(update={"context_side": "reference"})
        self._planner = Planner(card, shown, self._vocabulary)

    def make(self, document: Document) -> tuple[list[Example], Counter[str]]:
        """Also counts the segments with a reference that are left out, by reason."""
        script = Script(document, self._planner)
        for index, segment in enumerate(document.segments):
            if not segment.reference:  # as one that is done, it divides its paragraph
                script.settle(index, Outcome(translation="", status=Status.KEPT))
        examples: list[Example] = []
        left_out = Counter({NO_WORDS: len(script.copy_wordless())})
        for conversation in script.conversations:
            opening = script.opening(conversation)
            for stretch in (s for turn in conversation.turns for s in script.missing(turn)):
                context = script.at(opening, stretch)
                passages = [script.passages[index] for index in stretch]
                references = [(document.segments[i].reference or "").strip() for i in stretch]
                made = [
                    self._example(*each, context, document)
                    for each in self._requests(passages, references)
                ]
                examples += (each for each in made if isinstance(each, Example))
                if reason := next((each for each in made if isinstance(each, str)), None):
                    left_out[reason] += len(stretch)
        return examples, +left_out

    def _requests(
        self, passages: list[Passage], references: Sequence[str]
    ) -> Iterator[tuple[Passage, str]]:
        """A segment that is cut to be translated is cut here too, if its reference can follow."""
        requests = self._planner.cutter.requests(passages)
        if len(requests) > 1:
            if parts := pairing.divide(references[0], requests):
                yield from (each for each in zip(requests, parts, strict=True) if each[0].has_words)
                return
            requests = passages
        yield requests[0], sentence_gap(passages[0].pair.target).join(references)

    def _example(
        self, source: Passage, target: str, context: Context, document: Document
    ) -> Example | str:
        """Or the reason why there is none."""
        planner, vocabulary = self._planner, self._vocabulary
        for attempt in _MASKINGS:
            masked = attempt.masked(source, vocabulary)
            if masked.restore(hidden := masked.hide(target)) == target:
                break
        else:
            return checks.PROTECTED_TEXT_CHANGED
        text, forced = planner.compose(masked.text, context)
        framing = frame(planner.card, vocabulary, source.pair, planner.settings.template)
        read = len(framing.tokens(text, vocabulary))
        written = len(vocabulary.encode_target(forced)) + len(vocabulary.encode_target(hidden))
        if max(read, written + 1) > planner.card.context_length:
            return TOO_LONG
        return Example(
            input=framing.before + text,
            forced=forced,
            target=hidden,
            source_lang=source.pair.source,
            target_lang=source.pair.target,
            document=None if document.id is None else str(document.id),
            tokens=read + written,
        )
