"""One replica of a server's translator pool. Requests and jobs share its engine."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from docmt.actors.background import condenses
from docmt.actors.postedit.desk import Desk, Handle
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.translator import Translator
from docmt.pipelines.context.briefing import Briefing
from docmt.pipelines.pools.quarantine import Quarantine
from docmt.pipelines.translation.crew import Crew
from docmt.schemas.document import CONDENSED_NOTE, Document
from docmt.schemas.errors import DocmtError
from docmt.schemas.lanes import current_lane
from docmt.schemas.service import Options
from docmt.schemas.settings.server import ServerSettings
from docmt.schemas.usage import Usage

_TO_LEAVE = 0.1  # seconds for an update to leave the process, should the documents crash it


@dataclass(frozen=True)
class Order:
    documents: list[Document]
    options: str
    """`Options`, as JSON."""
    lane: int
    every: float = 1
    """The seconds for which finished segments are gathered."""
    crashes: int = 0


@dataclass(frozen=True)
class Update:
    segments: list[tuple[int, int, str]] = field(default_factory=list)
    """For each, the places of the document and the segment, and its `Outcome` as JSON."""
    usage: Usage = field(default_factory=Usage)
    """Since the update before."""
    result: list[Document] | DocmtError | None = None
    """In the last one. An error is returned, since Ray would bury its message in a traceback."""


class Worker:
    def __init__(
        self, card: ModelCard, settings: ServerSettings, editors: Sequence[Handle]
    ) -> None:
        self._settings = settings
        self._translator = Translator(card, settings)
        self._usual = Crew(settings, Desk(editors), self._translator)
        self._crew = lru_cache(maxsize=32)(self._crew_for)
        self._briefing = Briefing(card)
        self._quarantine = Quarantine()

    @property
    def is_dead(self) -> bool:
        return self._translator.engine.is_dead

    def _crew_for(self, options: str) -> Crew:
        given = Options.model_validate_json(options).given()
        return self._usual.variant(self._settings.changed(**given)) if given else self._usual

    async def translate(self, order: Order) -> AsyncGenerator[Update, None]:
        """An order that has been through a crash gets an empty update when it is begun."""
        crew, counted = self._crew(order.options).apart(), Usage()
        fresh: list[tuple[int, int, str]] = []
        news = asyncio.Event()

        def note(place: int, index: int) -> None:
            fresh.append((place, index, order.documents[place].segments[index].outcome()))
            news.set()

        async with self._quarantine.admit(order.crashes):
            if order.crashes:
                yield Update()
                await asyncio.sleep(_TO_LEAVE)
            work = asyncio.create_task(self._finish(order, crew, note))
            work.add_done_callback(lambda _: news.set())
            try:
                result = None
                while result is None:
                    await news.wait()
                    await asyncio.wait([work], timeout=order.every)
                    news.clear()
                    result = work.result() if work.done() else None
                    update = Update(fresh, crew.usage - counted, result)
                    fresh, counted = [], replace(crew.usage)
                    yield update
            finally:
                work.cancel()

    async def _finish(
        self, order: Order, crew: Crew, note: Callable[[int, int], None]
    ) -> list[Document] | DocmtError:
        current_lane.set(order.lane)
        documents, settings = order.documents, crew.settings

        async def finish(place: int, document: Document) -> Document:
            await self._briefing.retrieve(document, settings)
            return await crew.finish(document, partial(note, place))

        try:
            self._briefing.choose_retriever(documents, settings)
            if condenses(settings) and (noted := [*filter(_has_whole_notes, documents)]):
                await asyncio.to_thread(self._briefing.condense, noted, settings)
            async with asyncio.TaskGroup() as tasks:
                work = [tasks.create_task(finish(*each)) for each in enumerate(documents)]
        except* DocmtError as errors:
            fault = next(error for error in errors.exceptions if isinstance(error, DocmtError))
        else:
            return [task.result() for task in work]
        return fault

    async def close(self) -> None:
        self._briefing.close()
        await self._usual.close()


def _has_whole_notes(document: Document) -> bool:
    """A job has condensed its own."""
    return any(s.note and not hasattr(s, CONDENSED_NOTE) for s in document.segments)
