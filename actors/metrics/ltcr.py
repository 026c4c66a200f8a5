"""LTCR (Lyu et al., 2021): of the pairs of uses of a term in a document, those translated alike."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from docmt.actors import hub
from docmt.actors.language.inflection import lemma
from docmt.actors.language.parsing import LONGEST_TEXT, find_pipeline
from docmt.actors.language.parsing.interface import Token
from docmt.actors.language.terms import stem, stop_words, words
from docmt.actors.metrics.interface import Documents, Floats, Inapplicable, Metric, flat, ratio
from docmt.actors.metrics.models import Models
from docmt.actors.metrics.sample import UNKNOWN, Unit
from docmt.schemas.languages import Pair
from docmt.schemas.settings.evaluation import MetricSettings

_WEAKEST_PART = 0.5  # of the best link's probability, for another word to be part of a rendering


class Use(NamedTuple):
    """One occurrence of a term, and how it was translated."""

    unit: int
    term: str
    rendering: str
    """Empty in a segment that has no translation."""
    form: str
    """What renderings are compared by."""


class Ltcr(Metric):
    """Of proper nouns, compared as they are written but for case, as in Peng et al., section 4.3.

    A row counts, for the uses in its segment: the earlier ones that agree, all the earlier ones,
    and the same against the first use alone, which is Wang et al.'s LTCR-1.
    """

    width = 4
    needs_references = False
    needs_sources = has_model = True
    longest = LONGEST_TEXT
    parts_of_speech: tuple[str, ...] = ("PROPN",)
    compares = "words"

    def __init__(self, name: str, pair: Pair, settings: MetricSettings) -> None:
        super().__init__(name, pair, settings)
        if pair.source == UNKNOWN:
            raise Inapplicable(f"{name} needs the source language; give --from")
        self._pipeline = find_pipeline(pair.source)
        self._aligner = hub.pin(settings.aligner)[0]
        self.signature = (
            f"terms:{'+'.join(self.parts_of_speech)}|compare:{self.compares}|"
            f"tagger:{self._pipeline}|aligner:{self._aligner}"
        )

    def measure(self, documents: Documents, models: Models) -> Floats:
        tables = [np.zeros((len(units), self.width)) for units in documents]
        for table, uses in zip(tables, self.uses(documents, models), strict=True):
            earlier: dict[str, Counter[str]] = defaultdict(Counter)
            for use in uses:
                if forms := earlier[use.term]:
                    agreeing = forms[use.form] if use.form else 0
                    as_first = agreeing > 0 and use.form == next(iter(forms))
                    table[use.unit] += agreeing, forms.total(), as_first, 1
                forms[use.form] += 1
        return np.vstack(tables)

    def score(self, totals: Floats) -> Floats:
        return 100 * ratio(totals[..., 0], totals[..., 1])

    def details(self, documents: Floats) -> dict[str, Any]:
        agreeing, pairs, as_first, later = documents.sum(0).tolist()
        counts = {"pairs": round(pairs), "inconsistent_pairs": round(pairs - agreeing)}
        return counts | ({"against_first": 100 * as_first / later} if later else {})

    def uses(self, documents: Documents, models: Models) -> list[list[Use]]:
        """For each document, the uses of its repeated terms. Only their segments are aligned."""
        parses = iter(models.parser(self._pipeline).parse([u.source for u in flat(documents)]))
        wanted: list[tuple[int, int, Unit, list[Token], dict[int, str]]] = []
        for number, units in enumerate(documents):
            tokens = [[t for t in next(parses).tokens if t.text.strip()] for _ in units]
            terms = [self._terms(own) for own in tokens]
            counts = Counter(term for own in terms for term in own.values())
            for index, unit in enumerate(units):
                if repeated := {at: term for at, term in terms[index].items() if counts[term] > 1}:
                    wanted.append((number, index, unit, tokens[index], repeated))

        pairs = [
            (tuple(token.text for token in own), words(unit.hypothesis, self.pair.target))
            for _, _, unit, own, _ in wanted
        ]
        aligned = models.aligner(self._aligner).align(pairs) if pairs else []
        found: list[list[Use]] = [[] for _ in documents]
        for (number, index, *_, terms_), (_, target), links in zip(
            wanted, pairs, aligned, strict=True
        ):
            strengths: dict[int, dict[int, float]] = defaultdict(dict)
            for link in links:
                strengths[link.source][link.target] = link.probability
            for at, term in terms_.items():
                rendering = self._rendering(target, strengths[at])
                if rendering or not target:  # a word without a link may be the aligner's fault
                    found[number].append(
                        Use(index, term, " ".join(rendering), " ".join(map(self._form, rendering)))
                    )
        return found

    def _terms(self, tokens: Sequence[Token]) -> dict[int, str]:
        """Taggers take symbols and variables for proper nouns, so a term needs letters."""
        return {
            at: self._term(token)
            for at, token in enumerate(tokens)
            if token.pos in self.parts_of_speech
            and sum(map(str.isalpha, token.text)) > token.text.isascii()
            and _is_content(token.text, self.pair.source)
        }

    def _rendering(self, target: Sequence[str], links: dict[int, float]) -> list[str]:
        """The most likely word, with its neighbours if they are linked about as firmly."""
        links = {at: p for at, p in links.items() if _is_content(target[at], self.pair.target)}
        if not links:
            return []
        first = last = max(links, key=links.__getitem__)
        least = _WEAKEST_PART * links[first]
        while links.get(first - 1, 0) >= least:
            first -= 1
        while links.get(last + 1, 0) >= least:
            last += 1
        return list(target[first : last + 1])

    def _term(self, token: Token) -> str:
        return token.text

    def _form(self, word: str) -> str:
        return word.casefold()


class TermLtcr(Ltcr):
    """Of nouns, names and adjectives. Inflection makes no difference on either side."""

    parts_of_speech = ("PROPN", "NOUN", "ADJ")
    compares = "stems"

    def _term(self, token: Token) -> str:
        return (token.lemma or token.text).lower()

    def _form(self, word: str) -> str:
        return stem(lemma(word.lower(), self.pair.target) or word, self.pair.target)


def _is_content(word: str, language: str) -> bool:
    """An acronym is, though it be spelled like a stop word."""
    acronym = len(word) > 1 and word.isupper()
    return any(map(str.isalnum, word)) and (acronym or word.lower() not in stop_words(language))
