"""BlonDe (Jiang et al., 2022): the F1 of tenses, pronouns, names, connectives and n-grams.

It follows version 0.1.4 of the authors' package, with its default weights, which leave out the
pronouns `it` and `they` and all entities but people.
"""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np

from docmt.actors.language.parsing import LONGEST_TEXT, spacy
from docmt.actors.language.parsing.interface import Parse
from docmt.actors.metrics.bleu import ORDERS, smoothed
from docmt.actors.metrics.interface import Documents, Floats, Inapplicable, Metric, flat, ratio
from docmt.actors.metrics.models import Models
from docmt.actors.metrics.ngrams import Texts
from docmt.schemas.languages import Pair, base
from docmt.schemas.settings.evaluation import MetricSettings

_CATEGORIES = ("tense", "pronoun", "entity", "connective")
_FLOOR = 1e-5  # of a precision or recall, so that one of them cannot make the mean zero
_VERBS = {"MD", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ"}
_GENDERS = {
    spelling: gender
    for gender, words in {"m": "he him himself his", "f": "her hers herself she"}.items()
    for word in words.split()
    for spelling in (word, word.title())
}
_SENSES = {
    tuple(connective.split()): sense
    for sense, connectives in {
        "asynchronous": "after, afterward, before, later, next, once, then, until, when",
        "cause": "accordingly, as a result, because, consequently, for this reason, hence, if, "
        "in consequence, since, so, thereby, therefore, thus",
        "comparison": "although, but, by comparison, by contrast, conversely, however, "
        "in contrast, on the other hand, still, though, whereas, while, yet",
        "conjunction": "additionally, also, besides, in addition, moreover, plus",
        "synchronous": "meantime, meanwhile, simultaneously",
    }.items()
    for connective in connectives.split(", ")
}


class Blonde(Metric):
    """A row has the matches of each category and order, the hypothesis's, and the reference's."""

    width = 3 * (len(_CATEGORIES) + ORDERS)
    longest = LONGEST_TEXT

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        if base(pair.target) != "en":
            raise Inapplicable("blonde is defined only for translations into English")
        self._pipeline = spacy.installed("en_core_web_sm")._replace(entities=True)
        self.signature = f"nrefs:1|case:mixed|smooth:exp|tagger:{self._pipeline}|as:blonde-0.1.4"

    def measure(self, documents: Documents, models: Models) -> Floats:
        units = flat(documents)
        texts = [unit.hypothesis for unit in units] + [unit.reference or "" for unit in units]
        parses = models.parser(self._pipeline).parse([text.strip() for text in texts])
        features = list(map(_features, parses))
        discourse = np.array(
            [
                [((a & b).total(), a.total(), b.total()) for a, b in zip(*sides, strict=True)]
                for sides in zip(features, features[len(units) :], strict=False)
            ]
        )
        words = Texts.of_words([[token.text for token in parse.tokens] for parse in parses])
        counts = np.concatenate([discourse.swapaxes(1, 2), np.stack(words.counts(ORDERS), 1)], 2)
        return counts.reshape(len(units), -1)

    def score(self, totals: Floats) -> Floats:
        matched, written, wanted = np.split(totals, 3, axis=-1)
        precision, recall = _mean(matched, written), _mean(matched, wanted)
        return 200 * precision * recall / (precision + recall)

    def details(self, documents: Floats) -> dict[str, Any]:
        matched, written, wanted = np.split(documents.sum(0), 3)
        each = 200 * ratio(matched, written + wanted)
        return {name: f1 for name, f1 in zip(_CATEGORIES, each.tolist(), strict=False) if f1 >= 0}


def _features(parse: Parse) -> list[Counter[Hashable]]:
    lowered = tuple(token.text.lower() for token in parse.tokens)
    phrases = (lowered[at : at + n] for n in range(1, 5) for at in range(len(lowered) - n + 1))
    return [
        Counter(token.tag for token in parse.tokens if token.tag in _VERBS),
        Counter(_GENDERS[token.text] for token in parse.tokens if token.text in _GENDERS),
        Counter(text.removesuffix("’s") for text, label in parse.entities if label == "PERSON"),
        Counter(_SENSES[phrase] for phrase in phrases if phrase in _SENSES),
    ]


def _mean(matched: Floats, totals: Floats) -> Floats:
    """Geometric, over the orders and over the categories that occur."""
    discourse = ratio(matched[..., :-ORDERS], totals[..., :-ORDERS])
    # The package smooths counts that it has weighted already.
    ngrams = smoothed(matched[..., -ORDERS:] / ORDERS, totals[..., -ORDERS:] / ORDERS)
    shares = np.concatenate([discourse, ngrams], -1)
    mean: Floats = np.exp(np.nanmean(np.log(shares.clip(_FLOOR)), -1))
    return mean
