"""One member of the translator pool, or of that of `docmt postedit`, which may have no engine."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial

import pyarrow as pa

from docmt.actors.postedit.desk import Desk, Handle
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.translator import Translator
from docmt.pipelines.pools import quarantine
from docmt.pipelines.pools.mailbox import Mailbox
from docmt.pipelines.pools.replicas.base import Drafts
from docmt.pipelines.pools.replicas.drafting import DraftingReplica, OnSegment, resumed
from docmt.pipelines.translation.crew import Crew
from docmt.schemas import arrow
from docmt.schemas.document import Document
from docmt.schemas.settings.translation import Settings


class TranslatorReplica(DraftingReplica):
    def __init__(
        self,
        mailbox: Mailbox,
        card: ModelCard | None,
        settings: Settings,
        variants: Mapping[str, Settings],
        editors: Sequence[Handle],
    ) -> None:
        super().__init__(mailbox)
        self._usual = Crew(settings, Desk(editors), Translator(card, settings) if card else None)
        self._variants = {path: self._usual.variant(own) for path, own in variants.items()}
        self.usage = self._usual.usage

    def _crew(self, document: Document) -> Crew:
        return self._variants.get(document.origin.path, self._usual)

    async def finish(self, documents: list[Document], on_segment: OnSegment) -> list[Document]:
        async def finish(document: Document) -> Document:
            if quarantine.is_given_up(document):  # by a scorer
                return document
            return await self._crew(document).finish(document, partial(on_segment, document))

        async with asyncio.TaskGroup() as tasks:
            work = [tasks.create_task(finish(document)) for document in documents]
        return [task.result() for task in work]

    def give_up(self, row: pa.Table, drafts: Drafts) -> pa.Table:
        [document] = resumed(row, drafts)
        return arrow.to_table([quarantine.give_up(document, self._crew(document).settings)])

    async def close(self) -> None:
        await super().close()
        await self._usual.close()
