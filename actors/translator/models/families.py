"""How each family of models is prompted, and which languages it has."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from docmt.actors import hub
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.sentence_vocabulary import END, SentenceVocabulary
from docmt.schemas.errors import InputError
from docmt.schemas.languages import Pair, base, closest, script
from docmt.schemas.settings.prompts import Template

DEFAULT_CHAT_MODEL = "utter-project/EuroLLM-9B-Instruct-2512"
DEFAULT_MULTILINGUAL_MODEL = "google/madlad400-3b-mt"
TRAINABLE = ("t5", "mt5", "marian")

_T5_PREFIX = "translate {source_lang} to {target_lang}: "
_MADLAD_TAG = r"<2([a-z]{2,3}(?:_\w+)?)>"
_MARIAN_TAG = r">>(\w+)<<"


@dataclass(frozen=True)
class ChatFamily:
    languages: str | None = None
    """None where its makers give no list."""
    system_role: bool = True
    multi_turn: bool = True


CHAT_FAMILIES = {
    r"eurollm": ChatFamily(
        languages="ar bg ca cs da de el en es et fi fr ga gl hi hr hu it ja ko lt lv mt nb nl no "
        "pl pt ro ru sk sl sv tr uk zh"
    ),
    r"towerinstruct": ChatFamily(multi_turn=False),  # Hu et al., appendix A.2
    r"gemma-?[12]?[-:.]\d+(\.\d+)?-?\d*b|gemma-?2": ChatFamily(system_role=False),
}


def chat_family(card: ModelCard) -> ChatFamily:
    name = card.name.rpartition("/")[2].lower()
    found = (family for pattern, family in CHAT_FAMILIES.items() if re.search(pattern, name))
    return next(found, ChatFamily())


def check_chat_pair(card: ModelCard, pair: Pair) -> None:
    languages = chat_family(card).languages
    if languages and not set(map(base, pair)) <= set(languages.split()):
        raise _lacks(card, pair, f"its languages are {languages}")


@dataclass(frozen=True)
class Framing:
    """What tells a sentence-level model the languages."""

    prefix: str = ""
    source_tags: tuple[str, ...] = ()
    target_tags: tuple[str, ...] = ()
    """Forced at the start of the output, and dropped from it."""

    @property
    def before(self) -> str:
        """As it is written before an input."""
        return " ".join([*self.source_tags, self.prefix])

    def tokens(self, text: str, vocabulary: SentenceVocabulary) -> list[str]:
        return [*self.source_tags, *vocabulary.encode(self.prefix), *vocabulary.encode(text), END]


def _lacks(card: ModelCard, pair: Pair, hint: str = "") -> InputError:
    hint = hint and f" ({hint})"
    return InputError(f"{card.name} does not translate {pair}{hint}; choose another --model")


def _tags(vocabulary: SentenceVocabulary, pattern: str) -> dict[str, str]:
    """The vocabulary's language tags, by the code in them."""
    matches = map(re.compile(pattern).fullmatch, vocabulary.tokens)
    return {found[1]: found[0] for found in matches if found}


def _tag(card: ModelCard, pair: Pair, language: str, tags: dict[str, str]) -> tuple[str]:
    if (code := closest(language, tags)) is None:
        raise _lacks(card, pair)
    return (tags[code],)


def _t5(card: ModelCard, vocabulary: SentenceVocabulary, pair: Pair) -> Framing:
    """MADLAD-400 has a tag for each target. T5 lists its tasks; a fine-tuned mT5 lists none."""
    if tags := _tags(vocabulary, _MADLAD_TAG):
        return Framing(prefix=_tag(card, pair, pair.target, tags)[0] + " ")
    tasks = hub.read_json(card.name, card.revision, "config.json").get("task_specific_params") or {}
    prefixes = {
        name.removeprefix("translation_").replace("_to_", " to "): task["prefix"]
        for name, task in tasks.items()
        if name.startswith("translation_")
    }
    if not prefixes:
        return Framing(_T5_PREFIX.format(**pair.slots()))
    if (prefix := prefixes.get(str(Pair(*map(base, pair))))) is None:
        raise _lacks(card, pair, f"it has {', '.join(prefixes)}")
    return Framing(prefix)


def _marian(card: ModelCard, vocabulary: SentenceVocabulary, pair: Pair) -> Framing:
    """OPUS-MT names one language a side, or a group; only a target group is listed, by its tags."""
    config = hub.read_json(card.name, card.revision, "tokenizer_config.json")
    source, target = (config.get(side) or "" for side in ("source_lang", "target_lang"))
    if len(source) == 2 and source != base(pair.source):
        raise _lacks(card, pair, f"its source is {source}")
    if tags := _tags(vocabulary, _MARIAN_TAG):
        return Framing(source_tags=_tag(card, pair, pair.target, tags))
    if target and not closest(pair.target, [target]):
        raise _lacks(card, pair, f"its target is {target}, in {script(target)}")
    return Framing()


def _nllb(card: ModelCard, vocabulary: SentenceVocabulary, pair: Pair) -> Framing:
    tags = _tags(vocabulary, r"([a-z]{3}_[A-Z][a-z]{3})")
    return Framing("", _tag(card, pair, pair.source, tags), _tag(card, pair, pair.target, tags))


SENTENCE_FAMILIES: dict[str | None, Callable[[ModelCard, SentenceVocabulary, Pair], Framing]] = {
    "t5": _t5,
    "mt5": _t5,
    "marian": _marian,
    "m2m_100": _nllb,
}


def frame(
    card: ModelCard, vocabulary: SentenceVocabulary, pair: Pair, template: Template
) -> Framing:
    """Raises `InputError` for a pair that the model does not have."""
    if card.architecture not in SENTENCE_FAMILIES:
        known = "T5, mT5, MADLAD-400, OPUS-MT and NLLB"
        raise InputError(f"{card.name} is a {card.architecture} model; docmt runs {known}")
    if template.prefix is not None:
        return Framing(template.prefix.format(**pair.slots()))
    if card.form is None:
        return SENTENCE_FAMILIES[card.architecture](card, vocabulary, pair)
    if direction := card.form.direction(pair):
        return Framing(direction.prefix, direction.source_tags)
    learned = ", ".join(str(each.pair) for each in card.form.directions)
    raise _lacks(card, pair, f"it was trained on {learned}")


def frame_to_learn(
    card: ModelCard, vocabulary: SentenceVocabulary, pair: Pair, template: Template
) -> Framing:
    """The model's own, or a new one in its style."""
    for known in (card, replace(card, form=None)):
        with suppress(InputError):
            return frame(known, vocabulary, pair, template)
    return new_frame(card, vocabulary, pair)


def new_frame(card: ModelCard, vocabulary: SentenceVocabulary, pair: Pair) -> Framing:
    """A new target's tag is plain text, and no new token (Pashchenko et al., section 3.3)."""
    if card.architecture == "marian":
        prefix = ">>{target_code}<< "
    else:
        prefix = "<2{target_code}> " if _tags(vocabulary, _MADLAD_TAG) else _T5_PREFIX
    return Framing(prefix.format(**pair.slots()))
