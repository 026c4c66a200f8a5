"""What every engine offers the translator."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, TypedDict

from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.vocabulary import Vocabulary
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    messages: Sequence[Message]
    """For a sentence-level model, one message that holds the bare sentence."""
    pair: Pair
    max_tokens: int
    beam: int = 1
    temperature: float = 0
    seed: int = 0
    known_tokens_only: bool = False
    """Forbid the model its unknown token."""
    prefix: str = ""
    """For a sentence-level model: what the reply is to begin with."""
    best: int = 1
    """For a sentence-level model: how many of the beam's replies are wanted."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    cut_off: bool = False
    prompt_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int | None = None
    """None where the engine does not say."""
    score: float = 0
    """Its log-probability, if several replies were wanted."""
    others: Sequence["Reply"] = ()
    """The next best."""


class Declined(Exception):
    """The engine works, but will not serve this request."""


class Overflow(Declined):
    """The prompt leaves no room for a reply."""

    def __init__(self) -> None:
        super().__init__("too long for the model's context")


class Engine(ABC):
    """Constructing an engine loads its weights; the class methods load none."""

    placement: ClassVar[Literal["gpu", "cpu or gpu", "driver"]] = "driver"
    """Where its replicas run on Ray."""

    slots: int = 64
    """How many requests keep it busy."""
    cache_tokens: int | None = None
    """The size of its KV cache, if it is known."""

    def __init__(self, card: ModelCard, settings: Settings) -> None:
        self.card = card
        self.settings = settings
        self.vocabulary = self.load_vocabulary(card)

    @classmethod
    def describe(cls, settings: Settings, pairs: Collection[Pair]) -> ModelCard:
        """The model that the settings name, or this engine's default for the pairs."""
        return ModelCard.of(settings, settings.model or cls.__name__)

    @classmethod
    def load_vocabulary(cls, card: ModelCard) -> Vocabulary:
        return Vocabulary()

    @abstractmethod
    async def generate(self, request: Request) -> Reply:
        """Raises `Declined` if this request cannot be served, and `EngineError` if none can."""

    @property
    def is_dead(self) -> bool:
        """Only a new process would serve again."""
        return False

    async def close(self) -> None:  # noqa: B027 (not every engine holds something)
        """Release the model."""

    def room(self, prompt_tokens: int, request: Request) -> int:
        """How many tokens the reply may have. Engines would cut it short without a word."""
        room = self.card.context_length - prompt_tokens
        if room < min(request.max_tokens // 3, self.card.context_length // 4):
            raise Overflow
        return min(room, request.max_tokens)
