"""`docmt evaluate`: from the systems' files to their scores."""

import logging
from collections.abc import Mapping
from os import PathLike
from pathlib import PurePath

from docmt.actors.metrics.comparison import Comparison
from docmt.pipelines.evaluation import reading
from docmt.pipelines.evaluation.measuring import Runner, Statistics
from docmt.pipelines.evaluation.naming import named
from docmt.pipelines.evaluation.panel import Panel, panel_for
from docmt.pipelines.evaluation.reading import Given, Samples
from docmt.pipelines.evaluation.systems import Systems, line_up
from docmt.schemas.errors import InputError
from docmt.schemas.scores import Score
from docmt.schemas.settings.evaluation import ALL_SLICES, ComparisonSettings, EvaluationSettings

log = logging.getLogger(__name__)


class Evaluation:
    """Constructing it reads everything, and finds every fault in the input."""

    def __init__(
        self,
        given: Given | Mapping[str, Given],
        settings: EvaluationSettings,
        in_full: bool = False,
    ) -> None:
        """`in_full` adds `omissions` and all slices, unless the settings name their own."""
        if not (paths := named(given, settings)):
            raise InputError("name a system to evaluate")
        self._asked_for = set(settings.by)
        by = settings.by or (ALL_SLICES if in_full else ())
        self.settings = settings.model_copy(
            update={"baseline": _baseline(paths, settings), "by": by}
        )
        outputs = {name: reading.read(each, name, settings) for name, each in paths.items()}
        self.runs = {n: o.run for n, o in outputs.items() if isinstance(o, Samples) and o.run}
        self.systems = line_up(outputs, settings)
        self.panel = panel_for(next(iter(self.systems.values())), settings, ["omissions"] * in_full)

    def scores(self, run: Runner) -> list[Score]:
        statistics = Statistics([folder.statistics for folder in self.runs.values()])
        statistics.measure(self.panel, list(zip(*self.systems.values(), strict=True)), run)
        scores = compare(self.systems, self.panel, statistics, self.settings)
        for way in self._asked_for - {score.slice for score in scores}:
            log.warning("--by %s gives no table: no segment has a %s.", way, way)
        return scores


def _baseline(systems: Mapping[str, Given], settings: EvaluationSettings) -> str:
    """It may be given by its name or by its path."""
    wanted = next(iter(systems)) if settings.baseline is None else settings.baseline
    paths = {PurePath(each): n for n, each in systems.items() if isinstance(each, str | PathLike)}
    if (name := wanted if wanted in systems else paths.get(PurePath(wanted))) is None:
        raise InputError(f"--baseline {wanted} is none of the systems: {', '.join(systems)}")
    return name


def compare(
    systems: Systems, panel: Panel, statistics: Statistics, settings: ComparisonSettings
) -> list[Score]:
    """Each pair of languages is a test set of its own."""
    scores: list[Score] = []
    for pair, metrics in panel.items():
        own = {name: [s for s in samples if s.pair == pair] for name, samples in systems.items()}
        referenced = any(sample.has_references for sample in next(iter(own.values())))
        if all(own.values()):
            comparison = Comparison(own, settings)
            for metric in (each for each in metrics if referenced or not each.needs_references):
                rows = {name: statistics.of(metric, samples) for name, samples in own.items()}
                scores += comparison.scores(metric, rows)
    return scores
