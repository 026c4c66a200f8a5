"""Alsuhaibani et al.'s ways to condense a note, by name. Each is imported only if chosen."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import NamedTuple

from docmt.actors import extras, hub
from docmt.schemas.errors import InputError
from docmt.schemas.languages import base
from docmt.schemas.settings.translation import BackgroundSettings

_ENCODERS = {"": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
_SUMMARISERS = {
    "ar": "malmarjeh/mbert2mbert-arabic-text-summarization",  # the paper's best
    "en": "facebook/bart-large-cnn",
    "": "csebuetnlp/mT5_multilingual_XLSum",
}


class _Entry(NamedTuple):
    place: str
    models: dict[str, str]
    """The default for notes in one language, and under no name for any others."""
    writes: bool = False


CONDENSERS = {
    "keyphrases": _Entry("docmt.actors.background.keyphrases:Keyphrases", _ENCODERS),
    "keyphrases-by-part": _Entry("docmt.actors.background.keyphrases:ByPart", _ENCODERS),
    "summary": _Entry("docmt.actors.background.summary:Summary", _SUMMARISERS, writes=True),
}


@dataclass(frozen=True)
class CondenserCard:
    name: str
    model: hub.Model

    def __str__(self) -> str:
        return f"{self.name} ({self.model.name})"

    def load(self, on_gpu: bool) -> "Condenser":
        condenser: Condenser = resolve_name(CONDENSERS[self.name].place)(self.model, on_gpu)
        return condenser


class Condenser(ABC):
    @abstractmethod
    def condense(self, notes: Sequence[str], language: str) -> list[str]:
        """One for each. A note that is short already may come back as it is."""


def condenses(settings: BackgroundSettings) -> bool:
    return settings.background in CONDENSERS


def describe(settings: BackgroundSettings, languages: Collection[str]) -> CondenserCard:
    """The condenser for notes in these languages, with its model pinned. No weights are read."""
    assert settings.background
    entry = CONDENSERS[settings.background]
    if not entry.writes:
        extras.require("embeddings", f"--background {settings.background}")
    usual = {entry.models.get(base(language), entry.models[""]) for language in languages}
    name = settings.condenser or (usual.pop() if len(usual) == 1 else entry.models[""])
    try:
        model, config = hub.pin(name)
    except hub.Unavailable as error:
        raise InputError(f"{error}. Name another model with --condenser") from error
    if entry.writes and not config.get("is_encoder_decoder"):
        raise InputError(f"a summary needs a sequence-to-sequence model, and {name} is none")
    return CondenserCard(settings.background, model)
