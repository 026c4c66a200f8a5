"""`docmt sweep`: settles the cells, translates those that are open, and scores them all."""

import logging
from os import PathLike
from pathlib import Path

from pydantic import BaseModel

from docmt.pipelines.evaluation.panel import choose_panel, default_metrics
from docmt.pipelines.formats import FORMATS
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.storage import Location
from docmt.pipelines.sweep.cells import Task, settle
from docmt.pipelines.sweep.folder import SweepFolder
from docmt.pipelines.sweep.grid import load_grid
from docmt.pipelines.sweep.scoring import Scoring
from docmt.pipelines.sweep.translating import check_cells, translate_cells
from docmt.pipelines.writing.export import write
from docmt.schemas.document import Document
from docmt.schemas.scores import Result

log = logging.getLogger(__name__)


class CellState(BaseModel):
    test_set: str
    name: str
    skipped: bool
    """It was finished before this command."""
    error: str | None


class Swept(BaseModel):
    sweep: str
    folder: str
    """Where its cells and reports are."""
    cells: list[CellState]
    results: list[Result]


def sweep(
    grid: str | PathLike[str],
    place: Location,
    pool: Pool,
    data: str | PathLike[str] | None,
    fresh: bool,
    dry_run: bool,
) -> Swept:
    cells, settings = load_grid(Path(grid), Path(data or Path(grid).parent))
    folder = SweepFolder(place, fresh)
    tasks = settle(cells, pool.has_gpu)
    pairs = sorted({pair for task in tasks for pair in task.pairs})
    referenced = {pair for task in tasks for pair in task.referenced}
    names = settings.metrics or default_metrics(referenced)
    panel = choose_panel(names, settings, pairs, referenced, needed=names)

    for name in dict.fromkeys(t.cell.test_set for t in tasks if referenced and not t.referenced):
        log.warning("The test set %s has no references, so metrics that need them skip it.", name)

    def file(task: Task) -> Location:
        return place / folder.cell(task)

    def save(task: Task, documents: list[Document]) -> None:
        write(documents, FORMATS["jsonl"], file(task))

    skipped = {task for task in tasks if not task.error and file(task).exists()}
    open_ = [task for task in tasks if task not in skipped]
    check_cells(open_)
    results = []
    if not dry_run:
        log.info("Sweep %s. Cells done: %d of %d.", folder.name, len(skipped), len(tasks))
        with folder.begun():
            once = {task.key: task for task in open_ if not task.error}  # two names, one cell
            try:
                translate_cells(list(once.values()), pool, save)
                for task in open_:
                    task.error = task.error or once[task.key].error
                results = Scoring(tasks, folder, panel).results(pool.measure)
            except BaseException as stop:
                stop.add_note("Finished cells are saved; the same command goes on from there.")
                raise
    states = [
        CellState(test_set=t.cell.test_set, name=t.cell.name, skipped=t in skipped, error=t.error)
        for t in tasks
    ]
    where = str(place / "sweeps" / folder.name)
    return Swept(sweep=folder.name, folder=where, cells=states, results=results)
