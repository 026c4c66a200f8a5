"""Lets a conversation begin only when the engine's KV cache has room for what it will grow to.

With more in flight than fits, each conversation's prefix is evicted between its turns, and every
turn pays for its whole history again.

A conversation makes room only for those of its own lane and earlier ones. Those of later lanes
find themselves overbooked, and step aside between two turns.
"""

import asyncio
import heapq
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count

from docmt.schemas.lanes import LANES, current_lane


@dataclass(frozen=True, slots=True)
class Need:
    """The tokens of a finished conversation."""

    prompt: int = 0
    """All but the replies."""
    source: int = 0
    """What the replies translate."""


@dataclass(slots=True)
class _Held:
    """By the conversations of one lane and all earlier ones."""

    active: int = 0
    prompt: int = 0
    source: int = 0


class Admission:
    def __init__(self, slots: int, cache_tokens: int | None) -> None:
        self._slots = slots
        self.capacity = cache_tokens or math.inf
        self._search = None if cache_tokens else _CapacitySearch(self)
        self._held = [_Held() for _ in range(LANES)]
        self._translated, self._written = 200, 300  # a prior, until replies outweigh it
        self._waiting: list[tuple[int, int, int, Need, asyncio.Future[None]]] = []
        self._arrivals = count()

    def _tokens(self, held: _Held, more: Need = Need()) -> float:
        replies = (held.source + more.source) * self._written / self._translated
        return held.prompt + more.prompt + replies

    @property
    def active(self) -> int:
        return self._held[-1].active

    @property
    def reserved(self) -> float:
        return self._tokens(self._held[-1])

    @property
    def overbooked(self) -> bool:
        """Replies have turned out longer, or the cache smaller, or an earlier lane has come."""
        held = self._held[current_lane.get()]
        too_long = held.active > 1 and self._tokens(held) > 1.1 * self.capacity
        return too_long or held.active > self._slots

    @asynccontextmanager
    async def room_for(self, need: Need, rank: int) -> AsyncIterator[None]:
        """Lower ranks go first, so that a document once begun is not kept waiting by later ones."""
        admitted, lane = asyncio.get_running_loop().create_future(), current_lane.get()
        heapq.heappush(self._waiting, (lane, rank, next(self._arrivals), need, admitted))
        self._admit()
        try:
            await admitted
            yield
        finally:
            if not admitted.cancelled():
                self._reserve(need, lane, -1)
            self._admit()

    def _reserve(self, need: Need, lane: int, sign: int) -> None:
        for held in self._held[lane:]:
            held.active += sign
            held.prompt += sign * need.prompt
            held.source += sign * need.source

    def _admit(self) -> None:
        while self._waiting:
            lane, *_, need, admitted = self._waiting[0]
            if not admitted.cancelled():
                held = self._held[lane]
                if held.active >= self._slots:
                    return
                if held.active and self._tokens(held, need) > self.capacity:
                    return
                self._reserve(need, lane, +1)
                admitted.set_result(None)
            heapq.heappop(self._waiting)

    def observe_reply(self, source_tokens: int, reply_tokens: int) -> None:
        """Replies are as long as the language and the tokenizer make them, so that is learned."""
        self._translated += source_tokens
        self._written += reply_tokens

    def observe_cache(self, expected: int, cached: int) -> None:
        """A turn found `cached` of the `expected` tokens that its previous turn had sent."""
        if self._search:
            self._search.observe(expected, cached)


class _CapacitySearch:
    """Finds a server's cache size: backs off while prefixes are lost, and grows while they last."""

    def __init__(self, admission: Admission) -> None:
        self._admission = admission
        self._shortest_hit = math.inf
        self._hits: list[bool] = []
        self._settling = 0
        self._gave_up = False

    def observe(self, expected: int, cached: int) -> None:
        admission = self._admission
        self._shortest_hit = min(self._shortest_hit, cached or math.inf)
        # Hosted servers cache no short prompts, and some servers cache nothing at all.
        if self._gave_up or expected < self._shortest_hit:
            return
        if self._settling:  # these turns lost their prefixes before the last step
            self._settling -= 1
            return
        self._hits.append(cached >= 0.75 * expected)
        if len(self._hits) < max(8, admission.active):
            return
        share, self._hits = sum(self._hits) / len(self._hits), []
        if share > 0.9:
            admission.capacity = min(admission.capacity * 1.03, 1e12)
        elif share < 0.7 and admission.active > 1:
            admission.capacity = admission.reserved * (0.5 if share < 0.2 else 0.8)
            self._settling = admission.active
        elif share < 0.7:  # even one conversation alone misses, so holding back gains nothing
            admission.capacity, self._gave_up = math.inf, True
