"""Scores a sweep's finished cells: against their baselines, and against the last sweep."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from docmt.actors.metrics.sample import Sample, in_same_units
from docmt.pipelines.evaluation.evaluate import compare
from docmt.pipelines.evaluation.measuring import Runner, Statistics
from docmt.pipelines.evaluation.panel import Panel
from docmt.pipelines.evaluation.report.page import Page
from docmt.pipelines.sweep.cells import Task
from docmt.pipelines.sweep.folder import SweepFolder
from docmt.pipelines.sweep.regression import Rematch, mark_drops
from docmt.schemas.document import Status
from docmt.schemas.scores import Result, Score
from docmt.schemas.settings.evaluation import ALL_SLICES, ComparisonSettings

log = logging.getLogger(__name__)


class Scoring:
    def __init__(self, tasks: Sequence[Task], folder: SweepFolder, panel: Panel) -> None:
        self._tasks, self._folder, self._panel = tasks, folder, panel
        self._history = folder.results()
        self._statistics = Statistics(keep_in=folder.statistics)
        self._files = {task: folder.cell(task) for task in tasks if not task.error}
        self._now = {task: folder.samples(file) for task, file in self._files.items()}
        self._before = dict(self._last_versions())

    def _last_versions(self) -> Iterator[tuple[Task, tuple[str, list[Sample]]]]:
        """That of an earlier sweep, or the one that a change has replaced in this."""
        history = defaultdict(list)
        for result in self._history:
            history[result.test_set, result.system, result.texts].append(result)
        not_earlier = {None, *self._files.values()}
        for task in self._now:
            own = history[task.cell.test_set, task.cell.name, task.texts]
            others = [r for r in own if r.file not in not_earlier]
            if others and (file := others[-1].file):
                if (self._folder.location / file).exists():
                    yield task, (others[-1].sweep, self._folder.samples(file))
                else:
                    log.warning("%s is gone, so %s is not compared with it.", file, task)

    def results(self, run: Runner) -> list[Result]:
        """Also writes them, and a report for each test set."""
        alike: dict[tuple[str, str], list[Task]] = defaultdict(list)
        for task in self._now:
            alike[task.cell.test_set, task.texts].append(task)
        documents: list[Sequence[Sample]] = []
        for tasks in alike.values():
            systems = [self._now[task] for task in tasks]
            systems += [self._before[task][1] for task in tasks if task in self._before]
            for number, versions in enumerate(zip(*systems, strict=True)):
                documents.append(in_same_units(versions))
                for samples, sample in zip(systems, documents[-1], strict=True):
                    samples[number] = sample
        self._statistics.measure(self._panel, documents, run)

        scored = {task: own for tasks in alike.values() for task, own in self._compared(tasks)}
        rows = [(t, self._result(t, score)) for t in self._tasks for score in scored.get(t, [None])]
        rematches = [self._rematch(t, r) for t, r in rows if t in self._before and r.metric]
        mark_drops(rematches, self._statistics)
        results = [result for _, result in rows]
        self._folder.write_results([*self._superseded(results), *results])
        for name in dict.fromkeys(name for name, _ in alike):
            self._report(name, max((own for key, own in alike.items() if key[0] == name), key=len))
        return results

    def _compared(self, tasks: list[Task]) -> Iterator[tuple[Task, Sequence[Score | None]]]:
        """A cell is tested against the first of its model; that one, against the first of all."""
        firsts = {task.deciding["model"]: task for task in reversed(tasks)}
        against = defaultdict(list)
        for task in tasks:
            first = firsts[task.deciding["model"]]
            against[tasks[0] if first is task else first].append(task)
        for baseline, own in against.items():
            systems = {task.cell.name: self._now[task] for task in (baseline, *own)}
            scores = compare(systems, self._panel, self._statistics, ComparisonSettings())
            for task in own:
                yield task, [s for s in scores if s.system == task.cell.name] or [None]

    def _result(self, task: Task, score: Score | None) -> Result:
        samples = self._now.get(task, [])
        return Result(
            **score.model_dump() if score else {"system": task.cell.name},
            sweep=self._folder.name,
            test_set=task.cell.test_set,
            texts=task.texts,
            file=self._files.get(task),
            error=task.error,
            failed_segments=sum(sample.statuses.count(Status.FAILED) for sample in samples),
            model=task.card.name if task.card else task.cell.settings.model,
            revision=task.card.revision if task.card else None,
            settings=task.deciding,
            docmt_version=version("docmt"),
            previous_sweep=self._before[task][0] if task in self._before else None,
        )

    def _rematch(self, task: Task, result: Result) -> Rematch:
        [pair] = (pair for pair in task.pairs if pair == (result.source_lang, result.target_lang))
        [metric] = (metric for metric in self._panel[pair] if metric.name == result.metric)
        sides = self._before[task][1], self._now[task]
        return Rematch(result, metric, *([s for s in side if s.pair == pair] for side in sides))

    def _superseded(self, results: list[Result]) -> Iterator[Result]:
        """This sweep's rows for cells and metrics that have since changed or left the grid."""
        current = {(r.test_set, r.system, r.file, r.signature, r.metric) for r in results}
        for r in self._history:
            stays = (r.test_set, r.system, r.file, r.signature, r.metric) not in current
            if r.sweep == self._folder.name and r.file and stays:
                yield r

    def _report(self, test_set: str, tasks: list[Task]) -> None:
        systems = {task.cell.name: self._now[task] for task in tasks}
        settings = ComparisonSettings(by=ALL_SLICES, samples=1000)
        scores = compare(systems, self._panel, self._statistics, settings)
        made_by = {task.cell.name: task.deciding for task in tasks}
        Page(f"{test_set}, {self._folder.name}", systems, scores, made_by).write(
            self._folder.report(test_set)
        )
