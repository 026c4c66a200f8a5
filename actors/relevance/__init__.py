"""The scorers of Peng et al.'s Self-RAMT, by name. Each is imported only when it is chosen."""

from collections.abc import Collection
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from docmt.actors import extras, hub
from docmt.actors.relevance.card import ScorerCard
from docmt.schemas.errors import InputError
from docmt.schemas.languages import base
from docmt.schemas.settings.translation import RelevanceSettings

if TYPE_CHECKING:
    from docmt.actors.relevance.interface import Scorer

_DEFAULT_LMS = {"en": "HuggingFaceTB/SmolLM2-135M"}
_MULTILINGUAL_LM = "Qwen/Qwen3-0.6B-Base"


class _Entry(NamedTuple):
    place: str
    uses: set[str]
    """The settings that it depends on."""


SCORERS = {
    "bm25": _Entry("docmt.actors.relevance.bm25:Bm25", {"idf"}),
    "cosine": _Entry("docmt.actors.relevance.cosine:Cosine", {"encoder"}),
    "pmi": _Entry("docmt.actors.relevance.pmi:Pmi", {"lm", "shortlist", "encoder"}),
}


def load_scorer(card: ScorerCard) -> "Scorer":
    scorer: Scorer = resolve_name(SCORERS[card.name].place)(card)
    return scorer


def scorer_name(settings: RelevanceSettings) -> str:
    name = settings.scorer or "bm25"
    if name not in SCORERS:
        raise InputError(f"no scorer {name!r}; choose {', '.join(SCORERS)}")
    return name


def uses(settings: RelevanceSettings) -> set[str]:
    used = SCORERS[scorer_name(settings)].uses
    return {"lm"} if "shortlist" in used and not settings.shortlist else used


def describe(settings: RelevanceSettings, languages: Collection[str]) -> ScorerCard:
    """The scorer for sources in these languages, with its models pinned. No weights are read."""
    used = uses(settings)
    if "encoder" in used:
        extras.require("embeddings", f"the scorer {scorer_name(settings)}")
    return ScorerCard(
        scorer_name(settings),
        encoder=hub.pin(settings.encoder)[0] if "encoder" in used else None,
        lm=_causal_lm(settings.lm or _default_lm(languages)) if "lm" in used else None,
        shortlist=settings.shortlist if "shortlist" in used else 0,
        dtype=settings.scorer_dtype,
    )


def _default_lm(languages: Collection[str]) -> str:
    names = {_DEFAULT_LMS.get(base(language), _MULTILINGUAL_LM) for language in languages}
    return names.pop() if len(names) == 1 else _MULTILINGUAL_LM


def _causal_lm(name: str) -> hub.Model:
    try:
        model, config = hub.pin(name)
    except hub.Unavailable as error:
        raise InputError(f"{error}. Name a causal language model for PMI with --lm") from error
    # transformers would load BERT as one, and let it see the tokens that it is to predict.
    causal = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")
    kinds = config.get("architectures") or causal
    if config.get("is_encoder_decoder") or not any(kind.endswith(causal) for kind in kinds):
        raise InputError(f"PMI needs a causal language model, and {name} is a {kinds[0]}")
    return model
