"""Carries a backlog through a pool that has a turn of its own: a step, or a scorer."""

from collections.abc import Callable
from contextlib import closing

from docmt.actors.relevance.card import ScorerCard
from docmt.pipelines.pools.following import receive_all
from docmt.pipelines.pools.interface import Pool, Stages
from docmt.pipelines.pools.replicas.step import Step
from docmt.pipelines.progress import Progress
from docmt.pipelines.reading.backlog import Backlog
from docmt.schemas.document import Document
from docmt.schemas.settings.translation import Settings

Take = Callable[[list[Document]], None]


def carry(backlog: Backlog, step: Step, pool: Pool, take: Take) -> None:
    """Hands on the documents as they are finished, in no order."""
    _carry(backlog, Stages(step=step), Settings(), pool, take)


def revise(backlog: Backlog, step: Step, pool: Pool) -> None:
    with backlog.revising() as replace:
        carry(backlog, step, pool, replace)


def retrieve_into(backlog: Backlog, scorer: ScorerCard, settings: Settings, pool: Pool) -> None:
    """Gives the documents that are still to do their context, in the backlog itself."""
    with backlog.revising() as replace:
        _carry(backlog, Stages(scorer=scorer), settings, pool, replace)


def _carry(backlog: Backlog, stages: Stages, settings: Settings, pool: Pool, take: Take) -> None:
    if not (work := backlog.seal()).documents:
        return
    done = 0

    def count(documents: list[Document]) -> None:
        nonlocal done
        done += sum(len(document.segments) for document in documents)
        take(documents)

    with (
        pool.start(backlog.path, work, stages, settings) as flow,
        closing(Progress(work.segments)) as progress,
    ):
        for mail in receive_all(flow, count):
            progress.show(mail.retrieved or done)
