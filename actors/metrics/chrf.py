"""chrF and chrF++ (Popović), equal to sacrebleu's."""

from collections.abc import Iterator
from string import punctuation

import numpy as np
from sacrebleu.metrics import CHRF

from docmt.actors.metrics.interface import Documents, Floats, Metric, flat, ratio
from docmt.actors.metrics.models import Models
from docmt.actors.metrics.ngrams import Texts
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import MetricSettings


class Chrf(Metric):
    """A row has the matches of each order, then the hypothesis's n-grams, then the reference's."""

    word_orders = 0
    width = 3 * CHRF.CHAR_ORDER

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        self.signature = str(CHRF(word_order=self.word_orders, references=[[""]]).get_signature())

    def measure(self, documents: Documents, models: Models) -> Floats:
        units = flat(documents)
        texts = [unit.hypothesis for unit in units] + [unit.reference or "" for unit in units]
        characters = Texts.of_characters(["".join(text.split()) for text in texts])
        counts = [characters.counts(CHRF.CHAR_ORDER)]
        if self.word_orders:
            counts += [Texts.of_words([[*_words(text)] for text in texts]).counts(self.word_orders)]
        matched, written, wanted = map(np.hstack, zip(*counts, strict=True))
        return np.hstack([matched, written * (wanted > 0), wanted])

    def score(self, totals: Floats) -> Floats:
        matched, written, wanted = np.split(totals, 3, axis=-1)
        orders = ((written > 0) & (wanted > 0)).sum(-1)
        precision, recall = (
            ratio(ratio(matched, side, otherwise=0).sum(-1), orders, otherwise=0)
            for side in (written, wanted)
        )
        weight = CHRF.BETA**2
        both = 100 * (1 + weight) * precision * recall
        return ratio(both, weight * precision + recall, otherwise=0)


class ChrfPlusPlus(Chrf):
    word_orders = 2
    width = 3 * (CHRF.CHAR_ORDER + word_orders)


def _words(text: str) -> Iterator[str]:
    """chrF++ parts one sign from each word: its last if it can, else its first."""
    for word in text.split():
        at = -1 if word[-1] in punctuation else 1 if word[0] in punctuation else 0
        yield from filter(None, (word[:at], word[at:]))
