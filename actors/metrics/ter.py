"""TER (Snover et al.), by sacrebleu's search for shifts."""

from functools import partial

import numpy as np
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics import TER, lib_ter

from docmt.actors.metrics.interface import Documents, Floats, Metric, flat, ratio
from docmt.actors.metrics.models import Models
from docmt.schemas.languages import Pair, script
from docmt.schemas.settings.evaluation import MetricSettings


class Ter(Metric):
    """A row has the edits and the reference's words."""

    width = 2
    lower_is_better = True
    slowness = 30
    longest = 20_000  # the search is quadratic

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        asian = script(pair.target) in ("Hans", "Hant", "Jpan")  # else a sentence is one word
        self._peer = partial(TER, normalized=asian, asian_support=asian, references=[[""]])
        self.signature = str(self._peer().get_signature())

    def measure(self, documents: Documents, models: Models) -> Floats:
        split = self._peer().tokenizer
        rows = []
        for unit in flat(documents):
            written, wanted = (
                split((text or "").rstrip()).split() for text in (unit.hypothesis, unit.reference)
            )
            rows.append((edits(written, wanted), len(wanted)))
        return np.array(rows, float)

    def score(self, totals: Floats) -> Floats:
        edits, words = totals[..., 0], totals[..., 1]
        return 100 * np.where(words > 0, ratio(edits, words), edits > 0)


def edits(hypothesis: list[str], reference: list[str]) -> int:
    """Each round takes the shift that gains most, by an edit distance that searches a beam.

    That runs in Python. The true distance, from C++, is never more: so the best shift by it is the
    best of all, once the beam agrees on that one shift's gain.
    """
    if not reference:
        return len(hypothesis)
    beam = lib_ter.BeamEditDistance(reference)

    def at_least(words: list[str]) -> tuple[int, str]:
        return current if words is hypothesis else (Levenshtein.distance(words, reference), "")

    current: tuple[int, str] = beam(hypothesis)
    shifts = tried = 0
    while True:
        gain, shifted, total = lib_ter._shift(hypothesis, reference, at_least, tried)
        if gain <= 0 or total >= lib_ter._MAX_SHIFT_CANDIDATES:
            return shifts + current[0]
        if beam(shifted)[0] != current[0] - gain:
            gain, shifted, _ = lib_ter._shift(hypothesis, reference, beam, tried)
            if gain <= 0:
                return shifts + current[0]
        hypothesis, current, shifts, tried = shifted, beam(shifted), shifts + 1, total
