"""Documents in memory, translated in this process by a model that stays loaded."""

import asyncio
from concurrent.futures import wait
from contextlib import closing
from dataclasses import replace
from functools import partial

from docmt.actors.postedit.desk import Desk
from docmt.actors.postedit.local import LocalEditor
from docmt.actors.translator.engines import choose_model
from docmt.actors.translator.translator import Translator
from docmt.pipelines.context.briefing import Briefing
from docmt.pipelines.pools.event_loop import EventLoop
from docmt.pipelines.postediting import needs
from docmt.pipelines.progress import Progress
from docmt.pipelines.reading import layout
from docmt.pipelines.translation.crew import Crew
from docmt.pipelines.translation.planning import checked_planner
from docmt.schemas.document import Document
from docmt.schemas.settings.translation import Settings
from docmt.schemas.usage import Usage

_MOST_OPEN = 8192  # documents that exist as tasks at a time


class Session:
    """Loads its model at the first documents, whose languages may decide which."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loop = EventLoop()
        self._editor = LocalEditor(settings.aligner)
        self._crew: Crew | None = None
        self._briefing: Briefing | None = None

    @property
    def usage(self) -> Usage:
        return replace(self._crew.usage) if self._crew else Usage()

    @property
    def _retrieved(self) -> int:
        retriever = self._briefing.retriever if self._briefing else None
        return int(retriever.retrieved) if retriever else 0

    def translate(self, documents: list[Document]) -> list[Document]:
        """In place."""
        to_do = partial(needs.is_to_do, self._settings)
        if open_ := [document for document in documents if any(map(to_do, document.segments))]:
            crew = self._loop.run(self._load(open_))
            if self._briefing:
                self._briefing.condense(open_, self._settings)
            used, retrieved = self.usage, self._retrieved
            total = sum(to_do(segment) for document in open_ for segment in document.segments)
            work = self._loop.start(self._finish_all(open_, crew))
            try:
                with closing(Progress(total, bool(self._settings.fix))) as progress:
                    while wait([work], timeout=0.25).not_done:
                        progress.follow(self.usage - used, self._retrieved - retrieved)
                work.result()
            finally:
                work.cancel()
        return [layout.finish(document) for document in documents]

    async def _load(self, documents: list[Document]) -> Crew:
        settings, pairs = self._settings, {document.pair for document in documents}
        card = None
        if not needs.uses_engine(settings):
            needs.check(settings, pairs)
        elif self._crew and self._crew.translator:
            for pair in pairs:
                self._crew.translator.planner.opening(pair)
        else:
            card = checked_planner(choose_model(settings, pairs), settings, pairs).card
            self._briefing = None if settings.edits_kept else Briefing(card)
        if self._briefing:
            self._briefing.choose_retriever(documents, settings)
        if self._crew is None:
            translator = Translator(card, settings) if card else None
            self._crew = Crew(settings, Desk([self._editor]), translator)
        return self._crew

    async def _finish_all(self, documents: list[Document], crew: Crew) -> None:
        waiting = iter(sorted(documents, key=lambda document: -document.characters))

        async def work() -> None:
            for document in waiting:
                if self._briefing:
                    await self._briefing.retrieve(document, self._settings)
                document.segments = (await crew.finish(document)).segments

        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(min(len(documents), _MOST_OPEN)):
                    tasks.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    def close(self) -> None:
        if self._briefing:
            self._briefing.close()
        if self._crew:
            self._loop.run(self._crew.close())
        self._loop.close()
        self._editor.close()
