"""A chat model's tokenizer and chat template."""

import re
from collections.abc import Sequence
from functools import lru_cache

from docmt.actors import hub
from docmt.actors.translator.engines.interface import Message
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.vocabulary import Vocabulary
from docmt.schemas.errors import InputError

_PROBE: list[Message] = [
    {"role": "user", "content": "One:\ntwo."},
    {"role": "assistant", "content": "Drei"},
    {"role": "user", "content": "Four"},
]


class ChatVocabulary(Vocabulary):
    def __init__(self, card: ModelCard) -> None:
        from transformers import AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(
            card.name, revision=hub.hub_revision(card.name, card.revision)
        )
        if not self._tokenizer.chat_template:
            raise InputError(f"{card.name} has no chat template; choose an instruction-tuned model")
        added = (token.content for token in self._tokenizer.added_tokens_decoder.values())
        self.reserved = [token for token in added if token.startswith(("<", "[")) and token[2:]]
        ends = hub.read_json(card.name, card.revision, "generation_config.json").get("eos_token_id")
        ends = ends if isinstance(ends, list) else [ends]
        self.end_tokens: set[int] = {*ends, self._tokenizer.eos_token_id} - {None}

        # A conversation repeats itself in every turn. Tokenizers cut at reserved tokens first, so
        # the stretches between them are encoded once each, where that gives the same tokens.
        self._encode = lru_cache(maxsize=32768)(self._encode_text)
        probe = self._render(_PROBE)
        used = "|".join(re.escape(token) for token in self.reserved if token in probe)
        self._stretches = re.compile(f"(?={used or '$'})")
        if self.encode_chat(_PROBE) != self._encode_text(probe):
            self._stretches, self._encode = re.compile(r"\Z"), self._encode_text  # type: ignore[assignment]

    def _encode_text(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])

    def _render(self, messages: Sequence[Message]) -> str:
        # Templates drop thoughts from the history, which would break the prefix cache.
        rendered: str = self._tokenizer.apply_chat_template(
            list(messages), tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        return rendered

    def count(self, text: str) -> int:
        return len(self._encode(text))

    def encode_chat(self, messages: Sequence[Message]) -> list[int]:
        ids: list[int] = []
        for stretch in self._stretches.split(self._render(messages)):
            ids += self._encode(stretch)
        return ids

    def pieces(self, ids: Sequence[int]) -> list[str]:
        return list(self._tokenizer.convert_ids_to_tokens(ids))

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=True))
