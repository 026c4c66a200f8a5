"""A replica that posts the segments of documents that are under way, so that none is lost."""

import time
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pyarrow as pa

from docmt.pipelines.pools.mailbox import Mailbox
from docmt.pipelines.pools.replicas.base import Drafts, Replica
from docmt.pipelines.writing.resume import apply_drafts
from docmt.schemas import arrow
from docmt.schemas.document import Document
from docmt.schemas.run import Draft
from docmt.schemas.usage import Usage

OnSegment = Callable[[Document, int], None]

_DRAFT_AFTER = 2  # seconds; a block that is done sooner is saved whole, and needs no drafts


@dataclass(eq=False)
class _Block:
    began: float = field(default_factory=time.monotonic)
    unposted: list[tuple[Document, int]] = field(default_factory=list)

    def note(self, document: Document, index: int) -> None:
        if document.segments[index].done:
            self.unposted.append((document, index))


class DraftingReplica(Replica):
    stage = "the translator"
    usage: Usage

    def __init__(self, mailbox: Mailbox) -> None:
        super().__init__(mailbox)
        self._blocks: set[_Block] = set()

    @abstractmethod
    async def finish(self, documents: list[Document], on_segment: OnSegment) -> list[Document]: ...

    async def work(self, table: pa.Table, drafts: Drafts) -> pa.Table:
        self._blocks.add(block := _Block())
        finished = await self.finish(resumed(table, drafts), block.note)
        self._blocks.remove(block)
        if not self._blocks:
            await self.post()  # this may be the last block, and the totals must be whole
        return arrow.to_table(finished)

    async def post(self, everything: bool = False) -> None:
        drafts = []
        for block in self._blocks:
            if everything or time.monotonic() - block.began > _DRAFT_AFTER:
                for document, index in block.unposted:
                    key, digest = document.origin.key, document.origin.digest
                    drafts.append(Draft(key, digest, index, document.segments[index].outcome()))
                block.unposted = []
        await self.mailbox.post(self.name, self.stage, replace(self.usage), drafts)


def resumed(table: pa.Table, drafts: Drafts) -> list[Document]:
    documents = arrow.from_table(table)
    for document in documents:
        apply_drafts(document, drafts.get(document.origin.key, ()))
    return documents
