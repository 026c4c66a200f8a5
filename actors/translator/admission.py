"""Lets a conversation begin only when the engine's KV cache has room for what it will grow to.

With more in flight than fits, each conversation's prefix is evicted between its turns, and every
turn pays for its whole history again.
"""

import asyncio
import heapq
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count


@dataclass(frozen=True, slots=True)
class Need:
    """The tokens of a finished conversation."""

    prompt: int = 0
    """All but the replies."""
    source: int = 0
    """What the replies translate."""


class Admission:
    def __init__(self, slots: int, cache_tokens: int | None) -> None:
        self._slots = slots
        self.capacity = cache_tokens or math.inf
        self._search = None if cache_tokens else _CapacitySearch(self)
        self.active = self._prompt = self._source = 0
        self._translated, self._written = 200, 300  # a prior, until replies outweigh it
        self._waiting: list[tuple[int, int, Need, asyncio.Future[None]]] = []
        self._arrivals = count()

    def _tokens(self, prompt: int, source: int) -> float:
        return prompt + source * self._written / self._translated

    @property
    def reserved(self) -> float:
        return self._tokens(self._prompt, self._source)

    @property
    def overbooked(self) -> bool:
        """Replies have turned out longer, or the cache smaller, than was thought."""
        return self.active > 1 and self.reserved > 1.1 * self.capacity

    @asynccontextmanager
    async def room_for(self, need: Need, rank: int) -> AsyncIterator[None]:
        """Lower ranks go first, so that a document once begun is not kept waiting by later ones."""
        admitted = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), need, admitted))
        self._admit()
        try:
            await admitted
            yield
        finally:
            if not admitted.cancelled():
                self._reserve(need, -1)
            self._admit()

    def _reserve(self, need: Need, sign: int) -> None:
        self.active += sign
        self._prompt += sign * need.prompt
        self._source += sign * need.source

    def _admit(self) -> None:
        while self._waiting and self.active < self._slots:
            *_, need, admitted = self._waiting[0]
            if not admitted.cancelled():
                total = self._tokens(self._prompt + need.prompt, self._source + need.source)
                if self.active and total > self.capacity:
                    return
                self._reserve(need, +1)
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
