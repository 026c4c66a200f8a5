"""Documents in memory, translated in this process by a model that stays loaded."""

import asyncio
from concurrent.futures import wait
from contextlib import closing
from dataclasses import replace
from functools import partial

from docmt.actors.postedit.desk import Desk
from docmt.actors.postedit.local import LocalEditor
from docmt.actors.postedit.reviser import Reviser
from docmt.actors.relevance.retriever import Retriever
from docmt.actors.translator.engines import choose_model, engine_class, has_local_gpu
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.strategies import retrieves
from docmt.actors.translator.translator import Translator
from docmt.pipelines import layout, postediting
from docmt.pipelines.condensing import Condensing, needed_condenser, noted_languages
from docmt.pipelines.event_loop import EventLoop
from docmt.pipelines.local_pool import LocalPool
from docmt.pipelines.placement import on_best_device, uses_gpu
from docmt.pipelines.progress import Progress
from docmt.pipelines.relevance import choose_scorer
from docmt.pipelines.run import checked_planner
from docmt.pipelines.score_cache import ScoreCache
from docmt.schemas.document import Document
from docmt.schemas.settings import Settings
from docmt.schemas.usage import Usage

_MOST_OPEN = 8192  # documents that exist as tasks at a time


class Session:
    """Loads its model at the first documents, whose languages may decide which."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loop = EventLoop()
        self._translator: Translator | None = None
        self._retriever: Retriever | None = None
        self._condensing: Condensing | None = None
        self._editor = LocalEditor(settings.aligner)
        self._reviser: Reviser | None = None
        self._usage = Usage()
        self._languages: set[str] = set()

    @property
    def usage(self) -> Usage:
        return replace(self._usage)

    def translate(self, documents: list[Document]) -> list[Document]:
        """In place."""
        to_do = partial(postediting.is_to_do, self._settings)
        if open_ := [document for document in documents if any(map(to_do, document.segments))]:
            self._loop.run(self._load(open_))
            self._condense(open_)
            retriever, before = self._retriever, self.usage
            found_before = retriever.retrieved if retriever else 0
            total = sum(to_do(segment) for document in open_ for segment in document.segments)
            work = self._loop.start(self._finish_all(open_))
            try:
                with closing(Progress(total, bool(self._settings.fix))) as progress:
                    while wait([work], timeout=0.25).not_done:
                        found = int(retriever.retrieved - found_before) if retriever else 0
                        progress.follow(self.usage - before, found)
                work.result()
            finally:
                work.cancel()
        return [layout.finish(document) for document in documents]

    async def _load(self, documents: list[Document]) -> None:
        settings, pairs = self._settings, {document.pair for document in documents}
        if self._translator is None and postediting.uses_engine(settings):
            card = choose_model(settings, pairs)
            checked_planner(card, settings, pairs)
            self._choose_retriever(documents, card)
            self._translator = Translator(card, settings)
            self._usage = self._translator.usage
        elif self._translator is None:
            postediting.check(settings, pairs)
        if self._translator:
            for pair in pairs:
                self._translator.planner.opening(pair)
            self._choose_retriever(documents, self._translator.planner.card)
        if self._reviser is None:
            self._reviser = Reviser(settings, Desk([self._editor]), self._translator, self._usage)

    async def _finish_all(self, documents: list[Document]) -> None:
        waiting = iter(sorted(documents, key=lambda d: -sum(len(s.source) for s in d.segments)))

        async def work() -> None:
            assert self._reviser
            for document in waiting:
                if self._retriever:
                    await self._retriever.retrieve([document])
                if self._translator and not self._settings.edits_kept:
                    await self._translator.translate(document)
                document.segments = (await self._reviser.revise(document)).segments

        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(min(len(documents), _MOST_OPEN)):
                    tasks.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def _condense(self, documents: list[Document]) -> None:
        card = needed_condenser(self._settings, noted_languages(documents))
        if card and self._translator and not self._settings.edits_kept:
            if not (self._condensing and self._condensing.card == card):
                on_gpu = self._gpu_is_free(self._translator.planner.card)
                self._condensing = Condensing(card, on_gpu, resident=True)
            self._condensing.learn(documents, LocalPool())
            for document in documents:
                self._condensing.apply(document)

    def _gpu_is_free(self, card: ModelCard) -> bool:
        """An engine in this process keeps the GPU to itself."""
        elsewhere = engine_class(card.engine).placement == "driver"
        return elsewhere and uses_gpu(self._settings, has_local_gpu)

    def _choose_retriever(self, documents: list[Document], card: ModelCard) -> None:
        """The source languages decide its model, so a new language may bring another."""
        if not retrieves(self._settings) or self._settings.edits_kept:
            return
        lacking = {d.pair.source for d in documents if any(s.context is None for s in d.segments)}
        if not lacking <= self._languages:
            scorer = choose_scorer(self._settings, self._languages | lacking)
            scorer = on_best_device(scorer, self._settings, partial(self._gpu_is_free, card))
            if self._retriever:
                self._retriever.close()
            self._retriever = Retriever(scorer, self._settings, ScoreCache())
            self._languages |= lacking

    def close(self) -> None:
        if self._retriever:
            self._retriever.close()
        if self._translator:
            self._loop.run(self._translator.close())
        self._loop.close()
        self._editor.close()
