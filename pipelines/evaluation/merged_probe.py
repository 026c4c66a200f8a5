"""`docmt probe merged`: reads the documents, and puts each scorer to the test."""

import logging
import os
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from docmt.actors.language.passage import has_words
from docmt.actors.relevance import SCORERS, load_scorer
from docmt.actors.relevance.card import ScorerCard
from docmt.actors.relevance.interface import Ranking, Text
from docmt.actors.relevance.merged import EARLIER, SENTENCES, Merged, Row
from docmt.actors.translator.engines import has_local_gpu
from docmt.pipelines.configuration import load_scoring_settings, load_settings
from docmt.pipelines.context.relevance import choose_scorer
from docmt.pipelines.pools.placement import on_best_device
from docmt.pipelines.progress import Progress
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.reading.intake import admit_source
from docmt.schemas.document import Segment
from docmt.schemas.errors import InputError, explaining_failure
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)

_MOST_DOCUMENTS = 24  # the work grows with the square of this
_LARGEST_K = 6


def probe(
    inputs: Sequence[str | os.PathLike[str]], scorers: Sequence[str], options: dict[str, Any]
) -> list[Row]:
    """Without `scorers`, that of the settings, or else all of them and a random baseline."""
    common = load_settings(**options)
    asked = [scorers] if isinstance(scorers, str) else scorers
    names = [name for each in asked for name in each.replace(",", " ").split()]
    names = names or ([common.scorer] if common.scorer else ["random", *SCORERS])
    if options.get("model") and len(names) > 1:
        raise InputError("--model goes with one --scorer; for several, give --encoder or --lm")
    each = {
        name: load_scoring_settings(**options | {"scorer": name})
        for name in names
        if name != "random"
    }
    documents, source, target = _excerpts(inputs, common)
    also = [target] if target else []
    cards = {name: choose_scorer(own, [source], also) for name, own in each.items()}
    merged = Merged(documents, source, target, common.seed)
    largest_k = common.k if "k" in common.model_fields_set else _LARGEST_K

    rows = []
    for name in dict.fromkeys(names):
        if card := cards.get(name):
            log.info("Scoring %d merged documents with %s.", len(merged), card)
            rankings = _rank(on_best_device(card, common, has_local_gpu), merged.texts)
        else:
            rankings = merged.random_rankings()
        for row in merged.rows(name, rankings, largest_k, common.threshold):
            row.model = card.pinned["lm"] or card.pinned["encoder"] if card else None
            rows.append(row)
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
        if len(worded) >= SENTENCES and len(documents) < _MOST_DOCUMENTS:
            documents.append(worded[:SENTENCES])
            languages.add((document.source_lang or "", document.target_lang))
    if corpus.unreadable:
        raise InputError(corpus.unreadable[0])
    if len(documents) < 2:
        raise InputError(
            f"the probe needs two documents of {SENTENCES} segments or more, "
            f"and the input has {len(documents)}"
        )
    if len(languages) > 1:
        raise InputError("the documents differ in their languages; probe one pair at a time")
    [(source, target)] = languages
    translated = all((s.reference or "").strip() for document in documents for s in document)
    if not (translated and target):
        log.info("The cover rate and tau need a target language and every segment's reference.")
    return documents, source, target if translated else None


def _rank(card: ScorerCard, texts: list[Text]) -> list[Ranking]:
    done = 0.0
    with closing(Progress(len(texts))) as progress, explaining_failure(f"the scorer {card}"):

        def advance(share: float) -> None:
            nonlocal done
            done += share * len(texts)
            progress.show(int(done))

        return list(load_scorer(card).rank(texts, EARLIER, advance))
