"""What a metric is: statistics for each segment that add up, and a score for any sum of them.

Slices, intervals and tests all work on those sums, so no text is read twice.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from docmt.actors.metrics.models import Models
from docmt.actors.metrics.sample import Sample, Unit
from docmt.schemas.errors import InputError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import MetricSettings

Floats = NDArray[np.float64]
Documents = Sequence[Sequence[Unit]]


class Inapplicable(InputError):
    """The metric cannot score this test set, though it might another."""


class Metric(ABC):
    """For one pair of languages. It holds no model, so it can be sent to any replica."""

    width: ClassVar[int]
    """The number of statistics for a segment."""
    needs_references: ClassVar[bool] = True
    needs_sources: ClassVar[bool] = False
    has_model: ClassVar[bool] = False
    lower_is_better: ClassVar[bool] = False
    slowness: ClassVar[int] = 1
    """Roughly how many times as long as BLEU it takes, if it has no model."""
    longest: ClassVar[int | None] = None
    """The characters of the longest segment that it takes."""

    signature: str
    """All that the score depends on, besides the texts."""

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        """Raises `InputError` if something that it needs is missing."""
        self.name, self.pair = name, pair

    @abstractmethod
    def measure(self, documents: Documents, models: Models) -> Floats:
        """A row for each unit of each document."""

    @abstractmethod
    def score(self, totals: Floats) -> Floats:
        """Out of 100, for sums of rows along the last axis. NaN where there is nothing to score."""

    def details(self, documents: Floats) -> dict[str, Any]:
        """The figures behind a score, from the totals of each document."""
        return {}

    def takes(self, sample: Sample) -> bool:
        texts = (text or "" for unit in sample.units() for text in unit[2:])
        return self.longest is None or all(len(text) <= self.longest for text in texts)

    def statistics(self, samples: Sequence[Sample], models: Models) -> list[Floats]:
        """For each sample, a row a segment. Segments that share a translation share its row."""
        documents = [
            [unit for unit in sample.units() if unit.reference is not None]
            if self.needs_references
            else list(sample.units())
            for sample in samples
        ]
        filled = [units for units in documents if units]
        rows: Iterator[Floats] = iter(self.measure(filled, models) if filled else ())
        tables = [np.zeros((len(sample), self.width)) for sample in samples]
        for table, units in zip(tables, documents, strict=True):
            for unit, row in zip(units, rows, strict=False):
                table[unit.first : unit.first + unit.size] = row / unit.size
        return tables


def flat(documents: Documents) -> list[Unit]:
    return [unit for units in documents for unit in units]


def ratio(part: Floats, whole: Floats, otherwise: float = np.nan) -> Floats:
    shares: Floats = np.divide(
        part, whole, out=np.full(part.shape, otherwise, float), where=whole > 0
    )
    return shares
