"""For documents in memory: their retrieved context, and their condensed notes."""

import threading

from docmt.actors.relevance.retriever import Retriever
from docmt.actors.translator.engines import engine_class, has_local_gpu
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.strategies import retrieves
from docmt.pipelines.context.condensing import Condensing, needed_condenser, noted_languages
from docmt.pipelines.context.relevance import choose_scorer
from docmt.pipelines.context.score_cache import ScoreCache
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.pools.placement import on_best_device, uses_gpu
from docmt.schemas.document import Document
from docmt.schemas.settings.translation import Settings


class Briefing:
    """Its models stay loaded between calls. The source languages decide which they are."""

    def __init__(self, card: ModelCard) -> None:
        # An engine in this process keeps the GPU to itself.
        elsewhere = engine_class(card.engine).placement == "driver"
        self._gpu_is_free = lambda: elsewhere and has_local_gpu()
        self.retriever: Retriever | None = None
        self._languages: set[str] = set()
        self._condensing: Condensing | None = None
        self._turn = threading.Lock()

    def choose_retriever(self, documents: list[Document], settings: Settings) -> None:
        """Loads no weights."""
        lacking = {d.pair.source for d in documents if any(s.context is None for s in d.segments)}
        if retrieves(settings) and not lacking <= self._languages:
            scorer = choose_scorer(settings, self._languages | lacking)
            scorer = on_best_device(scorer, settings, self._gpu_is_free)
            self.close()
            self.retriever = Retriever(scorer, settings, ScoreCache())
            self._languages |= lacking

    async def retrieve(self, document: Document, settings: Settings) -> None:
        if self.retriever and retrieves(settings):
            await self.retriever.retrieve([document])

    def condense(self, documents: list[Document], settings: Settings) -> None:
        if card := needed_condenser(settings, noted_languages(documents)):
            with self._turn:
                if not (self._condensing and self._condensing.card == card):
                    on_gpu = uses_gpu(settings, self._gpu_is_free)
                    self._condensing = Condensing(card, on_gpu, resident=True)
                self._condensing.learn(documents, LocalPool())
                for document in documents:
                    self._condensing.apply(document)

    def close(self) -> None:
        if self.retriever:
            self.retriever.close()
