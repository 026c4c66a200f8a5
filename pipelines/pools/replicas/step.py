"""One member of a pool that only changes documents in place, such as the background pool."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa

from docmt.pipelines.pools.mailbox import Mailbox
from docmt.pipelines.pools.replicas.base import Drafts, Replica
from docmt.schemas import arrow
from docmt.schemas.document import Document
from docmt.schemas.errors import explaining_failure

Worker = Callable[[list[Document]], None]


@dataclass(frozen=True)
class Step:
    """Work that has a turn of its own, with all the GPUs or cores."""

    name: str
    load: Callable[[], Worker]
    has_model: bool = True
    """Otherwise it is plain Python, and each core gets a replica."""
    on_gpu: bool = False


class StepReplica(Replica):
    def __init__(self, mailbox: Mailbox, step: Step) -> None:
        super().__init__(mailbox)
        self._step, self.stage = step, step.name
        self._turn = asyncio.Lock()
        with explaining_failure(step.name):
            self._worker = step.load()

    async def work(self, table: pa.Table, drafts: Drafts) -> pa.Table:
        async with self._turn:
            documents = arrow.from_table(table)
            with explaining_failure(self._step.name):
                await asyncio.to_thread(self._worker, documents)
            return arrow.to_table(documents)

    async def post(self, everything: bool = False) -> None:
        """The finished blocks are all the progress that there is."""

    async def close(self) -> None:
        await super().close()
        del self._worker
        if self._step.on_gpu:
            from docmt.actors.hardware import release_gpu

            release_gpu()
