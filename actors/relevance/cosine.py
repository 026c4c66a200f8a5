"""The cosine of two sentences' embeddings."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docmt.actors.language.embedding import load_encoder
from docmt.actors.relevance.card import ScorerCard
from docmt.actors.relevance.interface import Advance, Ranking, Scorer, Text, rank_by_product

_BATCH = {"cpu": 32, "cuda": 256}  # sentences


class Cosine(Scorer):
    def __init__(self, card: ScorerCard) -> None:
        super().__init__(card)
        assert card.encoder
        self._encoder = load_encoder(card.encoder, card.on_gpu, card.dtype)
        self._batch = _BATCH[self._encoder.device.type]

    def rank(
        self, texts: Sequence[Text], depth: int, advance: Advance = lambda share: None
    ) -> Iterator[Ranking]:
        for text, vectors in zip(texts, self.embed(texts, advance), strict=True):
            yield from rank_by_product(partial(_cosines, vectors), text.queries, depth)

    def embed(self, texts: Sequence[Text], advance: Advance) -> Iterator[NDArray[np.float32]]:
        """For each text, a unit vector a sentence. A sentence that recurs is embedded once."""
        distinct = sorted(
            {sentence: None for text in texts for sentence in text.sentences}, key=len
        )
        characters = sum(map(len, distinct))
        embedded: dict[str, NDArray[np.float32]] = {}
        for at in range(0, len(distinct), self._batch):
            batch = distinct[at : at + self._batch]
            vectors = self._encoder.encode(batch, batch_size=len(batch), show_progress_bar=False)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            embedded |= dict(zip(batch, vectors, strict=True))
            advance(sum(map(len, batch)) / characters)
        for text in texts:
            yield np.stack([embedded[sentence] for sentence in text.sentences])


def _cosines(vectors: NDArray[Any], queries: Sequence[int], earlier: slice) -> NDArray[Any]:
    cosines: NDArray[Any] = vectors[list(queries)] @ vectors[earlier].T
    return cosines
