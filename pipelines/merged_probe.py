"""MergedTED (Peng et al., section 5): does a scorer pick context from the right document?

Every two documents are interleaved at random, and context is retrieved for the last sentence.
"""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import combinations
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from docmt.actors.language.passage import has_words
from docmt.actors.relevance import SCORERS, load_scorer
from docmt.actors.relevance.interface import Ranking, Scorer, Text, best
from docmt.actors.translator.engines import has_local_gpu
from docmt.pipelines.configuration import load_scoring_settings, load_settings
from docmt.pipelines.corpus import Corpus
from docmt.pipelines.intake import admit_source
from docmt.pipelines.placement import on_best_device
from docmt.pipelines.progress import Progress
from docmt.pipelines.relevance import choose_scorer
from docmt.schemas.document import Segment
from docmt.schemas.errors import EngineError, InputError
from docmt.schemas.settings import Settings

log = logging.getLogger(__name__)

_SENTENCES = 30  # of each document
_SHUFFLES = 10  # of each two
_MOST_DOCUMENTS = 24  # the work grows with the square of this
_LARGEST_K = 6


class Row(BaseModel):
    scorer: str
    k: int
    error_rate: float | None
    """The share of the picked sentences that come from the other document."""
    filled: float
    """The share of the K places for which a sentence was above the threshold."""
    target_error_rate: float | None = None
    """The error rate when the references are scored. This and the rest need references."""
    cover_rate: float | None = None
    """Of the right sentences that the references pick, the share that the source picks too."""
    kendall_tau: float | None = None
    """Between the scores on the two sides. It is the same for every K."""
    model: str | None = None
    merged_documents: int


class _Merged(NamedTuple):
    segments: list[Segment]
    foreign: list[bool]
    """Which segments come from another document than the last one does."""


def probe(
    inputs: Sequence[str | os.PathLike[str]], scorers: Sequence[str], options: dict[str, Any]
) -> list[Row]:
    """Without `scorers`, that of the settings, or else all of them and a random baseline."""
    common = load_settings(**options)
    names = list(scorers) or ([common.scorer] if common.scorer else ["random", *SCORERS])
    if options.get("model") and len(names) > 1:
        raise InputError("--model goes with one --scorer; for several, give --encoder or --lm")
    each = {
        name: load_scoring_settings(**options | {"scorer": name})
        for name in names
        if name != "random"
    }
    documents, source, target = _excerpts(inputs, common)
    cards = {
        name: choose_scorer(own, [source], [target] if target else []) for name, own in each.items()
    }
    merged = list(_merge(documents, Random(common.seed)))
    texts = [_text([s.source for s in one.segments], source) for one in merged]
    if target:
        texts += [_text([s.reference or "" for s in one.segments], target) for one in merged]
    largest = common.k if "k" in common.model_fields_set else _LARGEST_K

    rows: list[Row] = []
    for name in dict.fromkeys(names):
        model = None
        if card := cards.get(name):
            log.info("Scoring %d merged documents with %s.", len(merged), card)
            model = card.pinned["lm"] or card.pinned["encoder"]
            try:
                rankings = _rank(load_scorer(on_best_device(card, common, has_local_gpu)), texts)
            except (OSError, ValueError, RuntimeError) as error:
                raise EngineError(f"the scorer {card} failed: {error}") from error
        else:
            rankings = _at_random(texts, common.seed)
        sources, targets = rankings[: len(merged)], rankings[len(merged) :]
        facts: dict[str, Any] = {"scorer": name, "model": model, "merged_documents": len(merged)}
        facts["kendall_tau"] = _mean_tau(sources, targets)
        rows += (
            Row.model_validate(facts | _rates(merged, sources, targets, k, common.threshold))
            for k in range(1, largest + 1)
        )
    return rows


def _excerpts(
    inputs: Sequence[str | os.PathLike[str]], settings: Settings
) -> tuple[list[list[Segment]], str, str | None]:
    """The openings of the documents, their language, and that of their references if all have."""
    documents: list[list[Segment]] = []
    languages = set()
    corpus = Corpus(inputs, settings, admit=admit_source)
    for document in (entry.document for entry in corpus):
        worded = [segment for segment in document.segments if has_words(segment)]
        if len(worded) >= _SENTENCES and len(documents) < _MOST_DOCUMENTS:
            documents.append(worded[:_SENTENCES])
            languages.add((document.source_lang or "", document.target_lang))
    if corpus.unreadable:
        raise InputError(corpus.unreadable[0])
    if len(documents) < 2:
        raise InputError(
            f"the probe needs two documents of {_SENTENCES} segments or more, "
            f"and the input has {len(documents)}"
        )
    if len(languages) > 1:
        raise InputError("the documents differ in their languages; probe one pair at a time")
    [(source, target)] = languages
    translated = all((s.reference or "").strip() for document in documents for s in document)
    if not (translated and target):
        log.info("The cover rate and tau need a target language and every segment's reference.")
    return documents, source, target if translated else None


def _merge(documents: list[list[Segment]], chance: Random) -> Iterator[_Merged]:
    """Each document keeps its order, so the last sentence has all its own context before it."""
    for both in combinations(documents, 2):
        for _ in range(_SHUFFLES):
            turns = chance.sample(
                range(2), counts=[len(each) for each in both], k=sum(map(len, both))
            )
            remaining = [iter(document) for document in both]
            yield _Merged([next(remaining[t]) for t in turns], [t != turns[-1] for t in turns])


def _text(sentences: list[str], language: str) -> Text:
    return Text([sentence.strip() for sentence in sentences], language, [len(sentences) - 1])


def _rank(scorer: Scorer, texts: list[Text]) -> list[Ranking]:
    done = 0.0
    with closing(Progress(len(texts))) as progress:

        def advance(share: float) -> None:
            nonlocal done
            done += share * len(texts)
            progress.show(int(done))

        return list(scorer.rank(texts, 2 * _SENTENCES, advance))


def _at_random(texts: list[Text], seed: int) -> list[Ranking]:
    chance, earlier = np.random.default_rng(abs(seed)), np.arange(2 * _SENTENCES - 1)
    return [best(earlier, chance.random(len(earlier), np.float32), len(earlier)) for _ in texts]


def _rates(
    merged: list[_Merged], sources: list[Ranking], targets: list[Ranking], k: int, threshold: float
) -> dict[str, float | None]:
    def picks(rankings: list[Ranking]) -> set[tuple[int, int]]:
        return {(n, i) for n, ranking in enumerate(rankings) for i in ranking.context(k, threshold)}

    def wrong(picked: set[tuple[int, int]]) -> set[tuple[int, int]]:
        return {(n, i) for n, i in picked if merged[n].foreign[i]}

    ours, theirs = picks(sources), picks(targets)
    right = theirs - wrong(theirs)
    return {
        "k": k,
        "error_rate": len(wrong(ours)) / len(ours) if ours else None,
        "filled": len(ours) / (k * len(merged)),
        "target_error_rate": len(wrong(theirs)) / len(theirs) if theirs else None,
        "cover_rate": len(right & ours) / len(right) if right else None,
    }


def _mean_tau(sources: list[Ranking], targets: list[Ranking]) -> float | None:
    """Tau-b. What a shortlist leaves out ties for last, and a side of only ties has no tau."""
    from scipy.stats import kendalltau

    def scores(ranking: Ranking) -> Any:
        by_index = np.full(2 * _SENTENCES - 1, -np.inf)
        by_index[ranking.indices] = ranking.scores
        return by_index

    taus = (
        kendalltau(scores(a), scores(b)).statistic for a, b in zip(sources, targets, strict=False)
    )
    defined = [tau for tau in taus if not np.isnan(tau)]
    return fmean(defined) if defined else None
