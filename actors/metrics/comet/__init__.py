"""COMET (Rei et al.), d-COMET (Vernikos et al.) and SLIDE (Raunak et al.), by unbabel-comet."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from docmt.actors.metrics.comet import environment
from docmt.actors.metrics.comet.checkpoint import describe
from docmt.actors.metrics.interface import Documents, Floats, Metric, flat, ratio
from docmt.actors.metrics.models import Models
from docmt.actors.metrics.sample import Unit
from docmt.schemas.errors import InputError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import MetricSettings

_CONTEXT = 2  # earlier segments
_WINDOW, _STRIDE = 8, 6


class Comet(Metric):
    """A row has the sum of its scores, their number, and how many were of input cut to fit."""

    width = 3
    needs_sources = has_model = True
    setting = "comet_model"

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        version = environment.comet_version()
        self._checkpoint = describe(getattr(settings, self.setting))
        self.signature = f"model:{self._checkpoint.model}|comet:{version}"

    def measure(self, documents: Documents, models: Models) -> Floats:
        units = flat(documents)
        triples = [([u.source], [u.hypothesis], [u.reference or ""]) for u in units]
        return self._rows(triples, [unit.size for unit in units], models)

    def _rows(
        self,
        triples: Sequence[environment.Triple],
        weights: Sequence[int],
        models: Models,
        in_context: bool = False,
    ) -> Floats:
        scores, cut = models.comet(self._checkpoint.model).score(triples, in_context)
        rows: Floats = (np.array([scores, np.ones(len(scores)), cut]) * weights).T
        return rows

    def score(self, totals: Floats) -> Floats:
        return 100 * ratio(totals[..., 0], totals[..., 1])

    def details(self, documents: Floats) -> dict[str, Any]:
        _, scored, truncated = documents.sum(0)
        return {"scored": round(scored), "truncated": round(truncated)}


class DocumentComet(Comet):
    """Each text is encoded behind those before it. A hypothesis follows their references."""

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        if not self._checkpoint.takes_context:
            raise InputError(
                f"{settings.comet_model} has no document mode; dcomet needs a regression model "
                "with average pooling, such as Unbabel/wmt22-comet-da"
            )
        self.signature = f"context:{_CONTEXT}-references|{self.signature}"

    def measure(self, documents: Documents, models: Models) -> Floats:
        triples = []
        for units in documents:
            for index, unit in enumerate(units):
                shown = units[max(0, index - _CONTEXT) : index + 1]
                references = [each.reference or "" for each in shown]
                sources = [each.source for each in shown]
                triples.append((sources, [*references[:-1], unit.hypothesis], references))
        sizes = [unit.size for unit in flat(documents)]
        return self._rows(triples, sizes, models, in_context=True)


class Slide(Comet):
    """The mean over windows, each counted at its first segment. The last may be shorter."""

    needs_references = False
    setting = "slide_model"

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        if self._checkpoint.needs_references:
            raise InputError(
                f"{settings.slide_model} needs references; slide takes a model that does not, "
                "such as Unbabel/wmt22-cometkiwi-da"
            )
        self.signature = f"window:{_WINDOW}|stride:{_STRIDE}|partial:yes|{self.signature}"

    def measure(self, documents: Documents, models: Models) -> Floats:
        starts, triples, at = [], [], 0
        for units in documents:
            for start in range(0, max(1, len(units) - _WINDOW + _STRIDE), _STRIDE):
                starts.append(at + start)
                triples.append(_joined(units[start : start + _WINDOW]))
            at += len(units)
        rows = np.zeros((at, self.width))
        rows[starts] = self._rows(triples, [1] * len(starts), models)
        return rows


def _joined(window: Sequence[Unit]) -> environment.Triple:
    return [" ".join(u.source for u in window)], [" ".join(u.hypothesis for u in window)], []
