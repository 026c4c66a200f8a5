"""What all replicas do: work on many blocks at once, and keep the mailbox informed."""

import asyncio
import secrets
from abc import ABC, abstractmethod
from typing import cast

import pyarrow as pa

from docmt.pipelines.mailbox import Mailbox
from docmt.schemas.errors import DocmtError

_POST_EVERY = 1  # seconds


class Replica(ABC):
    def __init__(self, mailbox: Mailbox) -> None:
        self.mailbox = mailbox
        self.name = secrets.token_hex(8)
        self._poster: asyncio.Task[None] | None = None

    async def __call__(self, table: pa.Table) -> pa.Table:
        self._poster = self._poster or asyncio.create_task(self._keep_posting())
        try:
            return await self.work(table)
        except* DocmtError as errors:
            error = cast(DocmtError, errors.exceptions[0])
            await self.post(everything=True)
            await self.mailbox.post_error(error)
            raise error from None

    async def _keep_posting(self) -> None:
        while True:
            await asyncio.sleep(_POST_EVERY)
            await self.post()

    @abstractmethod
    async def work(self, table: pa.Table) -> pa.Table: ...

    @abstractmethod
    async def post(self, everything: bool = False) -> None:
        """Report progress; with `everything`, also the work that might have waited."""

    async def close(self) -> None:
        if self._poster:
            self._poster.cancel()
