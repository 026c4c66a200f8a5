"""A model's card: the facts that the driver settles once and hands to every replica."""

from dataclasses import dataclass
from typing import Any, Self

from docmt.schemas.form import Form
from docmt.schemas.settings.translation import Settings

_USUAL_CONTEXT = 32768  # also the most that is used unasked: a longer one needs a larger KV cache


@dataclass(frozen=True)
class ModelCard:
    name: str
    context_length: int
    revision: str | None = None
    architecture: str | None = None
    """The `model_type` of a sequence-to-sequence model; None for a chat model."""
    engine: str = ""
    server: str | None = None
    """The program behind an endpoint, as it names itself."""
    form: Form | None = None
    """What it has learned to read, if docmt trained it."""

    @classmethod
    def of(cls, settings: Settings, name: str, longest: int | None = None, **facts: Any) -> Self:
        """A card whose context is what the settings ask for, within the model's `longest`."""
        wanted = settings.context_length or _USUAL_CONTEXT
        return cls(name, min(wanted, longest or wanted), **facts)

    @property
    def chat(self) -> bool:
        return self.architecture is None
