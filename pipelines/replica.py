"""One member of the translator pool: Arrow blocks in, Arrow blocks out. It is the same on Ray."""

import asyncio
import secrets
import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

import pyarrow as pa

from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.translator import Translator
from docmt.pipelines import layout
from docmt.pipelines.backlog import Work
from docmt.pipelines.mailbox import Mailbox
from docmt.pipelines.resume import apply_drafts
from docmt.schemas import arrow
from docmt.schemas.document import Document, Outcome
from docmt.schemas.errors import DocmtError
from docmt.schemas.run import Draft
from docmt.schemas.settings import Settings

_POST_EVERY = 1  # seconds
_DRAFT_AFTER = 2  # seconds; a block that is done sooner is saved whole, and needs no drafts
_OUTCOME = set(Outcome.model_fields)


def block_plan(work: Work, replicas: int, settings: Settings) -> tuple[int, int]:
    """The characters in a block, and how many blocks a replica works on at once.

    Small blocks spread a small corpus evenly, and large ones spare the driver. A replica needs
    enough of them to fill its engine even if each document has just one turn at a time.
    """
    size = min(max(work.characters // (64 * replicas), 2000), 32_000)
    documents = max(256, settings.concurrency or 0)
    return size, max(48, documents // max(1, size // (2 * work.longest + 1)))


@dataclass(eq=False)
class _Block:
    began: float = field(default_factory=time.monotonic)
    unposted: list[tuple[Document, int]] = field(default_factory=list)


class Replica:
    def __init__(self, card: ModelCard, settings: Settings, mailbox: Mailbox) -> None:
        self._translator = Translator(card, settings)
        self._mailbox = mailbox
        self._name = secrets.token_hex(8)
        self._blocks: set[_Block] = set()
        self._poster: asyncio.Task[None] | None = None

    async def __call__(self, table: pa.Table) -> pa.Table:
        self._poster = self._poster or asyncio.create_task(self._keep_posting())
        documents = arrow.from_table(table)
        recalled = await self._mailbox.take_up(table["key"].to_pylist())
        self._blocks.add(block := _Block())
        try:
            async with asyncio.TaskGroup() as tasks:
                for document in documents:
                    apply_drafts(document, recalled.get(document.origin.key, ()))
                    on_segment = partial(self._note, block, document)
                    tasks.create_task(self._translator.translate(document, on_segment))
        except* DocmtError as errors:
            error = cast(DocmtError, errors.exceptions[0])
            await self.post(everything=True)
            await self._mailbox.post_error(error)
            raise error from None
        self._blocks.remove(block)
        if not self._blocks:
            await self.post()  # this may be the last block, and the totals must be whole
        return arrow.to_table(map(layout.finish, documents))

    def _note(self, block: _Block, document: Document, index: int) -> None:
        if document.segments[index].done:
            block.unposted.append((document, index))

    async def _keep_posting(self) -> None:
        while True:
            await asyncio.sleep(_POST_EVERY)
            await self.post()

    async def post(self, everything: bool = False) -> None:
        drafts = []
        for block in self._blocks:
            if everything or time.monotonic() - block.began > _DRAFT_AFTER:
                for document, index in block.unposted:
                    outcome = document.segments[index].model_dump_json(include=_OUTCOME)
                    drafts.append(
                        Draft(document.origin.key, document.origin.digest, index, outcome)
                    )
                block.unposted = []
        await self._mailbox.post(self._name, replace(self._translator.usage), drafts)

    async def close(self) -> None:
        if self._poster:
            self._poster.cancel()
        await self._translator.close()
