"""How often the significance test finds a difference where there is none."""

import numpy as np

from docmt.actors.metrics.bleu import Bleu
from docmt.actors.metrics.comparison import Comparison
from docmt.actors.metrics.models import Models
from docmt.actors.metrics.sample import Sample
from docmt.schemas.document import Document
from docmt.schemas.settings.evaluation import ComparisonSettings, MetricSettings


def rejection_rate(first, second, documents, trials, samples=500):
    """Each trial draws so many of two systems' documents, and swaps each one's versions or not."""
    both = [[Sample.of(Document.model_validate(row)) for row in rows] for rows in (first, second)]
    metric = Bleu("bleu", both[0][0].pair, MetricSettings())
    rows = [metric.statistics(own, Models()) for own in both]
    chance, rejected = np.random.default_rng(0), 0
    for seed in range(trials):
        drawn = chance.choice(len(first), documents, replace=False)
        sides = chance.integers(2, size=documents)
        picks = {"a": list(zip(sides, drawn, strict=True))}
        picks["b"] = [(1 - side, number) for side, number in picks["a"]]
        systems = {name: [both[s][n] for s, n in own] for name, own in picks.items()}
        statistics = {name: np.vstack([rows[s][n] for s, n in own]) for name, own in picks.items()}
        comparison = Comparison(systems, ComparisonSettings(samples=samples, seed=seed))
        rejected += list(comparison.scores(metric, statistics))[1].significant
    return rejected / trials
