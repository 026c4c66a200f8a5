"""The translator: one engine, serving any number of documents at once."""

import logging
from collections.abc import Callable
from copy import copy
from itertools import count
from typing import Self

from docmt.actors.translator.admission import Admission
from docmt.actors.translator.attempts import Asker
from docmt.actors.translator.engines import engine_class
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.planner import Planner
from docmt.actors.translator.retranslation import Retranslator
from docmt.actors.translator.scheduler import Scheduler
from docmt.actors.translator.turns import Turns
from docmt.schemas.document import Document, Status
from docmt.schemas.errors import fault_in
from docmt.schemas.settings.translation import Settings
from docmt.schemas.usage import Usage

log = logging.getLogger(__name__)


class Translator:
    def __init__(self, card: ModelCard, settings: Settings) -> None:
        self.engine = engine_class(card.engine)(card, settings)
        cache_tokens = settings.cache_tokens or self.engine.cache_tokens
        self._admission = Admission(self.engine.slots, cache_tokens)
        self._ranks = count()
        self.usage = Usage()
        self._follow(settings)

    def _follow(self, settings: Settings) -> None:
        self.planner = Planner(self.engine.card, settings, self.engine.vocabulary)
        self._connect()

    def _connect(self) -> None:
        asker = Asker(self.engine, self.planner, self._admission, self.usage)
        self._turns = Turns(self.planner, asker)
        self.again = Retranslator(self.planner, asker, self._turns, self._admission)

    def variant(self, settings: Settings) -> Self:
        """A translator that plans and prompts by other settings, and shares this one's engine."""
        other = copy(self)
        other._follow(settings)
        return other

    def counting(self, usage: Usage) -> Self:
        """The same translator, which counts its work there."""
        other = copy(self)
        other.usage = usage
        other._connect()
        return other

    async def translate(
        self, document: Document, on_segment: Callable[[int], None] = lambda index: None
    ) -> None:
        """Give every segment a status, in place, calling `on_segment` with each one's index.

        Only a `DocmtError` gets out, such as that of a dead engine. Any other fault fails this
        document's open segments, and no others.
        """
        if all(segment.done for segment in document.segments):
            return
        for segment in document.segments:
            if segment.status and not segment.done:
                segment.reopen()  # a segment that failed before is tried again

        def settled(index: int) -> None:
            self.usage.segments += 1
            on_segment(index)

        try:
            await Scheduler(
                document, self.planner, self._turns, self._admission, next(self._ranks), settled
            ).run()
        except Exception as errors:
            error = fault_in(errors)
            log.error("Document %s could not be translated.", document.id, exc_info=error)
            for index, segment in enumerate(document.segments):
                if segment.status is None:
                    segment.status, segment.flags = Status.FAILED, [f"internal error: {error!r}"]
                    settled(index)

    async def close(self) -> None:
        await self.engine.close()
