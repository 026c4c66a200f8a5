"""Guesses which earlier sentences have the highest PMI, so that only those need be scored."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docmt.actors.relevance.interface import rank_by_product

_FEWEST, _MOST = 0.5, 3  # times the usual number of candidates


class Shortlist:
    """For one document. Four cheap signs are each scaled to unit spread, and added.

    Most of PMI comes from tokens that surprise the model unless it has just read them. So the
    first sign is the surprisal of a query's tokens that an earlier sentence also has. The others
    are the cosine, nearness and length, the last two at half weight.
    """

    def __init__(
        self,
        tokens: Sequence[Sequence[int]],
        surprisals: Mapping[int, Sequence[float]],
        vectors: NDArray[Any],
    ) -> None:
        """Each sentence has tokens and an embedding, and each query a surprisal for each token."""
        self._holds = _by_token([sorted(set(own)) for own in tokens], None)
        rows = [own if row in surprisals else () for row, own in enumerate(tokens)]
        self._surprisal = _by_token(
            rows, [x for row in sorted(surprisals) for x in surprisals[row]]
        )
        self._surprisal.resize(self._holds.shape)
        self._lengths = np.array([len(own) for own in tokens], np.float32)
        self._vectors = vectors

    def candidates(self, queries: Sequence[int], usual: int) -> Iterator[list[int]]:
        """A short query gets more than the usual number: it costs less, and gains more."""
        shares = np.sqrt(self._lengths.mean() / self._lengths).clip(_FEWEST, _MOST)
        rankings = rank_by_product(self._guess, queries, _MOST * usual)
        for query, ranking in zip(queries, rankings, strict=True):
            yield sorted(ranking.indices[: math.ceil(usual * shares[query])].tolist())

    def _guess(self, queries: Sequence[int], earlier: slice) -> NDArray[Any]:
        rows = list(queries)
        distances = np.subtract.outer(rows, range(earlier.start, earlier.stop), dtype=np.float32)
        signs = [
            (2, (self._surprisal[rows] @ self._holds[earlier].T).toarray()),
            (2, self._vectors[rows] @ self._vectors[earlier].T),
            (1, -np.log(distances.clip(1))),
            (1, np.broadcast_to(np.log(self._lengths[earlier]), distances.shape)),
        ]
        total = np.zeros_like(distances)
        for weight, sign in signs:
            total += weight * sign / (sign.std(1, where=distances > 0, keepdims=True) + 1e-3)
        return total


def _by_token(rows: Sequence[Sequence[int]], values: Sequence[float] | None) -> Any:
    columns = [token for row in rows for token in row]
    data = np.array(values or [1] * len(columns), np.float32)
    return sparse.csr_array((data, columns, np.cumsum([0, *map(len, rows)])))
