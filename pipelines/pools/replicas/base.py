"""What all replicas do: work on many blocks at once, and keep the mailbox informed."""

import asyncio
import secrets
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import cast

import pyarrow as pa

from docmt.pipelines.pools.mailbox import Mailbox, Past
from docmt.pipelines.pools.quarantine import GUILTY, SUSPECT, Quarantine
from docmt.schemas.errors import DocmtError
from docmt.schemas.run import Draft

Drafts = Mapping[str, Sequence[Draft]]
"""What a replica that died had done of some documents, by their keys."""

_POST_EVERY = 1  # seconds


class Replica(ABC):
    stage: str
    paces = True
    """The reader keeps pace with its pool."""

    def __init__(self, mailbox: Mailbox) -> None:
        self.mailbox = mailbox
        self.name = secrets.token_hex(8)
        self._poster: asyncio.Task[None] | None = None
        self._quarantine = Quarantine()

    async def __call__(self, table: pa.Table) -> pa.Table:
        self._poster = self._poster or asyncio.create_task(self._keep_posting())
        try:
            pasts = await self.mailbox.take_up(self.stage, table["key"].to_pylist(), self.paces)
            if all(past.crashes < SUSPECT for past in pasts.values()):
                return await self._try(table, pasts)
            async with asyncio.TaskGroup() as tasks:
                rows = (table.slice(row, 1) for row in range(len(table)))
                tried = [tasks.create_task(self._try(row, pasts)) for row in rows]
            return pa.concat_tables(task.result() for task in tried)
        except* DocmtError as errors:
            error = cast(DocmtError, errors.exceptions[0])
            await self.post(everything=True)
            await self.mailbox.post_error(error)
            raise error from None

    async def _try(self, table: pa.Table, pasts: Mapping[str, Past]) -> pa.Table:
        again = [key for key in table["key"].to_pylist() if key in pasts] if pasts else []
        crashes = max((pasts[key].crashes for key in again), default=0)
        drafts = {key: pasts[key].drafts for key in again}
        if crashes >= GUILTY:
            return self.give_up(table, drafts)
        async with self._quarantine.admit(crashes):
            if not again:
                return await self.work(table, drafts)
            await self.mailbox.begin_again(self.stage, again)
            finished = await self.work(table, drafts)
            await self.mailbox.acquit(self.stage, again)
            return finished

    async def _keep_posting(self) -> None:
        while True:
            await asyncio.sleep(_POST_EVERY)
            await self.post()

    @abstractmethod
    async def work(self, table: pa.Table, drafts: Drafts) -> pa.Table: ...

    def give_up(self, row: pa.Table, drafts: Drafts) -> pa.Table:
        """What comes out for a document that crashes the process."""
        raise DocmtError(f"{self.stage} keeps crashing on the document {row['key'][0]}")

    @abstractmethod
    async def post(self, everything: bool = False) -> None:
        """Report progress; with `everything`, also the work that might have waited."""

    async def close(self) -> None:
        if self._poster:
            self._poster.cancel()
