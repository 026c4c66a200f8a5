"""MergedTED (Peng et al., section 5): does a scorer pick context from the right document?

Every two documents are interleaved at random, and context is retrieved for the last sentence.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random
from statistics import fmean
from typing import Any

import numpy as np
from pydantic import BaseModel

from docmt.actors.relevance.interface import Ranking, Text, best
from docmt.schemas.document import Segment

SENTENCES = 30  # of each document
EARLIER = 2 * SENTENCES - 1
_SHUFFLES = 10  # of each two


class Row(BaseModel):
    scorer: str
    k: int
    error_rate: float | None
    """The share of the picked sentences that come from the other document."""
    filled: float
    """The share of the K places for which a sentence was above the threshold."""
    target_error_rate: float | None
    """The error rate when the references are scored. This and the next two need references."""
    cover_rate: float | None
    """Of the right sentences that the references pick, the share that the source picks too."""
    kendall_tau: float | None
    """Between the scores on the two sides. It is the same for every K."""
    merged_documents: int
    model: str | None = None


class Merged:
    def __init__(
        self, documents: list[list[Segment]], source: str, target: str | None, seed: int
    ) -> None:
        """Each document keeps its order, so the last sentence has all its own context before it."""
        chance, merged = Random(seed), []
        self._foreign: list[list[bool]] = []
        for both in combinations(documents, 2):
            for _ in range(_SHUFFLES):
                turns = chance.sample(range(2), counts=[SENTENCES] * 2, k=2 * SENTENCES)
                remaining = [iter(document) for document in both]
                merged.append([next(remaining[turn]) for turn in turns])
                self._foreign.append([turn != turns[-1] for turn in turns])
        self.texts = [Text([s.source.strip() for s in one], source, [EARLIER]) for one in merged]
        """What is to be ranked: the sources, and then the references if there is a `target`."""
        for one in merged if target else ():
            references = [(segment.reference or "").strip() for segment in one]
            self.texts.append(Text(references, target or "", [EARLIER]))
        self._seed = chance.getrandbits(32)

    def __len__(self) -> int:
        return len(self._foreign)

    def random_rankings(self) -> list[Ranking]:
        scores = np.random.default_rng(self._seed).random((len(self.texts), EARLIER), np.float32)
        return [best(np.arange(EARLIER), row, EARLIER) for row in scores]

    def rows(
        self, scorer: str, rankings: Sequence[Ranking], largest_k: int, threshold: float
    ) -> Iterator[Row]:
        sides = rankings[: len(self)], rankings[len(self) :]
        tau = _mean_tau(*sides)
        for k in range(1, largest_k + 1):
            ours, theirs = (
                {(n, i) for n, ranking in enumerate(side) for i in ranking.context(k, threshold)}
                for side in sides
            )
            wrong = {(n, i) for n, i in ours | theirs if self._foreign[n][i]}
            yield Row(
                scorer=scorer,
                k=k,
                error_rate=_share(ours, among=wrong),
                filled=len(ours) / (k * len(self)),
                target_error_rate=_share(theirs, among=wrong),
                cover_rate=_share(theirs - wrong, among=ours),
                kendall_tau=tau,
                merged_documents=len(self),
            )


def _share(picks: set[tuple[int, int]], among: set[tuple[int, int]]) -> float | None:
    return len(picks & among) / len(picks) if picks else None


def _mean_tau(sources: Sequence[Ranking], targets: Sequence[Ranking]) -> float | None:
    """Tau-b. What a shortlist leaves out ties for last, and a side of only ties has no tau."""
    from scipy.stats import kendalltau

    def scores(ranking: Ranking) -> Any:
        by_index = np.full(EARLIER, -np.inf)
        by_index[ranking.indices] = ranking.scores
        return by_index

    taus = (
        kendalltau(*map(scores, both)).statistic for both in zip(sources, targets, strict=False)
    )
    defined = [tau for tau in taus if not np.isnan(tau)]
    return fmean(defined) if defined else None
