"""A run's pool in a server: the translator is the server's own, and all else is in this process."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from docmt.actors.postedit.desk import Handle
from docmt.pipelines.pools.interface import Flow, Stages, block_plan
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.pools.mailbox import Mail, Mailbox
from docmt.pipelines.pools.replicas.base import Replica
from docmt.pipelines.pools.replicas.drafting import DraftingReplica, OnSegment
from docmt.pipelines.reading.backlog import Work
from docmt.pipelines.serving.engines import Engines, Leases
from docmt.pipelines.serving.job_folder import Attempt
from docmt.pipelines.serving.worker import Order
from docmt.schemas.document import Document
from docmt.schemas.lanes import lane_for
from docmt.schemas.settings.translation import Settings
from docmt.schemas.usage import Usage


@dataclass
class ServedPool(LocalPool):
    engines: Engines
    options: str
    watch: Callable[[Attempt | None], None]
    """Called twice a second, with the translator's progress once that has begun."""
    replicas: int

    def has_gpu(self) -> bool:
        return False  # they are the engines'

    def main_replica(
        self, mailbox: Mailbox, work: Work, stages: Stages, settings: Settings, editor: Handle
    ) -> Replica:
        _, blocks = block_plan(work, self.replicas, settings)
        order = Order([], self.options, lane_for(work.characters))
        return _Forwarder(mailbox, self.engines, order, settings, blocks)

    @contextmanager
    def start(
        self, backlog: Path, work: Work, stages: Stages, settings: Settings
    ) -> Iterator[Flow]:
        with super().start(backlog, work, stages, settings) as flow:

            def collect(finished: list[str]) -> Mail:
                mail = flow.collect(finished)
                self.watch(
                    Attempt(left=work.segments, usage=mail.usage) if stages.translator else None
                )
                return mail

            yield replace(flow, collect=collect)


class _Forwarder(DraftingReplica):
    """Sends so many blocks for each replica, and deals them out again when one is added."""

    def __init__(
        self, mailbox: Mailbox, engines: Engines, order: Order, settings: Settings, blocks: int
    ) -> None:
        super().__init__(mailbox)
        self._engines, self._order, self._settings = engines, order, settings
        self._free, self._leases = asyncio.Semaphore(blocks), Leases()
        self._growing = asyncio.create_task(self._grow(blocks))
        self.usage = Usage()

    async def _grow(self, blocks: int) -> None:
        most, before = 1, 0
        while True:
            count = await asyncio.to_thread(self._engines.count)
            if 0 < before < count:
                self._leases.end(1 - before / count)
            for _ in range((count - most) * blocks):
                self._free.release()
            most, before = max(most, count), count
            await asyncio.sleep(2)

    async def finish(self, documents: list[Document], on_segment: OnSegment) -> list[Document]:
        order = replace(self._order, documents=documents)
        async with self._free:
            return await self._engines.translate(
                order, self._settings, on_segment, self._spend, self._leases
            )

    def _spend(self, usage: Usage) -> None:
        self.usage += usage

    async def close(self) -> None:
        await super().close()
        self._growing.cancel()
