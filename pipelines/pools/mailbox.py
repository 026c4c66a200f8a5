"""Carries what a dataflow cannot: progress, unfinished work and errors, from replicas to driver."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from docmt.pipelines.context.score_cache import ScoreCache
from docmt.schemas.errors import DocmtError
from docmt.schemas.run import Draft
from docmt.schemas.usage import Usage

_TO_START = 10  # seconds


@dataclass
class Mail:
    usage: Usage = field(default_factory=Usage)
    retrieved: int = 0
    """The segments that have been given their context."""
    drafts: list[Draft] = field(default_factory=list)
    error: DocmtError | None = None
    began: float | None = None
    """When a replica took up its first documents, by the driver's machine's clock."""


class Past(NamedTuple):
    """What is known of a document that a pool has taken up before."""

    drafts: list[Draft]
    crashes: int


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
        self._starts: dict[str, dict[str, int]] = defaultdict(dict)
        """For each stage, how often a document has been begun since its last progress."""
        self._loading = self._loaded = 0
        self._made = time.monotonic()

    async def post(self, replica: str, stage: str, usage: Usage, drafts: list[Draft]) -> None:
        self._usage[replica] = usage
        self._unread += drafts
        for draft in drafts:
            self._drafts[draft.key].append(draft)
            self._starts[stage][draft.key] = 1

    async def post_retrieved(self, replica: str, segments: int) -> None:
        self._retrieved[replica] = segments

    async def recall_scores(self, keys: list[str]) -> dict[str, list[bytes]]:
        return await self._scores.recall_scores(keys)

    async def keep_scores(self, pieces: list[tuple[str, bytes]]) -> None:
        await self._scores.keep_scores(pieces)

    async def post_error(self, error: DocmtError) -> None:
        self._error = self._error or error

    async def begin_loading(self) -> int:
        """How many replicas have begun to load since one last succeeded."""
        self._loading += 1
        return self._loading

    async def end_loading(self, is_main: bool) -> None:
        self._loading = 0
        self._loaded += is_main

    async def wait_until_loaded(self, replicas: int) -> None:
        """Or until the rest have had as long again as the first: their node may be gone."""
        deadline = math.inf
        while self._loaded < replicas and (now := time.monotonic()) < deadline:
            if self._loaded:
                deadline = min(deadline, now + (now - self._made) + _TO_START)
            await asyncio.sleep(0.1)

    async def take_up(self, stage: str, keys: list[str], paces: bool) -> dict[str, Past]:
        """A replica takes up these documents. Which of them had one that has died?"""
        if paces:
            self._taken += len(keys)
            self._more_taken.set()
            self._began = self._began or time.time()
        starts = self._starts[stage]
        pasts = {key: Past(self._drafts.get(key, []), starts[key]) for key in keys if key in starts}
        starts |= {key: 1 for key in keys if key not in starts}
        return pasts

    async def begin_again(self, stage: str, keys: list[str]) -> None:
        starts = self._starts[stage]
        starts |= {key: starts.get(key, 0) + 1 for key in keys}

    async def acquit(self, stage: str, keys: list[str]) -> None:
        self._starts[stage] |= dict.fromkeys(keys, 0)

    async def wait_until_taken(self, documents: int) -> int:
        while self._taken < documents:
            self._more_taken.clear()
            await self._more_taken.wait()
        return self._taken

    async def collect(self, finished: Iterable[str]) -> Mail:
        for key in finished:
            self._drafts.pop(key, None)
            for starts in self._starts.values():
                starts.pop(key, None)
        drafts, self._unread = [d for d in self._unread if d.key in self._drafts], []
        usage, retrieved = sum(self._usage.values(), Usage()), sum(self._retrieved.values())
        return Mail(usage, retrieved, drafts, self._error, self._began)
