"""Looks a translation model up, and names smaller ones if it cannot be had."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import Any

from docmt.actors import hub
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.families import TRAINABLE
from docmt.schemas.errors import InputError, explain
from docmt.schemas.form import ENTRY, Form
from docmt.schemas.languages import Pair, base
from docmt.schemas.settings.translation import Settings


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
        return ModelCard.of(settings, model.name, longest or 512, form=_form(name, config), **facts)
    return ModelCard.of(settings, model.name, longest, revision=model.revision)


def describe_trainable(
    name: str, revision: str | None, context_length: int | None = None
) -> ModelCard:
    card = describe(Settings(revision=revision, context_length=context_length), name, ())
    if card.architecture not in TRAINABLE:
        raise InputError(f"docmt trains T5, mT5, MADLAD-400 and Marian models, and {name} is none")
    return replace(card, engine="ctranslate2")


def learned_form(name: str, revision: str | None) -> Form | None:
    """If docmt trained the model. If that cannot be had, `describe` will say so."""
    config = _config(name, revision) if hub.is_folder(name) else _hub_config(name, revision)
    return _form(name, config)


def _config(name: str, revision: str | None) -> dict[str, Any]:
    try:
        return hub.read_json(name, revision, "config.json")
    except (OSError, ValueError):
        return {}


_hub_config = cache(_config)  # a sweep asks for every cell, and a hub that is down answers slowly


def _form(name: str, config: dict[str, Any]) -> Form | None:
    try:
        return Form.model_validate(config[ENTRY]) if ENTRY in config else None
    except ValueError as error:
        raise InputError(
            f"{name} records an input form that this docmt cannot read ({explain(error)})"
        ) from None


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
