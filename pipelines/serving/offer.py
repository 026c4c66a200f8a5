"""What a server offers: one model, settled at its start, and the options that it can follow."""

from collections.abc import Callable
from functools import cached_property

from docmt.actors.translator.engines import choose_model, engine_class
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.vocabulary import Vocabulary
from docmt.actors.translator.strategies import strategy
from docmt.pipelines.storage import Location
from docmt.pipelines.translation.planning import checked_planner
from docmt.schemas.errors import InputError
from docmt.schemas.glossary import TARGET, Entry
from docmt.schemas.languages import Pair
from docmt.schemas.settings.server import ServerSettings


class Offer:
    def __init__(self, card: ModelCard, settings: ServerSettings) -> None:
        self.card, self.settings = card, settings

    @classmethod
    def of(cls, settings: ServerSettings, has_gpu: Callable[[], bool]) -> "Offer":
        """Raises `InputError` for settings that could serve nobody. Loads no weights."""
        source, target = settings.usual_pair or ("", "")
        usual = Pair(settings.source_lang or source, settings.target_lang or target)
        pairs = [usual] if all(usual) else []
        if not (jobs := Location.of(settings.jobs).local):
            raise InputError("--jobs must be a folder, not a URI")
        strategy(settings)
        card = choose_model(settings, pairs, has_gpu)
        checked_planner(card, settings, pairs)
        settled = {
            "jobs": str(jobs),
            "model": card.name,
            "revision": card.revision,
            "engine": card.engine,
            "source_lang": None,
            "target_lang": None,
            "glossary": tuple(_named(entry, usual.target) for entry in settings.glossary),
        }
        return cls(card, settings.model_copy(update=settled).for_one_pair(usual))

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return engine_class(self.card.engine).load_vocabulary(self.card)

    def check(self, settings: ServerSettings, pairs: list[Pair]) -> None:
        """Raises `InputError` unless the model can follow a client's settings. It may block."""
        strategy(settings)
        checked_planner(self.card, settings, pairs, self._vocabulary)


def _named(entry: Entry, target: str) -> Entry:
    """Else its translation would be forced on documents in any language."""
    if TARGET in entry.root and not target:
        raise InputError(
            "the glossary names no languages; give --to, or head its columns with language codes"
        )
    return Entry({target if side == TARGET else side: own for side, own in entry.root.items()})
