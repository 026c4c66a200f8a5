"""BLEU, equal to sacrebleu's; and dBLEU, which matches n-grams anywhere in their document."""

from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU

from docmt.actors.metrics.interface import Documents, Floats, Metric, flat, ratio
from docmt.actors.metrics.models import Models
from docmt.actors.metrics.ngrams import Integers, Texts
from docmt.actors.metrics.tokenizers import tokenizer, tokenizer_name
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import MetricSettings

ORDERS = 4


def smoothed(matched: Floats, totals: Floats) -> Floats:
    """Precisions, in which each order without a match gets half the credit of the one before."""
    missing = matched <= 0
    return ratio(np.where(missing, 0.5 ** missing.cumsum(-1), matched), totals, otherwise=0)


class Bleu(Metric):
    """A row has each order's matches, each order's n-grams, and the reference's length."""

    width = 2 * ORDERS + 1

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        self._tokenizer = tokenizer_name(pair.target, settings.tokenize)
        self.signature = str(BLEU(tokenize=self._tokenizer, references=[[""]]).get_signature())

    def measure(self, documents: Documents, models: Models) -> Floats:
        units, tokens = flat(documents), tokenizer(self._tokenizer)
        texts = [unit.hypothesis for unit in units] + [unit.reference or "" for unit in units]
        matched, written, wanted = Texts.of_words(list(map(tokens, texts))).counts(ORDERS)
        return np.hstack([matched, written, wanted[:, :1]])

    def score(self, totals: Floats) -> Floats:
        matched, written = totals[..., :ORDERS], totals[..., ORDERS:-1]
        brevity = np.exp(1 - ratio(totals[..., -1], written[..., 0], otherwise=np.inf).clip(1))
        score: Floats = 100 * brevity * smoothed(matched, written).prod(-1) ** (1 / ORDERS)
        return np.where(matched.any(-1), score, 0)

    def details(self, documents: Floats) -> dict[str, Any]:
        totals = documents.sum(0)
        return {
            "precisions": (100 * ratio(totals[:ORDERS], totals[ORDERS:-1], otherwise=0)).tolist(),
            "tokens": round(totals[ORDERS]),
            "reference_tokens": round(totals[-1]),
        }


class DocumentBleu(Bleu):
    """Liu et al. (2020). An n-gram's counts go to the segment in which it begins."""

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        self.signature = f"unit:document|{self.signature}"

    def measure(self, documents: Documents, models: Models) -> Floats:
        sides = [[unit.hypothesis for unit in units] for units in documents]
        sides += [[unit.reference or "" for unit in units] for units in documents]
        tokens = [tokenizer(self._tokenizer)(" ".join(side)) for side in sides]
        texts = Texts.of_words(tokens)
        written, wanted = np.split(np.concatenate(list(map(_lengths, sides, tokens))), 2)
        owner = np.repeat(np.arange(len(written)), written)
        lengths = texts.lengths[: len(documents)]
        remaining = np.repeat(lengths.cumsum(), lengths) - np.arange(len(owner))
        columns = [
            *(np.bincount(owner[at], earned, len(written)) for at, earned in texts.matches(ORDERS)),
            *(np.bincount(owner, remaining > n, len(written)) for n in range(ORDERS)),
        ]
        return np.column_stack([*columns, wanted]).astype(float)


def _lengths(segments: list[str], tokens: list[str]) -> Integers:
    """How many of a whole document's tokens lie in each segment, going by their characters."""
    borders = np.cumsum([len("".join(segment.split())) for segment in segments[:-1]])
    ends = np.cumsum(np.fromiter(map(len, tokens), np.int64))
    return np.diff(np.searchsorted(ends, borders, "right"), prepend=0, append=len(tokens))
