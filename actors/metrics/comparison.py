"""From segments' statistics to scores, intervals and p-values, for a test set and its slices."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docmt.actors.metrics import significance
from docmt.actors.metrics.interface import Floats, Metric
from docmt.actors.metrics.sample import UNKNOWN, Sample
from docmt.actors.metrics.slices import SLICES, Group
from docmt.schemas.scores import Score
from docmt.schemas.settings.evaluation import ComparisonSettings

FEWEST_DOCUMENTS = 10
_BOOTSTRAPS, _PERMUTATIONS = 1000, 10_000

Mask = NDArray[np.bool_]


class Comparison:
    """Several systems' translations of the same documents, in one pair and in the same units."""

    def __init__(
        self,
        systems: Mapping[str, Sequence[Sample]],
        settings: ComparisonSettings,
        fewest_documents: int = FEWEST_DOCUMENTS,
    ) -> None:
        self._systems, self._settings, self._fewest = systems, settings, fewest_documents
        self._baseline = settings.baseline or next(iter(systems))
        lengths = [len(sample) for sample in systems[self._baseline]]
        self._document = np.repeat(np.arange(len(lengths)), lengths)
        self._referenced = np.array(
            [text is not None for sample in systems[self._baseline] for text in sample.references]
        )
        opens = np.ones(len(self._document), bool)
        for start, sample in zip(np.cumsum([0, *lengths]), systems[self._baseline], strict=False):
            for first, size in sample.covers.items():
                opens[start + first + 1 : start + first + size] = False
        self._unit = opens.cumsum()
        self._slices = [each for way in settings.by for each in self._sliced(way)]

    def _sliced(self, way: str) -> Iterator[tuple[dict[str, str], list[str], Mask]]:
        """A slice, the systems for which it has the same segments, and those segments."""
        sharing: dict[tuple[Group | None, ...], list[str]] = defaultdict(list)
        for name, samples in self._systems.items():
            sharing[tuple(group for sample in samples for group in SLICES[way](sample))] += [name]
        for groups, names in sharing.items():
            numbers = {group: n for n, group in enumerate(sorted(filter(None, set(groups))))}
            numbered = np.array([numbers[group] if group else -1 for group in groups])
            for (_, title), number in numbers.items():
                yield {"slice": way, "group": title}, names, numbered == number

    def scores(self, metric: Metric, statistics: Mapping[str, Floats]) -> Iterator[Score]:
        """`statistics` has each system's rows, one for every segment."""
        scored = self._referenced | (not metric.needs_references)
        yield from self._compare(metric, statistics, list(self._systems), scored, {})
        for labels, names, chosen in self._slices:
            if (chosen & scored).any():
                yield from self._compare(metric, statistics, names, chosen & scored, labels)

    def _compare(
        self,
        metric: Metric,
        statistics: Mapping[str, Floats],
        names: list[str],
        chosen: Mask,
        labels: dict[str, str],
    ) -> Iterator[Score]:
        settings = self._settings
        rows = {name: statistics[name][chosen] for name in (self._baseline, *names)}
        documents = {name: _summed(own, self._document[chosen]) for name, own in rows.items()}
        telling = np.any([own.any(1) for own in documents.values()], 0)
        by_document = settings.test == "permutation" and telling.sum() >= self._fewest
        units = {
            name: documents[name][telling] if by_document else _summed(own, self._unit[chosen])
            for name, own in rows.items()
        }
        bootstraps = (settings.test == "bootstrap" and settings.samples) or _BOOTSTRAPS
        drawn = significance.bootstrap(metric.score, [*units.values()], bootstraps, settings.seed)
        resampled = dict(zip(units, drawn, strict=True))
        values = {name: float(metric.score(own.sum(0))) for name, own in rows.items()}
        source, target = (None if side == UNKNOWN else side for side in metric.pair)
        for name in names:
            found: dict[str, Any] = {}
            if bounds := significance.interval(resampled[name], len(units[name])):
                found["low"], found["high"] = bounds
            delta = values[name] - values[self._baseline]
            if name != self._baseline and not math.isnan(delta):
                p_value = self._p_value(metric, name, units, resampled, delta)
                found |= {"baseline": self._baseline, "delta": delta, "test": settings.test}
                found |= {"p_value": p_value, "significant": p_value < significance.LEVEL}
            yield Score(
                system=name,
                metric=metric.name,
                score=None if math.isnan(values[name]) else values[name],
                signature=metric.signature,
                lower_is_better=metric.lower_is_better,
                source_lang=source,
                target_lang=target,
                documents=len(telling),
                segments=len(rows[name]),
                resampled="documents" if by_document else "segments",
                details=metric.details(documents[name]),
                **found | labels,
            )

    def _p_value(
        self,
        metric: Metric,
        name: str,
        units: dict[str, Floats],
        resampled: dict[str, Floats],
        delta: float,
    ) -> float:
        if self._settings.test == "bootstrap":
            return significance.bootstrap_test(resampled[self._baseline], resampled[name], delta)
        samples, seed = self._settings.samples or _PERMUTATIONS, self._settings.seed
        return significance.permutation_test(
            metric.score, units[self._baseline], units[name], samples, seed
        )


def _summed(rows: Floats, owners: NDArray[Any]) -> Floats:
    """The total of each run of rows that have one owner."""
    totals: Floats = np.add.reduceat(rows, np.flatnonzero(np.diff(owners, prepend=-1)))
    return totals
