"""Adds characters to a model's vocabulary, each as a piece of the tokenizer's own model.

As "added tokens" they would cut words apart, and gain a space behind them.
"""

import json
import unicodedata
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, MarianTokenizer, TrainerCallback

from docmt.actors import hub
from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.errors import InputError

_USUAL_WEIGHT = 0.05  # the size of weight that learning rates are chosen for


def write_tokenizer(card: ModelCard, characters: str, folder: Path) -> dict[str, int]:
    """Returns every token's id."""
    revision = hub.hub_revision(card.name, card.revision)
    tokenizer = AutoTokenizer.from_pretrained(card.name, revision=revision)
    tokenizer.save_pretrained(folder)
    grow = _grow_marian if card.architecture == "marian" else _grow_unigram
    return grow(tokenizer, characters, folder)


def _grow_unigram(tokenizer: Any, characters: str, folder: Path) -> dict[str, int]:
    file = folder / "tokenizer.json"
    whole = json.loads(file.read_bytes())
    pieces = whole["model"]["vocab"]
    rarest = min(score for _, score in pieces)
    later = sorted((t["id"], t["content"]) for t in whole["added_tokens"] if t["id"] >= len(pieces))
    pieces += [[token, rarest] for token in (*dict(later).values(), *characters)]
    file.write_text(json.dumps(whole, ensure_ascii=False), "utf-8")
    (folder / "spiece.model").unlink(missing_ok=True)
    return {piece: number for number, (piece, _) in enumerate(pieces)}


def _grow_marian(tokenizer: Any, characters: str, folder: Path) -> dict[str, int]:
    """Padding stays the last token, which is where CTranslate2 looks for it."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    if tokenizer.separate_vocabs:
        raise InputError("a Marian model with a vocabulary for each language cannot be trained")
    for file in (folder / "source.spm", folder / "target.spm"):
        proto = ModelProto.FromString(file.read_bytes())
        rarest = min(piece.score for piece in proto.pieces)
        for char in sorted(set(characters).difference(piece.piece for piece in proto.pieces)):
            proto.pieces.add(piece=char, score=rarest)
        file.write_bytes(proto.SerializeToString())
    old = sorted(tokenizer.encoder.keys() - {tokenizer.pad_token}, key=tokenizer.encoder.get)
    tokens = dict.fromkeys([*old, *characters, tokenizer.pad_token])
    ids = {token: number for number, token in enumerate(tokens)}
    (folder / "vocab.json").write_text(json.dumps(ids))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    MarianTokenizer(
        *files, source_lang=tokenizer.source_lang, target_lang=tokenizer.target_lang
    ).save_pretrained(folder)
    return ids


class Growth(TrainerCallback):  # type: ignore[misc]
    """Gives a model rows for new characters, and has them learn quickly enough.

    T5's embeddings are hundreds of times as large as its other weights, so Adam's steps would
    hardly move a new one. Marian's row for padding must not move at all: engines take it for zero.
    """

    def __init__(self, model: Any, ids: dict[str, int], characters: str) -> None:
        modules = (
            m for m in model.modules() if isinstance(m, torch.nn.Embedding | torch.nn.Linear)
        )
        size = model.config.vocab_size
        layers = [layer for layer in modules if len(layer.weight) == size]
        self._tables = list({id(layer.weight): layer.weight for layer in layers}.values())
        self._rows = [ids[char] for char in characters]
        with torch.no_grad():
            for table in self._tables:
                _fill(table, ids, characters)
        model.config.vocab_size = len(self._tables[0])
        self._gains = [
            [max(1, table.std().item() / _USUAL_WEIGHT)] * len(characters) for table in self._tables
        ]
        if model.config.model_type == "marian":
            self._move_padding(model, layers, ids["<pad>"])

    def _move_padding(self, model: Any, layers: list[Any], pad: int) -> None:
        bias = model.final_logits_bias
        model.final_logits_bias = torch.nn.functional.pad(bias, (0, pad + 1 - bias.shape[1]))
        model.config.decoder_vocab_size = pad + 1
        for config in (model.config, model.generation_config):
            config.pad_token_id = config.decoder_start_token_id = pad
        model.generation_config.bad_words_ids = [[pad]]
        for layer in layers:
            layer.padding_idx = pad
            layer.weight.data[pad] = 0
        self._rows.append(pad)
        self._gains = [[*gains, 0] for gains in self._gains]

    def on_pre_optimizer_step(self, *_: Any, **__: Any) -> None:
        self._before = [table.data[self._rows] for table in self._tables]

    def on_optimizer_step(self, *_: Any, **__: Any) -> None:
        for table, before, gains in zip(self._tables, self._before, self._gains, strict=True):
            step = table.data[self._rows] - before
            table.data[self._rows] = before + step * step.new_tensor(gains)[:, None]


def _fill(table: Any, ids: dict[str, int], characters: str) -> None:
    """A new character starts between the mean and its bare letter, or else the unknown token.

    So it is never likelier than that one until it has been learned.
    """
    mean, spare = table.data.mean(0), max(0, len(ids) - len(table))
    table.data = torch.cat([table.data, table.new_zeros(spare, table.shape[1])])
    for char in characters:
        bare = unicodedata.normalize("NFD", char)[0]
        like = bare if bare in ids and bare not in characters else "<unk>"
        table.data[ids[char]] = (table.data[ids[like]] + mean) / 2
