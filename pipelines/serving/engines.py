"""A server's translator pool, as its callers see it. An order outlives the replica that had it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, nullcontext, suppress
from dataclasses import replace

from docmt.pipelines.pools.quarantine import GUILTY, SUSPECT, give_up
from docmt.pipelines.pools.replicas.drafting import OnSegment
from docmt.pipelines.serving.worker import Order, Update
from docmt.schemas.document import Document, Outcome
from docmt.schemas.errors import DocmtError
from docmt.schemas.settings.translation import Settings
from docmt.schemas.usage import Usage

_PAUSE = 0.5  # seconds for Ray Serve to learn that a replica is gone


class ReplicaLost(Exception):
    """It died, or was stopped because the load had fallen."""


class Leases:
    """Orders that can be called back and sent anew, so that a new replica gets its share."""

    def __init__(self) -> None:
        self._held: dict[asyncio.Timeout, None] = {}

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as lease:
                self._held[lease] = None
                try:
                    yield
                finally:
                    self._held.pop(lease, None)

    def end(self, share: float) -> None:
        """The newest, of which least has been done."""
        for _ in range(int(share * len(self._held))):
            self._held.popitem()[0].reschedule(0)


class Engines(ABC):
    @abstractmethod
    def call(self, order: Order) -> AsyncGenerator[Update, None]:
        """Some replica's `Worker.translate`. Closing it cancels the order."""

    @abstractmethod
    def count(self) -> int:
        """The replicas that are up. It may block."""

    async def translate(
        self,
        order: Order,
        settings: Settings,
        on_segment: OnSegment,
        spend: Callable[[Usage], None],
        leases: Leases | None = None,
    ) -> list[Document]:
        documents, crashes = order.documents, order.crashes
        while crashes < GUILTY:
            if crashes >= SUSPECT and documents[1:]:
                singles = (replace(order, documents=[each], crashes=crashes) for each in documents)
                done = await asyncio.gather(
                    *(self.translate(single, settings, on_segment, spend) for single in singles)
                )
                return [document for [document] in done]
            begun = not crashes
            try:
                async with (
                    leases.held() if leases and crashes < SUSPECT else nullcontext(),
                    aclosing(self.call(replace(order, crashes=crashes))) as updates,
                ):
                    async for update in updates:
                        begun = True
                        spend(update.usage)
                        if _take(update, documents, on_segment):
                            crashes = 0
                        if isinstance(update.result, DocmtError):
                            raise update.result
                        if update.result is not None:
                            return update.result
            except ReplicaLost:
                crashes += begun
                await asyncio.sleep(_PAUSE)
        return [give_up(document, settings) for document in documents]


def _take(update: Update, documents: list[Document], on_segment: OnSegment) -> bool:
    """Whether it brings progress, which another replica would not have to make again."""
    progress = False
    for place, index, outcome in update.segments:
        segment = documents[place].segments[index]
        segment.take(Outcome.model_validate_json(outcome))
        progress = progress or segment.done
        on_segment(documents[place], index)
    return progress
