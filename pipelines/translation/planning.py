"""Finds out, before any weights load, whether a model can do what is asked of it."""

from collections.abc import Collection

from docmt.actors.translator.engines import engine_class
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.vocabulary import Vocabulary
from docmt.actors.translator.planner import Planner
from docmt.pipelines.postediting import needs
from docmt.schemas.errors import InputError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings


def checked_planner(
    card: ModelCard,
    settings: Settings,
    pairs: Collection[Pair],
    vocabulary: Vocabulary | None = None,
) -> Planner:
    """Raises `InputError` unless the model can serve these settings and pairs. Loads no weights."""
    needs.check(settings, pairs, card)
    try:
        vocabulary = vocabulary or engine_class(card.engine).load_vocabulary(card)
        planner = Planner(card, settings, vocabulary)
        for pair in sorted(pairs):
            planner.opening(pair)
    except (OSError, ValueError) as error:
        raise InputError(f"the tokenizer of {card.name} cannot be loaded: {error}") from error
    return planner
