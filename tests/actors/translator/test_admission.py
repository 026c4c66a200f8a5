"""Admission, against a model of a KV cache that evicts what was used longest ago."""

import asyncio
from collections import OrderedDict
from statistics import median

import pytest

import docmt
from docmt.actors.translator.admission import Admission, Need
from docmt.actors.translator.engines.interface import Reply
from docmt.actors.translator.models.vocabulary import Vocabulary
from tests.fakes import ENGINE, asked, pseudo
from tests.samples import EN_DE, sentences


class PrefixCache:
    def __init__(self, tokens, keeps=lambda depth: True):
        self.capacity, self.keeps = tokens, keeps
        self.entries, self.size = OrderedDict(), 0
        self.in_flight, self.seen_in_flight = 0, []

    async def __call__(self, request):
        self.in_flight += 1
        await asyncio.sleep(0)
        self.seen_in_flight.append(self.in_flight)
        reply = pseudo(asked(request.messages))
        texts = [*(message["content"] for message in request.messages), reply]
        sizes = [Vocabulary().count(text) + 5 for text in texts]
        prefixes = [tuple(texts[: n + 1]) for n in range(len(texts))]
        cached = sum(s for p, s in zip(prefixes[:-1], sizes, strict=False) if p in self.entries)
        for prefix, size in reversed(list(zip(prefixes, sizes, strict=True))):
            if self.keeps(len(prefix)):
                self.size += size - self.entries.pop(prefix, 0)
                self.entries[prefix] = size
        while self.size > self.capacity:
            self.size -= self.entries.popitem(last=False)[1]
        await asyncio.sleep(0)
        self.in_flight -= 1
        return Reply(reply, False, sum(sizes[:-1]), sizes[-1] - 5, cached)


def cached_share(engine, cache, documents=120, **options):
    engine.script = cache
    with docmt.Translator(engine=ENGINE, checks=False, **EN_DE, **options) as translator:
        translator.translate([{"segments": sentences(20, seed)} for seed in range(documents)])
        return translator.usage.cached_tokens / translator.usage.prompt_tokens


def test_admitting_by_space_keeps_prefixes_cached_and_the_engine_busy(engine):
    cache = PrefixCache(16_000)
    assert cached_share(engine, cache, cache_tokens=16_000) > 0.88
    assert 8 <= median(cache.seen_in_flight) <= 12


def test_without_admission_they_are_lost(engine):
    assert cached_share(engine, PrefixCache(16_000), cache_tokens=10**9) < 0.3


def test_the_size_of_a_servers_cache_is_found_from_its_counts(engine):
    cache = PrefixCache(16_000)
    assert cached_share(engine, cache) > 0.75
    assert 7 <= median(cache.seen_in_flight) <= 16


@pytest.mark.parametrize("depth", [0, 1])
def test_a_server_that_never_keeps_a_conversation_is_not_held_back_for_long(engine, depth):
    cache = PrefixCache(10**9, keeps=lambda messages: messages <= depth)
    cached_share(engine, cache, documents=300)
    assert median(cache.seen_in_flight) > 32


def test_lower_ranks_go_first_and_one_too_large_goes_alone():
    order = []

    async def converse(admission, name, tokens, rank):
        async with admission.room_for(Need(tokens), rank):
            order.append((name, admission.active))
            await asyncio.sleep(0)

    async def main():
        admission = Admission(slots=8, cache_tokens=100)
        waiting = [("first", 90, 0), ("late", 20, 9), ("cancelled", 20, 1), ("huge", 500, 2)]
        tasks = [asyncio.create_task(converse(admission, *each)) for each in waiting]
        await asyncio.sleep(0)
        tasks[2].cancel()
        await asyncio.wait(tasks)
        assert (admission.active, admission.reserved) == (0, 0)

    asyncio.run(main())
    assert order == [("first", 1), ("huge", 1), ("late", 1)]
