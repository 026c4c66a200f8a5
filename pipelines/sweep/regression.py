"""Tests each cell against its last version, and corrects for the number of tests."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from docmt.actors.metrics.comparison import FEWEST_DOCUMENTS, Comparison
from docmt.actors.metrics.interface import Metric
from docmt.actors.metrics.sample import Sample
from docmt.actors.metrics.significance import LEVEL, holm
from docmt.pipelines.evaluation.measuring import Statistics
from docmt.schemas.scores import Result
from docmt.schemas.settings.evaluation import ComparisonSettings


class Rematch(NamedTuple):
    result: Result
    metric: Metric
    before: list[Sample]
    now: list[Sample]


def mark_drops(rematches: Sequence[Rematch], statistics: Statistics) -> None:
    """Fills in each result's `previous_score`, `drop_p_value` and `dropped`."""
    changed = []
    for rematch in rematches:
        result, metric, before, now = rematch
        rows = {"before": statistics.of(metric, before), "now": statistics.of(metric, now)}
        previous = float(metric.score(rows["before"].sum(0)))
        result.previous_score = None if math.isnan(previous) else previous
        result.drop_p_value, result.dropped = 1, False
        if (rows["before"] != rows["now"]).any():  # the same output cannot drop, so it is no test
            changed.append((rematch, rows))
    # The test must be able to reach Holm's strictest level, which n documents cannot below 2**-n.
    strictest = LEVEL / max(1, len(changed))
    fewest = max(FEWEST_DOCUMENTS, math.ceil(-math.log2(strictest)) + 2)
    settings = ComparisonSettings(samples=min(max(10_000, round(10 / strictest)), 1_000_000))
    p_values = []
    for (_, metric, before, now), rows in changed:
        comparison = Comparison({"before": before, "now": now}, settings, fewest)
        _, score = comparison.scores(metric, rows)
        p_values.append(score.p_value / 2 if score.worse and score.p_value else 1)  # one-sided
    for (rematch, _), p_value in zip(changed, holm(p_values), strict=True):
        rematch.result.drop_p_value, rematch.result.dropped = p_value, p_value < LEVEL
