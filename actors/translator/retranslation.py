"""The ways in which an engine can be steered to another translation of a passage."""

from collections.abc import Sequence
from dataclasses import replace

from docmt.actors.language import protection
from docmt.actors.language.passage import Passage
from docmt.actors.translator.admission import Admission, Need
from docmt.actors.translator.attempts import Asker, Attempt, Thread
from docmt.actors.translator.checks.candidate import Candidate
from docmt.actors.translator.context import Context, Exchange, Revision
from docmt.actors.translator.engines.interface import Declined
from docmt.actors.translator.planner import Planner
from docmt.actors.translator.turns import Turns

_BEST = 6  # hypotheses of an n-best list
_RANK = -1  # a document that is nearly done goes before those that are not


class Retranslator:
    """Replies are not checked here: the caller has more to ask of them."""

    def __init__(self, planner: Planner, asker: Asker, turns: Turns, admission: Admission) -> None:
        self._planner, self._asker, self._turns = planner, asker, turns
        self._admission = admission
        self.is_chat = planner.card.chat

    async def revised(
        self,
        passage: Passage,
        revision: Revision,
        earlier: Sequence[tuple[str, str]],
        temperature: float,
    ) -> list[Candidate]:
        """By prompt, for a chat model."""
        context = replace(
            self._planner.opening(passage.pair),
            glossary=self._planner.glossary(passage.pair).terms_in([passage.text]),
            pairs=[Exchange(*pair) for pair in earlier],
            revision=revision,
        )
        return await self._ask(passage, Attempt(temperature=temperature, beam=1), context)

    async def continued(self, passage: Passage, prefix: str) -> list[Candidate]:
        """By a forced prefix, for a sentence-level model."""
        return await self._ask(passage, Attempt(protection.MARKERS[0], beam=1, prefix=prefix))

    async def best(self, passage: Passage) -> list[Candidate]:
        """A sentence-level model's n-best list."""
        return await self._ask(passage, Attempt(protection.MARKERS[0], beam=_BEST, best=_BEST))

    async def afresh(self, passage: Passage) -> list[Candidate]:
        """With all the retries of a first translation."""
        async with self._admission.room_for(Need(), _RANK):
            [outcome] = await self._turns.translate([passage], Thread(Context()), aligned=True)
        return [Candidate(passage, outcome.translation)] if outcome.translation else []

    async def _ask(
        self,
        passage: Passage,
        attempt: Attempt,
        context: Context = Context(),  # noqa: B008
    ) -> list[Candidate]:
        if not passage.has_words or len(self._planner.cutter.pieces(passage)) > 1:
            return []
        tokens = self._planner.vocabulary.count(passage.text) if self.is_chat else 0
        async with self._admission.room_for(Need(5 * tokens, tokens), _RANK):
            try:
                most = self._asker.max_tokens(passage)
                return await self._asker.ask(passage, Thread(context), attempt, most)
            except Declined:
                return []
