"""Looks a translation model up, and names smaller ones if it cannot be had."""

from collections.abc import Collection

from docmt.actors import hub
from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.languages import Pair, base
from docmt.schemas.settings import Settings


def describe(settings: Settings, name: str, pairs: Collection[Pair]) -> ModelCard:
    """The card of a hub model or a folder, with its revision pinned."""
    try:
        model, config = hub.pin(name, settings.revision)
    except hub.Unavailable as error:
        raise type(error)(
            f"{error}. Small models to try with --model: {_smaller(name, pairs)}"
        ) from error
    config |= config.get("text_config", {})
    longest = config.get("max_position_embeddings") or config.get("n_positions")
    if config.get("is_encoder_decoder"):
        facts = {"revision": model.revision, "architecture": config["model_type"]}
        return ModelCard.of(settings, model.name, longest or 512, **facts)
    return ModelCard.of(settings, model.name, longest, revision=model.revision)


def _smaller(name: str, pairs: Collection[Pair]) -> str:
    smaller = []
    if all(base(source) == "en" and base(to) in ("de", "fr", "ro") for source, to in pairs):
        smaller.append("google-t5/t5-small")
    if len(pairs) == 1:
        smaller += [opus_name(pair) for pair in pairs]
    smaller.append("facebook/nllb-200-distilled-600M (non-commercial)")
    return ", ".join(other for other in smaller if other.split()[0] != name)


def opus_name(pair: Pair) -> str:
    return f"Helsinki-NLP/opus-mt-{base(pair.source)}-{base(pair.target)}"
