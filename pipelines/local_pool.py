"""A pool of one replica, in this process."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import Queue

import pyarrow as pa

from docmt.actors.translator.engines import has_local_gpu
from docmt.actors.translator.models.card import ModelCard
from docmt.pipelines.backlog import Work, read_pending
from docmt.pipelines.event_loop import EventLoop
from docmt.pipelines.mailbox import Mailbox
from docmt.pipelines.pool import Flow
from docmt.pipelines.replica import Replica, block_plan
from docmt.schemas.settings import Settings


class LocalPool:
    has_gpu = staticmethod(has_local_gpu)

    @contextmanager
    def translate(
        self, backlog: Path, work: Work, card: ModelCard, settings: Settings
    ) -> Iterator[Flow]:
        mailbox = Mailbox()

        async def load() -> Replica:  # on the loop: vLLM binds itself to the one that is running
            return Replica(card, settings, mailbox)

        with ExitStack() as cleanup:
            loop = EventLoop()
            cleanup.callback(loop.close)
            replica = loop.run(load())
            cleanup.callback(lambda: loop.run(replica.close()))
            flow = Flow(
                Queue(),
                collect=lambda finished: loop.run(mailbox.collect(finished)),
                hurry=lambda: loop.run(replica.post(everything=True)),
            )
            size, in_flight = block_plan(work, 1, settings)
            feeding = loop.start(_feed(replica, read_pending(backlog, size), in_flight, flow))
            cleanup.callback(feeding.cancel)
            yield flow


async def _feed(replica: Replica, blocks: Iterable[pa.Table], in_flight: int, flow: Flow) -> None:
    free = asyncio.Semaphore(in_flight)

    async def translate(block: pa.Table) -> None:
        flow.blocks.put(await replica(block))
        free.release()

    try:
        async with asyncio.TaskGroup() as tasks:
            for block in blocks:
                await free.acquire()
                tasks.create_task(translate(block))
                await asyncio.sleep(0)  # the engine starts while the rest is being read
    except* Exception as errors:
        flow.blocks.put(errors.exceptions[0])
    else:
        flow.blocks.put(None)
