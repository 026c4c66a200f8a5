"""Carries what a dataflow cannot: progress, unfinished work and errors, from replicas to driver."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from docmt.pipelines.score_cache import ScoreCache
from docmt.schemas.errors import DocmtError
from docmt.schemas.run import Draft
from docmt.schemas.usage import Usage


@dataclass
class Mail:
    usage: Usage = field(default_factory=Usage)
    retrieved: int = 0
    """The segments that have been given their context."""
    drafts: list[Draft] = field(default_factory=list)
    error: DocmtError | None = None
    began: float | None = None
    """When a replica took up its first documents, by the driver's machine's clock."""


class Mailbox:
    """Lives on the driver's machine, so that it outlasts any replica."""

    def __init__(self, scores: ScoreCache) -> None:
        self._scores = scores
        self._retrieved: dict[str, int] = {}
        self._usage: dict[str, Usage] = {}
        self._drafts: dict[str, list[Draft]] = defaultdict(list)
        self._unread: list[Draft] = []
        self._error: DocmtError | None = None
        self._began: float | None = None
        self._taken = 0
        self._more_taken = asyncio.Event()

    async def post(self, replica: str, usage: Usage, drafts: list[Draft]) -> None:
        self._usage[replica] = usage
        self._unread += drafts
        for draft in drafts:
            self._drafts[draft.key].append(draft)

    async def post_retrieved(self, replica: str, segments: int) -> None:
        self._retrieved[replica] = segments

    async def recall_scores(self, keys: list[str]) -> dict[str, list[bytes]]:
        return await self._scores.recall_scores(keys)

    async def keep_scores(self, pieces: list[tuple[str, bytes]]) -> None:
        await self._scores.keep_scores(pieces)

    async def post_error(self, error: DocmtError) -> None:
        self._error = self._error or error

    async def take_up(self, keys: list[str]) -> dict[str, list[Draft]]:
        """A replica takes up these documents: what had one that died done of them?"""
        self._taken += len(keys)
        self._more_taken.set()
        self._began = self._began or time.time()
        return {key: self._drafts[key] for key in keys if key in self._drafts}

    async def wait_until_taken(self, documents: int) -> int:
        while self._taken < documents:
            self._more_taken.clear()
            await self._more_taken.wait()
        return self._taken

    async def collect(self, finished: Iterable[str]) -> Mail:
        for key in finished:
            self._drafts.pop(key, None)
        drafts, self._unread = [d for d in self._unread if d.key in self._drafts], []
        usage, retrieved = sum(self._usage.values(), Usage()), sum(self._retrieved.values())
        return Mail(usage, retrieved, drafts, self._error, self._began)
