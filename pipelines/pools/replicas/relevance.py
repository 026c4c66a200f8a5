"""One member of the relevance pool."""

import pyarrow as pa

from docmt.actors.relevance.card import ScorerCard
from docmt.actors.relevance.retriever import Retriever
from docmt.pipelines.pools import quarantine
from docmt.pipelines.pools.mailbox import Mailbox
from docmt.pipelines.pools.replicas.base import Drafts, Replica
from docmt.schemas import arrow
from docmt.schemas.settings.translation import Settings


class RelevanceReplica(Replica):
    stage = "the scorer"

    def __init__(self, mailbox: Mailbox, card: ScorerCard, settings: Settings, last: bool) -> None:
        """The `last` pool of a flow is the one that the reader keeps pace with."""
        super().__init__(mailbox)
        self._retriever = Retriever(card, settings, store=mailbox)
        self._settings, self.paces = settings, last

    async def work(self, table: pa.Table, drafts: Drafts) -> pa.Table:
        documents = arrow.from_table(table)
        await self._retriever.retrieve(documents)
        return arrow.to_table(documents)

    def give_up(self, row: pa.Table, drafts: Drafts) -> pa.Table:
        return arrow.to_table(quarantine.give_up(d, self._settings) for d in arrow.from_table(row))

    async def post(self, everything: bool = False) -> None:
        await self.mailbox.post_retrieved(self.name, int(self._retriever.retrieved))

    async def close(self) -> None:
        await super().close()
        self._retriever.close()
