"""Contrastive tests (Bawden et al., 2018): is the fitting translation the likelier of two?"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from docmt.actors import hub
from docmt.actors.hardware import batches, placed
from docmt.actors.language.scripts import sentence_gap
from docmt.actors.relevance.likelihood import LanguageModel, Tokens
from docmt.actors.translator.context import Context, Exchange
from docmt.actors.translator.models import families
from docmt.actors.translator.models.chat_vocabulary import ChatVocabulary
from docmt.actors.translator.models.sentence_vocabulary import SentenceVocabulary
from docmt.actors.translator.planner import Planner
from docmt.actors.translator.strategies import STRATEGIES
from docmt.schemas.languages import Pair

_BATCH = 2048  # tokens


class Question(NamedTuple):
    """How likely is the last translation, after the pairs before it?"""

    sources: tuple[str, ...]
    translations: tuple[str, ...]

    def alone(self) -> "Question":
        return Question(self.sources[-1:], self.translations[-1:])


Answers = Iterator[tuple[Question, float]]


def log_probabilities(
    questions: Collection[Question], planner: Planner, pair: Pair, on_gpu: bool
) -> Answers:
    """In any order."""
    model = hub.Model(planner.card.name, planner.card.revision or "")
    device, dtype = placed(on_gpu, "auto" if on_gpu else "float32")
    if planner.card.chat:
        return _in_conversation(questions, planner, pair, LanguageModel(model, device, dtype))
    return _Concatenating(model, planner, pair, device).answers(questions)


def _in_conversation(
    questions: Collection[Question], planner: Planner, pair: Pair, model: LanguageModel
) -> Answers:
    """With the very prompt that would translate the segment."""
    assert isinstance(planner.vocabulary, ChatVocabulary)
    asked: dict[Tokens, dict[Tokens, list[Question]]] = defaultdict(lambda: defaultdict(list))
    for question in questions:
        *earlier, (source, translation, _) = map(Exchange, *question)
        messages = planner.messages(source, pair, replace(planner.opening(pair), pairs=earlier))
        prompt = tuple(planner.vocabulary.encode_chat(messages))
        asked[prompt][model.tokenize([translation])[0]].append(question)
    for prompt, reply, surprisals in model.surprisals(asked):
        yield from ((question, -sum(surprisals)) for question in asked[prompt][reply])


class _Concatenating:
    """A sentence-level model reads the sentences joined, and is forced through the earlier ones.

    One that has learned to read earlier pairs gets them in its own form.
    """

    def __init__(self, model: hub.Model, planner: Planner, pair: Pair, device: str) -> None:
        assert isinstance(planner.vocabulary, SentenceVocabulary)
        source = {"revision": hub.hub_revision(*model), "trust_remote_code": False}
        self._tokenizer = AutoTokenizer.from_pretrained(model.name, **source)
        self._model = AutoModelForSeq2SeqLM.from_pretrained(
            model.name, dtype=torch.float32, **source
        )
        self._model.to(device).eval().requires_grad_(False)
        template = planner.settings.template
        self._framing = families.frame(planner.card, planner.vocabulary, pair, template)
        self._planner, self._pair, self._device = planner, pair, device

    def _ids(self, tags: Sequence[str] = (), **text: str) -> list[int]:
        encoded = self._tokenizer(**text, add_special_tokens=False, split_special_tokens=True)
        return [*self._tokenizer.convert_tokens_to_ids(list(tags)), *encoded["input_ids"]]

    def _encode(self, question: Question) -> tuple[list[int], list[int], int]:
        """The input, the output, and where the last translation begins in that."""
        framing, (theirs, ours) = self._framing, map(sentence_gap, self._pair)
        text, before = theirs.join(question.sources), ours.join(question.translations[:-1])
        if STRATEGIES[self._planner.strategy].shows_pairs:
            *earlier, own = map(Exchange, *question)
            text, before = self._planner.compose(own.source, Context(pairs=earlier))
        source = self._ids(framing.source_tags, text=framing.prefix + text)
        forced = self._ids(framing.target_tags, text_target=before)
        last = self._ids(text_target=question.translations[-1])
        return [*source, self._tokenizer.eos_token_id], forced + last, len(forced)

    def answers(self, questions: Collection[Question]) -> Answers:
        encoded = {question: self._encode(question) for question in questions}
        for batch in batches({q: len(e[0]) + len(e[1]) for q, e in encoded.items()}, _BATCH):
            sources, targets, starts = zip(*map(encoded.__getitem__, batch), strict=True)
            inputs, outputs = (
                self._tokenizer.pad({"input_ids": side}, return_tensors="pt").to(self._device)
                for side in (sources, targets)
            )
            logits = self._model(**inputs, labels=outputs.input_ids).logits
            each = logits.log_softmax(2).gather(2, outputs.input_ids[..., None])[..., 0].tolist()
            for question, row, start, target in zip(batch, each, starts, targets, strict=True):
                yield question, sum(row[start : len(target)])
