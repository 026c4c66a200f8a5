"""The retriever: one scorer, filling in the `context` of any number of documents at once."""

import asyncio
import hashlib
import json
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from importlib.metadata import version
from itertools import islice
from typing import Protocol

import numpy as np

from docmt.actors.language.passage import has_words
from docmt.actors.relevance import load_scorer
from docmt.actors.relevance.card import ScorerCard
from docmt.actors.relevance.interface import Ranking, Scorer, Text
from docmt.schemas.document import Document
from docmt.schemas.errors import explaining_failure
from docmt.schemas.settings.translation import RelevanceSettings

_DEPTH = 32  # a model's rankings are stored this deep, and so serve any K up to it
_BATCH = {False: 256, True: 4096}  # sentences scored together, by `on_gpu`
_PIECE = 256  # rankings stored at a time, so that a book that is stopped is not scored again
_RECORD = np.dtype([("query", "<i4"), ("index", "<i4"), ("score", "<f4")])


class Store(Protocol):
    """Keeps rankings between runs. One key may have many pieces."""

    async def recall_scores(self, keys: list[str]) -> Mapping[str, Sequence[bytes]]: ...

    async def keep_scores(self, pieces: list[tuple[str, bytes]]) -> None: ...


class _Search:
    """One document. Its segments that have words are the scorer's sentences."""

    def __init__(self, document: Document, settings: RelevanceSettings) -> None:
        self._segments, self._settings = document.segments, settings
        self._places = [i for i, segment in enumerate(self._segments) if has_words(segment)]
        self._sentences = [self._segments[place].source.strip() for place in self._places]
        self._language = document.source_lang or ""
        self.key = ""
        self.twins: list[_Search] = []
        """The same source, for other target languages."""
        self.open = {
            query
            for query, place in enumerate(self._places)
            if query and settings.k and self._segments[place].context is None
        }
        for segment in self._segments:
            segment.context = segment.context or []

    def text(self) -> Text:
        return Text(self._sentences, self._language, sorted(self.open))

    def take(self, query: int, ranking: Ranking) -> None:
        for twin in self.twins:
            twin.take(query, ranking)
        if query in self.open:
            chosen = ranking.context(self._settings.k, self._settings.threshold)
            self._segments[self._places[query]].context = [self._places[i] for i in chosen]
            self.open.remove(query)


class Retriever:
    """Loads its models only when it meets a document whose scores are not in the store."""

    def __init__(self, card: ScorerCard, settings: RelevanceSettings, store: Store) -> None:
        self.card, self._settings = card, settings
        self._store = store if card.has_model else None  # BM25 is quicker than looking up
        self._depth = max(settings.k, _DEPTH) if card.has_model else settings.k
        self._signature = [version("docmt"), card.name, card.pinned, card.shortlist, card.dtype]
        self._waiting: deque[_Search] = deque()
        self._leaders: dict[str, _Search] = {}
        self._turn = asyncio.Lock()
        self._loading: Future[Scorer] | None = None
        self.retrieved = 0.0
        """The segments that have been given their context, counting work under way."""

    async def retrieve(self, documents: Iterable[Document]) -> None:
        """Give a `context` to every segment that has none, in place."""
        searches = []
        for document in documents:
            if lacking := sum(segment.context is None for segment in document.segments):
                searches.append(_Search(document, self._settings))
                self.retrieved += lacking - len(searches[-1].open)
        if self._store:
            await self._recall(self._store, [search for search in searches if search.open])
        for search in (search for search in searches if search.open):
            first = self._leaders.get(search.key) if search.key else None
            if first and search.open <= first.open:
                first.twins.append(search)
            else:
                self._leaders[search.key] = search
                self._waiting.append(search)
        try:
            while any(search.open for search in searches):
                async with self._turn:  # whoever has it scores the next batch, for all who wait
                    if any(search.open for search in searches):
                        with explaining_failure(f"the scorer {self.card}"):
                            await self._score(await self._scorer(), self._next_batch())
        finally:
            for search in searches:
                search.open.clear()
                self._waiting += (twin for twin in search.twins if twin.open)
                if self._leaders.get(search.key) is search:
                    del self._leaders[search.key]

    async def _recall(self, store: Store, searches: list[_Search]) -> None:
        for search in searches:
            facts = [*self._signature, self._depth, *search.text()[:2]]
            search.key = hashlib.sha1(json.dumps(facts).encode()).hexdigest()
        stored = await store.recall_scores([search.key for search in searches])
        for search in searches:
            before = len(search.open)
            for piece in stored.get(search.key, ()):
                for query, ranking in _unpacked(piece):
                    search.take(query, ranking)
            self.retrieved += before - len(search.open)

    def _next_batch(self) -> list[_Search]:
        while not self._waiting[0].open:
            self._waiting.popleft()
        batch, room = [], _BATCH[self.card.on_gpu]
        for search in self._waiting:
            if room <= 0:
                break
            batch += [search] if search.open else []
            room -= len(search.open)
        return batch

    async def _score(self, scorer: Scorer, batch: list[_Search]) -> None:
        task = asyncio.current_task()

        def advance(share: float) -> None:
            if task and task.cancelling():  # a thread cannot be stopped from outside
                raise CancelledError
            self.retrieved += share * len(asked)

        texts = [search.text() for search in batch]
        asked = [(s, query) for s, text in zip(batch, texts, strict=True) for query in text.queries]
        rankings, before = scorer.rank(texts, self._depth, advance), self.retrieved
        for at in range(0, len(asked), _PIECE):
            piece = await asyncio.to_thread(list, islice(rankings, _PIECE))
            found: dict[str, list[tuple[int, Ranking]]] = {}
            for (search, query), ranking in zip(asked[at : at + _PIECE], piece, strict=True):
                search.take(query, ranking)
                found.setdefault(search.key, []).append((query, ranking))
            self.retrieved = max(self.retrieved, before + at + len(piece))
            if self._store:
                await self._store.keep_scores([(key, _packed(own)) for key, own in found.items()])

    async def _scorer(self) -> Scorer:
        """Loads on a thread that nothing joins, so that Ctrl-C does not wait for a download."""

        def load(loading: Future[Scorer]) -> None:
            try:
                loading.set_result(load_scorer(self.card))
            except Exception as error:
                loading.set_exception(error)

        if self._loading is None:
            self._loading = Future()
            self._loading.set_running_or_notify_cancel()
            threading.Thread(target=load, args=[self._loading], daemon=True).start()
        return await asyncio.wrap_future(self._loading)

    def close(self) -> None:
        """Releases the models."""
        loaded = self._loading is not None and self._loading.done()
        self._loading = None
        if loaded and self.card.on_gpu:
            from docmt.actors.hardware import release_gpu

            release_gpu()


def _packed(rankings: list[tuple[int, Ranking]]) -> bytes:
    records = [(query, *each) for query, ranking in rankings for each in zip(*ranking, strict=True)]
    return np.array(records, _RECORD).tobytes()


def _unpacked(piece: bytes) -> Iterator[tuple[int, Ranking]]:
    records = np.frombuffer(piece, _RECORD)
    for own in np.split(records, np.flatnonzero(np.diff(records["query"])) + 1):
        yield int(own["query"][0]), Ranking(own["index"], own["score"])
