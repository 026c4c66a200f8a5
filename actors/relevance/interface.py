"""What every scorer offers: for a sentence, the earlier ones in order of relevance."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from docmt.actors.relevance.card import ScorerCard

REACH = 32768
"""How many sentences back a scorer looks. Without a bound, time would grow with the square."""
_BLOCK = 256  # queries scored in one product

Advance = Callable[[float], None]
"""Is told the share of the work that a step has done. It may raise, to end the work."""


class Text(NamedTuple):
    sentences: Sequence[str]
    language: str
    queries: Sequence[int]
    """The sentences that need context, in rising order. The first sentence is never one."""


class Ranking(NamedTuple):
    """Earlier sentences, best first. Of two that score the same, the nearer one goes first."""

    indices: NDArray[np.intp]
    scores: NDArray[np.float32]

    def context(self, k: int, threshold: float) -> list[int]:
        """Peng et al., section 3.1: the top K above the threshold, in document order."""
        return sorted(self.indices[:k][self.scores[:k] > threshold].tolist())


class Scorer(ABC):
    """Constructing a scorer loads its weights."""

    def __init__(self, card: ScorerCard) -> None:
        self.card = card

    @abstractmethod
    def rank(
        self, texts: Sequence[Text], depth: int, advance: Advance = lambda share: None
    ) -> Iterator[Ranking]:
        """The best `depth` earlier sentences for each query, text by text."""


def best(indices: NDArray[np.intp], scores: NDArray[np.float32], depth: int) -> Ranking:
    """`indices` are in rising order."""
    if len(scores) > (parts := 8 * depth) > 0:
        # Sorting is slow, and so is partitioning among many ties. The parts' maxima give a bound.
        maxima = scores[: len(scores) // parts * parts].reshape(parts, -1).max(1)
        least = np.sort(maxima)[-depth]
        kept = np.concatenate(
            [(scores > least).nonzero()[0], (scores == least).nonzero()[0][-depth:]]
        )
        indices, scores = indices[kept], scores[kept]
    order = scores.argsort(kind="stable")[::-1][:depth]
    return Ranking(indices[order], scores[order])


def rank_by_product(
    product: Callable[[Sequence[int], slice], NDArray[Any]], queries: Sequence[int], depth: int
) -> Iterator[Ranking]:
    """`product` scores some queries against a stretch of sentences, a row for each query."""
    for at in range(0, len(queries), _BLOCK):
        block = queries[at : at + _BLOCK]
        first = max(0, block[0] - REACH)
        indices = np.arange(first, block[-1])
        for query, row in zip(block, product(block, slice(first, block[-1])), strict=True):
            earlier = slice(max(0, query - REACH) - first, query - first)
            yield best(indices[earlier], row[earlier], depth)
