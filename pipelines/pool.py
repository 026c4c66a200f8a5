"""What a run needs of the place where it is translated: this process, or Ray."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from queue import Queue
from typing import Protocol

import pyarrow as pa

from docmt.actors.translator.models.card import ModelCard
from docmt.pipelines.backlog import Work
from docmt.pipelines.mailbox import Mail
from docmt.schemas.settings import Settings


@dataclass(frozen=True)
class Flow:
    """A backlog on its way through a pool."""

    blocks: Queue[pa.Table | Exception | None]
    """Finished blocks; then None, or the error that ended the flow."""
    collect: Callable[[list[str]], Mail]
    """The mailbox's `collect`."""
    hurry: Callable[[], None] = lambda: None
    """Has all finished segments posted now, where that can be done."""


class Pool(Protocol):
    def has_gpu(self) -> bool: ...

    def translate(
        self, backlog: Path, work: Work, card: ModelCard, settings: Settings
    ) -> AbstractContextManager[Flow]: ...
