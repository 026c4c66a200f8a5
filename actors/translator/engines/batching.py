"""Turns single requests from many documents into batches of like length, for a blocking model."""

import asyncio
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from docmt.actors.translator.engines.interface import Reply
from docmt.schemas.errors import EngineError

_POOL = 4096  # requests sorted together: more would pad less, but keep early documents waiting
_SMALLEST_SHARE = 768  # tokens; a smaller batch takes nearly as long, so it is not split further
_REMEMBERED = 100_000


class Search(NamedTuple):
    """What the jobs of one batch have in common."""

    beam: int = 1
    temperature: float = 0
    known_tokens_only: bool = False
    best: int = 1
    target_tags: tuple[str, ...] = ()


class Job(NamedTuple):
    tokens: tuple[str, ...]
    max_tokens: int
    search: Search
    prefix: tuple[str, ...] = ()


class Batcher:
    def __init__(
        self, decode: Callable[[Sequence[Job]], list[Reply]], workers: int, batch_tokens: int
    ) -> None:
        self._decode = decode
        self._workers = workers
        self._batch_tokens = batch_tokens
        self._threads = ThreadPoolExecutor(workers, "docmt-decode")
        self._waiting: deque[tuple[Job, asyncio.Future[Reply]]] = deque()
        self._batches: deque[list[tuple[Job, asyncio.Future[Reply]]]] = deque()
        self._replies: OrderedDict[Job, asyncio.Future[Reply]] = OrderedDict()
        self._askers: Counter[asyncio.Future[Reply]] = Counter()
        self._running: set[asyncio.Task[None]] = set()
        self.has_failed = False

    async def submit(self, job: Job, remember: bool) -> Reply:
        """With `remember`, a job that was seen lately is not decoded again, and costs nothing."""
        if known := self._replies.get(job):
            self._replies.move_to_end(job)
            return replace(await self._shared(job, known), prompt_tokens=0, output_tokens=0)
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((job, future))
        if len(self._running) < self._workers:
            self._running.add(asyncio.create_task(self._work()))
        if not remember:
            return await future
        self._replies[job] = future
        if len(self._replies) > _REMEMBERED:
            self._replies.popitem(last=False)
        return await self._shared(job, future)

    async def _shared(self, job: Job, future: asyncio.Future[Reply]) -> Reply:
        """A job is dropped when the last of those who asked for it is cancelled."""
        self._askers[future] += 1
        try:
            return await asyncio.shield(future)
        finally:
            self._askers[future] -= 1
            if not self._askers[future]:
                del self._askers[future]
                if future.cancel():
                    self._replies.pop(job, None)

    async def _work(self) -> None:
        while self._batches or self._waiting:
            if not self._batches:
                await self._let_requests_arrive()
            if self._waiting and len(self._batches) <= 2 * self._workers:
                self._form_batches()
            if self._batches and (batch := [e for e in self._batches.popleft() if not e[1].done()]):
                await self._run(batch)
        self._running.discard(asyncio.current_task())

    async def _let_requests_arrive(self) -> None:
        seen = 0
        while seen < len(self._waiting) < _POOL:
            seen = len(self._waiting)
            await asyncio.sleep(0.003)

    def _form_batches(self) -> None:
        pool = [self._waiting.popleft() for _ in range(min(_POOL, len(self._waiting)))]
        pool.sort(key=lambda entry: -len(entry[0].tokens))  # the short ones fill the last gaps
        total = sum(len(job.tokens) * job.search.beam for job, _ in pool)
        limit = min(self._batch_tokens, max(_SMALLEST_SHARE, total // self._workers))
        filling: dict[Search, list[tuple[Job, asyncio.Future[Reply]]]] = {}
        for job, future in pool:
            batch = filling.get(job.search)
            if not batch or (len(batch) + 1) * len(batch[0][0].tokens) * job.search.beam > limit:
                batch = filling[job.search] = []
                self._batches.append(batch)
            batch.append((job, future))
        # Retries search harder and go first, so that none is left to run alone at the end.
        self._batches = deque(sorted(self._batches, key=lambda b: b[0][0].search[:3], reverse=True))

    async def _run(self, batch: list[tuple[Job, asyncio.Future[Reply]]]) -> None:
        jobs = [job for job, _ in batch]
        decoding = asyncio.get_running_loop().run_in_executor(self._threads, self._decode, jobs)
        await asyncio.wait([decoding])
        for index, (job, future) in enumerate(batch):
            if future.done():
                continue
            if error := decoding.exception():
                self.has_failed = True
                self._replies.pop(job, None)
                future.set_exception(EngineError(f"decoding failed: {error}"))
            else:
                future.set_result(decoding.result()[index])

    def close(self) -> None:
        for task in self._running:
            task.cancel()
        self._threads.shutdown(cancel_futures=True)
