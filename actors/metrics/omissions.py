"""What a translation leaves out: the segments that fail docmt's checks, and its length."""

from importlib.metadata import version
from typing import Any

import numpy as np

from docmt.actors.language.passage import Passage
from docmt.actors.metrics.interface import Documents, Floats, Inapplicable, Metric, flat, ratio
from docmt.actors.metrics.models import Models
from docmt.actors.metrics.sample import UNKNOWN, Unit
from docmt.actors.metrics.tokenizers import tokenizer, tokenizer_name
from docmt.actors.translator.checks import REJECTIONS
from docmt.actors.translator.checks.candidate import Candidate
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import MetricSettings

_REASONS = list(REJECTIONS)
_LONGEST = 10  # documents, as in Hu et al., section 4.2
_SEGMENTS, _TOKENS, _REFERENCE_TOKENS = -3, -2, -1


class Omissions(Metric):
    """The share of segments that would be rejected, as they stand and with no repair.

    A row counts them by reason, and has the tokens of both sides where there is a reference.
    """

    width = len(_REASONS) + 3
    needs_references = False
    needs_sources = lower_is_better = True

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        if UNKNOWN in pair:
            raise Inapplicable("omissions needs the languages; give --from and --to")
        self._tokenizer = tokenizer_name(pair.target, settings.tokenize)
        self.signature = f"checks:docmt-{version('docmt')}|tok:{self._tokenizer}"

    def measure(self, documents: Documents, models: Models) -> Floats:
        units, tokens = flat(documents), tokenizer(self._tokenizer)
        rows = np.zeros((len(units), self.width))
        for row, unit in zip(rows, units, strict=True):
            if unit.source.strip() or unit.hypothesis.strip():
                row[_SEGMENTS] = unit.size
                if reason := self._reason(unit):
                    row[_REASONS.index(reason)] = unit.size
            if unit.reference is not None:
                row[_TOKENS:] = len(tokens(unit.hypothesis)), len(tokens(unit.reference))
        return rows

    def _reason(self, unit: Unit) -> str | None:
        if not unit.hypothesis.strip():
            return "empty"
        reply = Candidate(Passage(unit.source, self.pair), unit.hypothesis.strip())
        return next((reason for reason, applies in REJECTIONS.items() if applies(reply)), None)

    def score(self, totals: Floats) -> Floats:
        return 100 * ratio(totals[..., :_SEGMENTS].sum(-1), totals[..., _SEGMENTS])

    def details(self, documents: Floats) -> dict[str, Any]:
        totals = documents.sum(0).round().astype(int).tolist()
        found: dict[str, Any] = {
            "reasons": {reason: n for reason, n in zip(_REASONS, totals, strict=False) if n}
        }
        if totals[_REFERENCE_TOKENS]:
            longest = np.argsort(-documents[:, _REFERENCE_TOKENS], kind="stable")[:_LONGEST]
            found["length_ratio"] = totals[_TOKENS] / totals[_REFERENCE_TOKENS]
            found["longest_documents"] = [
                {"tokens": round(written), "reference_tokens": round(wanted)}
                for written, wanted in documents[longest, _TOKENS:].tolist()
                if wanted
            ]
        return found
