"""Pools of one replica each, in this process."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import Queue

import pyarrow as pa

from docmt.actors.metrics.models import Models
from docmt.actors.postedit.desk import Handle
from docmt.actors.postedit.local import LocalEditor
from docmt.actors.translator.engines import has_local_gpu
from docmt.pipelines.context.score_cache import ScoreCache
from docmt.pipelines.evaluation.measuring import Job, run_here
from docmt.pipelines.pools.event_loop import EventLoop
from docmt.pipelines.pools.interface import Flow, Stages, block_plan
from docmt.pipelines.pools.mailbox import Mailbox
from docmt.pipelines.pools.replicas.base import Replica
from docmt.pipelines.pools.replicas.metrics import MetricsReplica
from docmt.pipelines.pools.replicas.relevance import RelevanceReplica
from docmt.pipelines.pools.replicas.step import StepReplica
from docmt.pipelines.reading.backlog import Work, read_pending
from docmt.schemas.settings.translation import Settings


class LocalPool:
    replicas = 1
    """Of the translator, behind the main replica."""

    def has_gpu(self) -> bool:
        return has_local_gpu()

    def main_replica(
        self, mailbox: Mailbox, work: Work, stages: Stages, settings: Settings, editor: Handle
    ) -> Replica:
        return stages.main_replica(mailbox, settings, [editor])

    @contextmanager
    def start(
        self, backlog: Path, work: Work, stages: Stages, settings: Settings
    ) -> Iterator[Flow]:
        mailbox = Mailbox(ScoreCache())
        replicas: list[Replica] = []
        editor = LocalEditor(settings.aligner)

        async def load() -> None:  # on the loop: vLLM binds itself to the one that is running
            if stages.step:
                replicas.append(StepReplica(mailbox, stages.step))
            if stages.scorer:
                last = stages.translator is None
                replicas.append(RelevanceReplica(mailbox, stages.scorer, settings, last))
            if stages.translator or stages.edits_only:
                replicas.append(self.main_replica(mailbox, work, stages, settings, editor))
            if stages.metrics:
                replicas.append(MetricsReplica(mailbox, stages.metrics))

        async def hurry() -> None:
            for replica in replicas:
                await replica.post(everything=True)

        async def close() -> None:
            for replica in replicas:
                await replica.close()

        with ExitStack() as cleanup:
            cleanup.callback(editor.close)
            loop = EventLoop()
            cleanup.callback(loop.close)
            loop.run(load())
            cleanup.callback(lambda: loop.run(close()))
            flow = Flow(
                Queue(),
                collect=lambda finished: loop.run(mailbox.collect(finished)),
                hurry=lambda: loop.run(hurry()),
            )
            size, in_flight = block_plan(work, self.replicas, settings)
            blocks = read_pending(backlog, size)
            feeding = loop.start(_feed(replicas, blocks, in_flight * self.replicas, flow))
            cleanup.callback(feeding.cancel)
            yield flow

    def measure(self, jobs: Sequence[Job]) -> Iterator[dict[bytes, bytes]]:
        with Models(any(job.metric.has_model for job in jobs) and self.has_gpu()) as models:
            yield from run_here(jobs, models)


async def _feed(
    replicas: Sequence[Replica], blocks: Iterable[pa.Table], in_flight: int, flow: Flow
) -> None:
    free = asyncio.Semaphore(in_flight)

    async def carry(block: pa.Table) -> None:
        for replica in replicas:
            block = await replica(block)
        flow.blocks.put(block)
        free.release()

    try:
        async with asyncio.TaskGroup() as tasks:
            for block in blocks:
                await free.acquire()
                tasks.create_task(carry(block))
                await asyncio.sleep(0)  # the engine starts while the rest is being read
    except* Exception as errors:
        flow.blocks.put(errors.exceptions[0])
    else:
        flow.blocks.put(None)
