"""The strategies. Each is a pure function from a document's outline to its conversations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.families import chat_family
from docmt.actors.translator.plan import Conversation, Outline
from docmt.schemas.errors import InputError
from docmt.schemas.settings import TranslationSettings

_AUTO_WINDOW = 2048  # source tokens: longer windows hold more of the KV cache for less and less


def segment(outline: Outline) -> Iterator[Conversation]:
    for index in outline.segments:
        yield Conversation([[index]])


def single_turn(outline: Outline) -> Iterator[Conversation]:
    for window in outline.windows():
        yield Conversation([window])


def multi_turn(outline: Outline) -> Iterator[Conversation]:
    """Hu et al., section 2.2."""
    for window in outline.windows():
        yield Conversation([[index] for index in window])


def source_primed(outline: Outline) -> Iterator[Conversation]:
    """Hu et al., section 2.2: multi-turn, after the whole source has been shown."""
    for window in outline.windows(primed=True):
        yield Conversation([[index] for index in window], primed=len(window) > 1)


def auto(outline: Outline) -> Iterator[Conversation]:
    """Source-primed, each window opening with the last pairs of the windows before it."""
    recalled: list[int] = []
    for window in outline.windows(primed=True, most=_AUTO_WINDOW, share=0.8):
        yield Conversation([[index] for index in window], recalled, primed=len(window) > 1)
        recalled = _last(outline.settings.k, recalled + outline.showable(window))


def past(outline: Outline) -> Iterator[Conversation]:
    """Peng et al.'s Past-K."""
    recent: list[int] = []
    for index in outline.segments:
        yield Conversation([[index]], recent)
        recent = _last(outline.settings.k, recent + outline.showable([index]))


def random(outline: Outline) -> Iterator[Conversation]:
    """Peng et al.'s Random-K, shown in document order."""
    chance = Random(f"{outline.settings.seed} {outline.opening}")
    earlier: list[int] = []
    for index in outline.segments:
        picked = chance.sample(earlier, min(outline.settings.k, len(earlier)))
        yield Conversation([[index]], sorted(picked))
        earlier += outline.showable([index])


def _last(k: int, indices: list[int]) -> list[int]:
    return indices[max(0, len(indices) - k) :]


@dataclass(frozen=True)
class Strategy:
    plan: Callable[[Outline], Iterator[Conversation]]
    needs_chat: bool = True
    picks_sentences: bool = False
    """Raw text is cut into sentences for it, not into paragraphs."""
    k_examples: bool = False
    """It shows the first K examples, where the others show them all."""


STRATEGIES = {
    "auto": Strategy(auto),
    "segment": Strategy(segment, needs_chat=False),
    "single-turn": Strategy(single_turn),
    "multi-turn": Strategy(multi_turn),
    "source-primed": Strategy(source_primed),
    "past": Strategy(past, picks_sentences=True),
    "random": Strategy(random, picks_sentences=True),
    "independent": Strategy(segment, k_examples=True),  # Peng et al.'s Indep-K
}


def strategy(settings: TranslationSettings) -> Strategy:
    if settings.strategy not in STRATEGIES:
        raise InputError(f"no strategy {settings.strategy!r}; choose {', '.join(STRATEGIES)}")
    return STRATEGIES[settings.strategy]


def strategy_name(settings: TranslationSettings, card: ModelCard) -> str:
    """The strategy that will run. Raises `InputError` if the model cannot follow the settings."""
    name = settings.strategy
    if name == "auto" and not (card.chat and chat_family(card).multi_turn):
        name = "segment"
    asked = {
        f"--strategy {name}": name != "segment" and strategy(settings).needs_chat,
        "--examples": settings.examples,
        "--instructions": settings.instructions,
    }
    if not card.chat and (unusable := [option for option, given in asked.items() if given]):
        raise InputError(
            f"{card.name} translates one sentence at a time, and anything more in its input harms "
            f"it; leave out {' and '.join(unusable)}, or choose a chat model"
        )
    return name
