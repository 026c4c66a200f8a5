"""The strategies. Each is a pure function from a document's outline to its conversations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from random import Random

from docmt.actors.background import condenses
from docmt.actors.relevance import SCORERS, uses
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.families import chat_family
from docmt.actors.translator.paragraphs import grouped
from docmt.actors.translator.plan import Conversation, Outline
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError
from docmt.schemas.settings.translation import RelevanceSettings, Settings, TranslationSettings

_AUTO_WINDOW = 2048  # source tokens: longer windows hold more of the KV cache for less and less


def segment(outline: Outline) -> Iterator[Conversation]:
    for index in outline.segments:
        yield Conversation([[index]])


def paragraph(outline: Outline) -> Iterator[Conversation]:
    """Pashchenko et al., section 3.1."""
    run: list[int] = []
    for index, following in zip_longest(outline.segments, outline.segments[1:]):
        run.append(index)
        if following != index + 1 or not outline.runs_on(index):
            for group in grouped(run, outline.tokens, outline.longest, outline.sentences):
                yield Conversation([group])
            run = []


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
    """Source-primed, each window opening with the earlier pairs that are most relevant to it."""
    windows = list(outline.windows(primed=True, most=_AUTO_WINDOW, share=0.8))
    recall = None
    if len(windows) > 1 and outline.settings.k:
        from docmt.actors.translator.recall import Recall  # short documents spare the import

        recall = Recall(outline)
    for window in windows:
        room = outline.room - sum(outline.cost(index, primed=True) for index in window)
        recalled = recall.before(window, room) if recall else ()
        yield Conversation([[index] for index in window], recalled, primed=len(window) > 1)


def retrieval(outline: Outline) -> Iterator[Conversation]:
    """Peng et al.'s Self-RAMT. The relevance pool has picked the context, or the input has."""
    showable = set(outline.showable(outline.segments))
    for index in outline.segments:
        yield Conversation([[index]], sorted(showable.intersection(outline.retrieved[index] or ())))


def past(outline: Outline) -> Iterator[Conversation]:
    """Peng et al.'s Past-K."""
    recent: list[int] = []
    for index in outline.segments:
        yield Conversation([[index]], recent)
        recent = _last(outline.settings.k, recent + outline.showable([index]))


def random(outline: Outline) -> Iterator[Conversation]:
    """Peng et al.'s Random-K, shown in document order."""
    chance = Random(f"{outline.settings.seed} {outline.texts[outline.segments[0]]}")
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
    shows_pairs: bool = False
    """It shows a few earlier pairs and no more, which a sentence-level model can learn to read."""
    picks_sentences: bool = False
    """Raw text is cut into sentences for it, not into paragraphs."""
    k_examples: bool = False
    """It shows the first K examples, where the others show them all."""
    ignores: tuple[str, ...] = ()
    """Settings that make no difference to it."""


STRATEGIES = {
    "auto": Strategy(auto),
    "segment": Strategy(segment, needs_chat=False, ignores=("k", "context_side")),
    "paragraph": Strategy(
        paragraph, needs_chat=False, picks_sentences=True, ignores=("k", "context_side")
    ),
    "single-turn": Strategy(single_turn, ignores=("k", "context_side")),
    "multi-turn": Strategy(multi_turn, ignores=("k",)),
    "source-primed": Strategy(source_primed, ignores=("k",)),
    "retrieval": Strategy(retrieval, shows_pairs=True, picks_sentences=True),
    "past": Strategy(past, shows_pairs=True, picks_sentences=True),
    "random": Strategy(random, shows_pairs=True, picks_sentences=True),
    "independent": Strategy(segment, k_examples=True, ignores=("context_side",)),  # Indep-K
}


def strategy(settings: TranslationSettings) -> Strategy:
    if settings.strategy not in STRATEGIES:
        raise InputError(f"no strategy {settings.strategy!r}; choose {', '.join(STRATEGIES)}")
    return STRATEGIES[asked_for(settings)]


def asked_for(settings: TranslationSettings) -> str:
    return "retrieval" if settings.strategy == "auto" and settings.scorer else settings.strategy


def retrieves(settings: TranslationSettings) -> bool:
    """Segments that come without a `context` are to be given one."""
    return asked_for(settings) == "retrieval"


def unused_settings(settings: TranslationSettings) -> set[str]:
    """Those that cannot change the translation, given the strategy, scorer and fixes."""
    modes = {"consistency", "agreement"}.difference(settings.fix)
    modes |= set() if condenses(settings) else {"condenser"}
    by_scorers = {name for scorer in SCORERS.values() for name in scorer.uses}
    if retrieves(settings):
        return modes | by_scorers - uses(settings)
    return {*modes, *strategy(settings).ignores, *RelevanceSettings.model_fields.keys() - {"k"}}


def follows_context(document: Document, settings: TranslationSettings) -> bool:
    """`auto` does too, if every segment brings a `context`, as in the output of `retrieve`."""
    whole = settings.strategy == "auto" and all(s.context is not None for s in document.segments)
    return whole or retrieves(settings)


def strategy_name(settings: Settings, card: ModelCard) -> str:
    """The strategy that will run. Raises `InputError` if the model cannot follow the settings."""
    name = asked_for(settings)
    if name == "auto" and not (card.chat and chat_family(card).multi_turn):
        name = "segment"
    chosen_by = f"--strategy {name}" if name == settings.strategy else "--scorer"
    learned = card.form.settings if card.form else {}
    reads_pairs = STRATEGIES.get(learned.get("strategy", ""), STRATEGIES["segment"]).shows_pairs
    reads_notes = learned.get("background", "none") != "none"
    own = STRATEGIES[name]
    asked = {
        chosen_by: own.needs_chat and not (own.shows_pairs and reads_pairs),
        "--examples": settings.examples,
        "--instructions": settings.instructions,
        "--background": settings.background not in (None, "none") and not reads_notes,
        "--sections": settings.sections
        and settings.background != "none"
        and learned.get("sections") is False,
        "--context-in": settings.context_in != learned.get("context_in", settings.context_in),
        "--notes": settings.notes and not (settings.background or reads_notes),
    }
    if not card.chat and (unusable := [option for option, given in asked.items() if given]):
        raise InputError(
            f"{card.name} was not trained to read that, and it would harm the translation; leave "
            f"out {' and '.join(unusable)}, choose a chat model, or see docmt train"
        )
    return name
