"""A sentence-level model's tokenizer, read without transformers, whose import takes seconds."""

import unicodedata
from functools import cached_property, lru_cache
from typing import Any

import regex

from docmt.actors import hub
from docmt.actors.language.scripts import UNSPACED
from docmt.actors.language.splitting import Range
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.vocabulary import Vocabulary
from docmt.schemas.errors import InputError

UNKNOWN, END = "<unk>", "</s>"
_CONTROL = {"<s>", "</s>", "<pad>"}
_WORD_OR_SIGN = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+|\X")
_PLAIN_FORMS = dict(zip("‘’‚‛“”„‟«»‐‑‒–—―−", '\'\'\'\'""""""-------', strict=True))
_SAME_MEANING = (
    "<wide>",
    "<narrow>",
    "<compat>",
    "<noBreak>",
    "<init",
    "<medial",
    "<final",
    "<iso",
)


class SentenceVocabulary(Vocabulary):
    """From tokenizer.json, or else from a SentencePiece model."""

    def __init__(self, card: ModelCard) -> None:
        self._card = card
        self._knows = lru_cache(maxsize=65536)(self._reads)
        self._has_token = lru_cache(maxsize=65536)(self._is_spelled)
        self.encode = lru_cache(maxsize=32768)(self._encode)
        self._fast = self._pieces = None
        marian = card.architecture == "marian"
        if not marian and (path := hub.fetch(card.name, card.revision, "tokenizer.json")):
            from tokenizers import Tokenizer

            self._fast = Tokenizer.from_file(str(path))
            self._fast.no_truncation()
            self._fast.no_padding()
            self._fast.encode_special_tokens = True  # in a user's text, they are text
        else:
            from sentencepiece import SentencePieceProcessor

            names = ["source.spm"] if marian else ["spiece.model", "sentencepiece.bpe.model"]
            paths = (hub.fetch(card.name, card.revision, name) for name in names)
            if (path := next(filter(None, paths), None)) is None:
                raise InputError(f"{card.name} has neither tokenizer.json nor {names[0]}")
            self._pieces = SentencePieceProcessor(model_file=str(path))
        self._plain = {ord(c): plain for c, plain in _PLAIN_FORMS.items() if not self._knows(c)}
        self._plain_in_target = {c: p for c, p in self._plain.items() if not self._writes(chr(c))}

    @cached_property
    def tokens(self) -> set[str]:
        if self._fast:
            return set(self._fast.get_vocab())
        if listed := hub.read_json(self._card.name, self._card.revision, "vocab.json"):
            return set(listed)
        assert self._pieces
        return set(self._pieces.id_to_piece(list(range(len(self._pieces)))))

    def _split(self, text: str) -> list[str]:
        if self._fast:
            pieces = self._fast.encode(text, add_special_tokens=False).tokens
        else:
            assert self._pieces
            pieces = self._pieces.encode(text, out_type=str)
        return [p if p in self.tokens and p not in _CONTROL else UNKNOWN for p in pieces]

    def _encode(self, text: str) -> list[str]:
        return self._split(unicodedata.normalize("NFC", text).translate(self._plain))

    def encode_target(self, text: str) -> tuple[str, ...]:
        """Marian cuts its two languages with a model for each."""
        text = unicodedata.normalize("NFC", text).translate(self._plain_in_target)
        split = self._split_target if self._card.architecture == "marian" else self._split
        return tuple(split(text)) if text else ()

    def _split_target(self, text: str) -> list[str]:
        pieces = self._target_pieces.encode(text, out_type=str)
        return [piece if piece in self.tokens else UNKNOWN for piece in pieces]

    @cached_property
    def _target_pieces(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        path = hub.fetch(self._card.name, self._card.revision, "target.spm")
        return SentencePieceProcessor(model_file=str(path))

    def decode(self, pieces: list[str]) -> str:
        """All these models use SentencePiece's marks. An unknown token shows as U+FFFD."""
        text = "".join("\ufffd" if piece == UNKNOWN else piece for piece in pieces)
        text = regex.sub(r"(?:<0x[0-9A-F]{2}>)+", _from_bytes, text) if "<0x" in text else text
        return text.replace("▁", " ").strip()

    def count(self, text: str) -> int:
        return len(self.encode(text))

    def lacks(self, char: str) -> str:
        """What must be added to the vocabulary before a text with this character can be written."""
        forms = unicodedata.normalize("NFKC", char)  # SentencePiece's usual normalisation
        sides = [self._split]
        if self._card.architecture == "marian":
            sides.append(self._split_target)
        return "".join(c for c in forms if any(UNKNOWN in split(c) for split in sides))

    def _reads(self, char: str) -> bool:
        form = self._card.form
        if form and char in form.added + form.reads:
            return char in form.reads
        return self._writes(char)

    def _writes(self, char: str) -> bool:
        """Normalising counts as a loss where it changes the meaning, as from x² to x2."""
        pieces = self._split(char)
        if UNKNOWN in pieces:
            return False
        invisible = char.isspace() or unicodedata.category(char) == "Cf"
        harmless = invisible or unicodedata.decomposition(char).startswith(_SAME_MEANING)
        return harmless or self.decode(pieces) == char

    def unknown(self, text: str) -> list[Range]:
        if self._knows_all(text):
            return []
        return [
            unit.span() for unit in _WORD_OR_SIGN.finditer(text) if not self._knows_all(unit[0])
        ]

    def spelled(self, text: str) -> str:
        def has_tokens(part: str) -> bool:
            return all(map(self._has_token, set(unicodedata.normalize("NFC", part))))

        if has_tokens(text):
            return text
        return _WORD_OR_SIGN.sub(lambda unit: unit[0] if has_tokens(unit[0]) else " ", text)

    def _is_spelled(self, char: str) -> bool:
        added = self._card.form.added if self._card.form else ""
        return ord(char) in self._plain or all(each in added for each in self.lacks(char))

    def _knows_all(self, text: str) -> bool:
        chars = set(unicodedata.normalize("NFC", text))
        return all(self._knows(char) or ord(char) in self._plain for char in chars)


def _from_bytes(found: regex.Match[str]) -> str:
    return bytes.fromhex(found[0].replace("<0x", "").replace(">", "")).decode(errors="replace")
