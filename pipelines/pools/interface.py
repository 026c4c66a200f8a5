"""What a run needs of the place where it is translated: this process, or Ray."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from queue import Queue
from typing import Protocol

import pyarrow as pa

from docmt.actors.postedit.desk import Handle
from docmt.actors.relevance.card import ScorerCard
from docmt.actors.translator.models.card import ModelCard
from docmt.pipelines.evaluation.measuring import Job
from docmt.pipelines.evaluation.panel import Panel
from docmt.pipelines.pools.mailbox import Mail, Mailbox
from docmt.pipelines.pools.replicas.base import Replica
from docmt.pipelines.pools.replicas.step import Step
from docmt.pipelines.pools.replicas.translator import TranslatorReplica
from docmt.pipelines.reading.backlog import Work
from docmt.schemas.settings.translation import Settings


@dataclass(frozen=True)
class Stages:
    """The pools that documents pass through, in this order. At least one is there."""

    scorer: ScorerCard | None = None
    translator: ModelCard | None = None
    metrics: Panel | None = None
    variants: Mapping[str, Settings] = field(default_factory=dict)
    """The translator's settings for the documents of some paths, in place of the flow's own."""
    edits_only: bool = False
    """The documents are only post-edited, and by the translator's engine only if there is one."""
    step: Step | None = None
    """In place of all the others."""
    has_markup: bool = False
    """The editors' aligner may have to put it back."""

    def need_editors(self, settings: Settings) -> bool:
        card = self.translator
        by_sentence = card is not None and not card.chat
        wanted = (
            s.fix or (s.glossary and by_sentence) for s in (settings, *self.variants.values())
        )
        return (card is not None or self.edits_only) and (self.has_markup or any(wanted))

    def main_replica(
        self, mailbox: Mailbox, settings: Settings, editors: Sequence[Handle]
    ) -> Replica:
        return TranslatorReplica(mailbox, self.translator, settings, self.variants, editors)


@dataclass(frozen=True)
class Flow:
    """A backlog on its way through a pool."""

    blocks: Queue[pa.Table | Exception | None]
    """Finished blocks; then None, or the error that ended the flow."""
    collect: Callable[[list[str]], Mail]
    """The mailbox's `collect`."""
    hurry: Callable[[], None] = lambda: None
    """Has all finished segments posted now, where that can be done."""


def block_plan(work: Work, replicas: int, settings: Settings) -> tuple[int, int]:
    """The characters in a block, and how many blocks a replica works on at once.

    Small blocks spread a small corpus evenly, and large ones spare the driver. A replica needs
    enough of them to fill its engine even if each document has just one turn at a time.
    """
    size = min(max(work.characters // (64 * replicas), 2000), 32_000)
    documents = max(256, settings.concurrency or 0)
    return size, max(48, documents // max(1, size // (2 * work.longest + 1)))


class Pool(Protocol):
    def has_gpu(self) -> bool: ...

    def start(
        self, backlog: Path, work: Work, stages: Stages, settings: Settings
    ) -> AbstractContextManager[Flow]: ...

    def measure(self, jobs: Sequence[Job]) -> Iterator[dict[bytes, bytes]]:
        """A `Runner`."""
