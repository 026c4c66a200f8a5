"""Gathers the jobs of many documents into batches, for whichever post-editor is free."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from docmt.schemas.errors import DocmtError
from docmt.schemas.lanes import LANES, current_lane
from docmt.schemas.languages import Pair


class Job(NamedTuple):
    task: str
    """One of the editor's `TASKS`."""
    pair: Pair
    items: Sequence[Any]
    """What the task takes of one document: mostly, its lines."""


Handle = Callable[[list[Job]], Awaitable[list[list[Any]]]]
"""An `Editor`'s `work`, on another thread or in another process."""

_Waiting = tuple[Job, asyncio.Future[list[Any]]]

_BATCH = 1000  # lines; more would fill the encoder's batches, but keep fewer editors busy


class Desk:
    def __init__(self, editors: Sequence[Handle]) -> None:
        self._idle = deque(editors)
        self._lanes: list[deque[_Waiting]] = [deque() for _ in range(LANES)]
        self._running: set[asyncio.Task[None]] = set()

    async def ask(self, job: Job) -> list[Any]:
        answer: asyncio.Future[list[Any]] = asyncio.get_running_loop().create_future()
        waiting = self._lanes[current_lane.get()]
        # A new translation that is to be verified does not queue behind whole documents.
        (waiting.appendleft if len(job.items) == 1 else waiting.append)((job, answer))
        if self._idle:
            task = asyncio.create_task(self._serve(self._idle.popleft()))
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        return await answer

    async def _serve(self, editor: Handle) -> None:
        while batch := self._next_batch():
            await self._answer(batch, editor)
        self._idle.append(editor)

    async def _answer(self, batch: list[_Waiting], editor: Handle) -> None:
        try:
            results = await editor([job for job, _ in batch])
        except Exception as error:
            for job, answer in batch:
                if len(batch) > 1 and not isinstance(error, DocmtError):  # one document's fault
                    await self._answer([(job, answer)], editor)
                elif not answer.done():
                    answer.set_exception(error)
        else:
            for (_, answer), result in zip(batch, results, strict=True):
                if not answer.done():
                    answer.set_result(result)

    def _next_batch(self) -> list[_Waiting]:
        batch, size = [], 0
        for waiting in self._lanes:
            while waiting and size < _BATCH:
                job, answer = waiting.popleft()
                if not answer.done():
                    batch.append((job, answer))
                    size += len(job.items)
            if batch:
                break
        return batch
