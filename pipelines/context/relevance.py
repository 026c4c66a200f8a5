"""Settles the scorer of a command: its models, and the term counts of a background corpus."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from docmt.actors import relevance
from docmt.actors.relevance.card import ScorerCard, TermCounts
from docmt.actors.translator.strategies import retrieves
from docmt.pipelines.context.score_cache import ScoreCache
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.reading.intake import admit_source
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError
from docmt.schemas.languages import base, english_name
from docmt.schemas.settings.translation import Settings


def needed_scorer(settings: Settings, lacking_context: Collection[str]) -> ScorerCard | None:
    """For a translation whose sources in these languages bring no context, if it needs one."""
    wanted = retrieves(settings) and lacking_context
    return choose_scorer(settings, lacking_context) if wanted else None


def choose_scorer(
    settings: Settings, languages: Collection[str], also: Collection[str] = ()
) -> ScorerCard:
    """For sources in these languages; it may `also` meet others. Loads no weights."""
    card = relevance.describe(settings, languages)
    if card.has_model:
        ScoreCache().prepare()
    if settings.idf and "idf" in relevance.uses(settings):
        return replace(card, background=_count_terms(settings.idf, settings, languages, also))
    return card


def _count_terms(
    path: str, settings: Settings, languages: Collection[str], also: Collection[str]
) -> dict[str, TermCounts]:
    from docmt.actors.language.terms import terms

    sources = {base(language) for language in languages}

    def admit(row: Any, settings: Settings, where: str) -> Document:
        if isinstance(row, dict) and not row.get("source_lang") and len(sources) == 1:
            row = row | {"source_lang": min(sources)}
        return admit_source(row, settings, where)

    counts = {language: TermCounts() for language in {*sources, *map(base, also)}}
    for entry in Corpus([path], Settings(encoding=settings.encoding), admit=admit):
        document = entry.document
        for segment in document.segments:
            sides = (
                (document.source_lang, segment.source),
                (document.target_lang, segment.reference),
            )
            for language, text in sides:
                if language and text and (own := counts.get(base(language))):
                    own.sentences += 1
                    own.holding.update(set(terms(text, language)))
    if not any(counts[language].holding for language in sources):
        names = " or ".join(sorted(map(english_name, sources)))
        raise InputError(f"--idf {path} holds no {names} text")
    return {language: own for language, own in counts.items() if own.holding}
