"""BM25L (Lv and Zhai), as in Peng et al., appendix B.2: shared terms, weighted by their rarity."""

from collections.abc import Iterator, Sequence
from typing import Any

import bm25s
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from docmt.actors.language.terms import terms
from docmt.actors.relevance.card import TermCounts
from docmt.actors.relevance.interface import Advance, Ranking, Scorer, Text, rank_by_product
from docmt.schemas.languages import base


class Index:
    """The sentences of one document. Both matrices have a row a sentence and a column a term."""

    def __init__(
        self, sentences: Sequence[str], language: str, background: TermCounts | None = None
    ) -> None:
        columns: dict[str, int] = {}
        rows = [
            [columns.setdefault(t, len(columns)) for t in terms(s, language)] for s in sentences
        ]
        shape = len(rows), len(columns)
        listed = np.array([column for row in rows for column in row], np.int32)
        ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        self._counts = sparse.csr_array((np.ones(len(listed), np.float32), listed, ends), shape)
        self.weights = self._counts
        if columns:
            # BM25L gives every sentence a floor, even one that shares no term. bm25s keeps that
            # apart from its index, so these weights are zero for such a sentence.
            index = bm25s.BM25(method="bm25l").build_index_from_ids(
                list(columns.values()), rows, show_progress=False
            )
            weights, holding = index["data"], np.diff(index["indptr"])
            if background:
                known = np.array([background.holding[term] for term in columns])
                scale = _idf(known, background.sentences) / _idf(holding, len(rows))
                weights *= np.repeat(np.where(known, scale, 1), holding)
            self.weights = sparse.csc_array(
                (weights, index["indices"], index["indptr"]), shape
            ).tocsr()

    def scores(self, queries: Sequence[int], earlier: slice) -> NDArray[Any]:
        product: NDArray[Any] = (self._counts[list(queries)] @ self.weights[earlier].T).toarray()
        return product


def _idf(holding: NDArray[Any], sentences: int) -> NDArray[Any]:
    idf: NDArray[Any] = np.log((sentences + 1) / (holding + 0.5))
    return idf


class Bm25(Scorer):
    def rank(
        self, texts: Sequence[Text], depth: int, advance: Advance = lambda share: None
    ) -> Iterator[Ranking]:
        for text in texts:
            background = self.card.background.get(base(text.language))
            index = Index(text.sentences, text.language, background)
            yield from rank_by_product(index.scores, text.queries, depth)
