"""Carries a backlog through one step."""

from collections.abc import Callable
from contextlib import closing

from docmt.pipelines.backlog import Backlog
from docmt.pipelines.following import receive_all
from docmt.pipelines.pool import Pool, Stages
from docmt.pipelines.progress import Progress
from docmt.pipelines.replicas.step import Step
from docmt.schemas.document import Document
from docmt.schemas.settings import Settings


def carry(backlog: Backlog, step: Step, pool: Pool, take: Callable[[list[Document]], None]) -> None:
    """Hands on the documents as they are finished, in no order."""
    if not (work := backlog.seal()).documents:
        return
    done = 0

    def count(documents: list[Document]) -> None:
        nonlocal done
        done += sum(len(document.segments) for document in documents)
        take(documents)

    with (
        pool.start(backlog.path, work, Stages(step=step), Settings()) as flow,
        closing(Progress(work.segments)) as progress,
    ):
        for _ in receive_all(flow, count):
            progress.show(done)


def revise(backlog: Backlog, step: Step, pool: Pool) -> None:
    with backlog.revising() as replace:
        carry(backlog, step, pool, replace)
