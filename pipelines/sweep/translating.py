"""Translates the open cells. All those of one model flow through one pool, one after another."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from docmt.pipelines.context.condensing import Condensing
from docmt.pipelines.pools.following import receive_all
from docmt.pipelines.pools.interface import Pool, Stages
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.pools.placement import on_best_device, uses_gpu
from docmt.pipelines.pools.steps import retrieve_into
from docmt.pipelines.postediting import needs
from docmt.pipelines.progress import Progress
from docmt.pipelines.reading import layout
from docmt.pipelines.reading.backlog import temporary_backlog
from docmt.pipelines.reading.corpus import Entry
from docmt.pipelines.sweep.cells import Task, digest, read_documents, values
from docmt.pipelines.translation.planning import checked_planner
from docmt.schemas.document import Document, Segment
from docmt.schemas.errors import DocmtError
from docmt.schemas.settings.translation import ResourceSettings

log = logging.getLogger(__name__)

Contexts = list[list[list[int] | None]]
"""For each document, each segment's `context`."""
Save = Callable[[Task, list[Document]], None]

_FOR_ENGINE = {*ResourceSettings.model_fields, "engine_args"} - {"scorer_device", "editors"}


def check_cells(tasks: Sequence[Task]) -> None:
    """Fails those whose model cannot follow their settings. Each tokenizer is loaded once."""
    for sharing in _grouped(tasks, _engine):
        vocabulary = None
        for task in sharing:
            assert task.card
            with _failing([task]):
                planner = checked_planner(task.card, task.cell.settings, task.pairs, vocabulary)
                vocabulary = planner.vocabulary


def translate_cells(tasks: Sequence[Task], pool: Pool, save: Save) -> None:
    """Each cell is saved the moment that it is whole, or else is given an error."""
    contexts: dict[Task, Contexts] = {}
    for sharing in _grouped((task for task in tasks if task.scorer), _retrieval):
        with _failing(sharing):
            contexts |= _retrieve(sharing, pool)
    notes: dict[Task, Condensing] = {}
    for sharing in _grouped((t for t in tasks if t.condenser), lambda task: repr(task.condenser)):
        with _failing(sharing):
            notes |= dict.fromkeys(sharing, _condense(sharing, pool))
    for sharing in _grouped(tasks, _engine):
        with _failing(sharing):
            _translate(sharing, contexts, notes, pool, save)


def _engine(task: Task) -> object:
    settings = task.cell.settings
    return [
        repr(task.card),
        values(settings, _FOR_ENGINE),
        settings.template.prefix,
    ]


def _retrieval(task: Task) -> object:
    """Other K find the scores in the cache, and do not load the scorer's model again."""
    assert task.scorer
    names = {"k", "threshold", "shortlist", "scorer_dtype", "scorer_device"}
    return [task.scorer.name, task.scorer.pinned, values(task.cell.settings, names)]


def _grouped(tasks: Iterable[Task], by: Callable[[Task], object]) -> list[list[Task]]:
    groups = defaultdict(list)
    for task in tasks:
        if not task.error:
            groups[digest(by(task))].append(task)
    return list(groups.values())


@contextmanager
def _failing(unfinished: list[Task]) -> Iterator[None]:
    try:
        yield
    except DocmtError as error:
        for task in unfinished:
            task.fail(error)


def _retrieve(tasks: list[Task], pool: Pool) -> dict[Task, Contexts]:
    """Once for each test set, however many models are to translate it."""
    scorer, settings = tasks[0].scorer, tasks[0].cell.settings
    assert scorer
    found: dict[str, Contexts] = defaultdict(list)
    with temporary_backlog(to_do=lambda segment: segment.context is None) as backlog:
        for data, task in {task.data: task for task in tasks}.items():
            backlog.fill(Entry(document, data, "jsonl") for document in read_documents(task.cell))
        log.info("Retrieving context with %s, K = %d.", scorer, settings.k)
        scorer = on_best_device(scorer, settings, pool.has_gpu)
        where = pool if scorer.has_model else LocalPool()  # BM25 is done before an actor starts
        retrieve_into(backlog, scorer, settings, where)
        for document in backlog:
            found[document.origin.path].append([segment.context for segment in document.segments])
    return {task: found[task.data] for task in tasks}


def _condense(tasks: list[Task], pool: Pool) -> Condensing:
    assert tasks[0].condenser
    condensing = Condensing(tasks[0].condenser, uses_gpu(tasks[0].cell.settings, pool.has_gpu))
    condensing.learn((each for task in tasks for each in read_documents(task.cell)), pool)
    return condensing


def _translate(
    unfinished: list[Task],
    contexts: dict[Task, Contexts],
    notes: dict[Task, Condensing],
    pool: Pool,
    save: Save,
) -> None:
    """A cell leaves `unfinished` when it is saved."""
    tasks = {task.key: task for task in unfinished}
    card, settings = unfinished[0].card, unfinished[0].cell.settings
    assert card
    sizes: dict[str, int] = {}
    arrived: dict[str, dict[int, Document]] = defaultdict(dict)

    def take(documents: Iterable[Document]) -> None:
        for document in documents:
            key = document.origin.path
            arrived[key][document.origin.position] = document
            if len(arrived[key]) == sizes[key]:
                save(tasks[key], [each for _, each in sorted(arrived.pop(key).items())])
                unfinished.remove(tasks[key])
                log.info("Finished the cell %s.", tasks[key])

    def to_do(segment: Segment) -> bool:
        return any(needs.is_to_do(own, segment) for own in kinds.values())

    kinds = {task.cell.settings.post_edits: task.cell.settings for task in unfinished}
    with temporary_backlog(to_do) as backlog:
        for key, task in tasks.items():
            documents = read_documents(task.cell)
            for document, own in zip(documents, contexts.get(task, ()), strict=False):
                for segment, context in zip(document.segments, own, strict=True):
                    segment.context = context
            if task in notes:
                documents = list(map(notes[task].apply, documents))
            backlog.fill(Entry(document, key, "jsonl") for document in documents)
            sizes[key] = len(documents)
        work = backlog.seal()
        take(map(layout.finish, backlog.complete()))
        if not work.documents:
            return
        log.info("Translating with %s on %s. Cells: %d.", card.name, card.engine, len(unfinished))
        stages = Stages(translator=card, variants={k: t.cell.settings for k, t in tasks.items()})
        with (
            pool.start(backlog.path, work, stages, settings) as flow,
            closing(Progress(work.segments)) as progress,
        ):
            for mail in receive_all(flow, take):
                progress.follow(mail.usage)
