"""Picks the earlier pairs that a window of a long document opens with."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from docmt.actors.relevance.bm25 import Index
from docmt.actors.relevance.interface import REACH
from docmt.actors.translator.plan import Outline


class Recall:
    def __init__(self, outline: Outline) -> None:
        self._k = outline.settings.k
        self._segments = outline.showable(outline.segments)
        self._costs = np.array([outline.cost(index) for index in self._segments])
        texts = [outline.texts[index] for index in self._segments]
        self._weights = Index(texts, outline.language).weights

    def before(self, window: Sequence[int], room: int) -> list[int]:
        """The pair just before the window, for its pronouns, and K more for its terms.

        Each is the best by BM25 for the terms that no pair picked so far holds, so that a term
        which the document repeats does not take every place. All fit in `room` tokens.
        """
        start, end = (bisect_left(self._segments, index) for index in (window[0], window[-1] + 1))
        first = max(0, start - REACH)
        weights, costs = self._weights[first:start], self._costs[first:start]
        own = self._weights[start:end]
        wanted = np.zeros(own.shape[1], np.float32)
        np.maximum.at(wanted, own.indices, own.data)  # by their own weights, so rare terms lead
        picked: list[int] = []
        scores = np.arange(len(costs)) == len(costs) - 1
        for _ in range(self._k + 1):
            if (scores := scores * (costs <= room)).any():
                row = len(scores) - 1 - int(scores[::-1].argmax())  # the nearer of two equals
                picked.append(self._segments[first + row])
                room -= costs[row]
                wanted[weights[[row]].indices] = 0
            scores = weights @ wanted
        return sorted(picked)
