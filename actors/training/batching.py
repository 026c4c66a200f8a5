"""Examples as the trainer takes them: in a seeded order, in batches of like length, as tokens."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from docmt.actors.translator.models.families import Framing
from docmt.actors.translator.models.sentence_vocabulary import END, SentenceVocabulary
from docmt.schemas.form import Form
from docmt.schemas.languages import Pair

_IGNORED = -100
_SORTED = 50  # batches that are sorted by length together


class Examples(torch.utils.data.Dataset):  # type: ignore[misc]
    """They stay in Arrow, and become tokens only when their batch comes."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int) -> dict[str, Any]:
        return dict(self.table.slice(index, 1).to_pylist()[0])


class Order(torch.utils.data.Sampler):  # type: ignore[misc]
    """It depends on the seed and the epoch alone, so a resumed run is like an unbroken one."""

    def __init__(self, lengths: pa.ChunkedArray, batch: int, seed: int) -> None:
        self._lengths, self._batch, self._seed = lengths.to_numpy(), batch, seed
        self._epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        return len(self._lengths)

    def __iter__(self) -> Iterator[int]:
        chance = np.random.default_rng([self._seed, self._epoch])
        order = chance.permutation(len(self))
        whole, rest = np.split(order, [len(self) - len(self) % self._batch])
        pools = np.arange(len(whole)) // (self._batch * _SORTED)
        batches = whole[np.lexsort((self._lengths[whole], pools))].reshape(-1, self._batch)
        return iter([*chance.permutation(batches).ravel().tolist(), *rest.tolist()])


class Collator:
    """Cuts text into tokens with the engine's own code."""

    def __init__(
        self, vocabulary: SentenceVocabulary, ids: Mapping[str, int], form: Form, config: Any
    ) -> None:
        self._vocabulary, self._ids = vocabulary, ids
        self._pad, self._start = config.pad_token_id, config.decoder_start_token_id
        self._framings = {d.pair: Framing(d.prefix, d.source_tags) for d in form.directions}

    def __call__(self, examples: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        inputs, shown, labels = zip(*map(self._encode, examples), strict=True)
        return {
            "input_ids": _padded(inputs, self._pad),
            "attention_mask": _padded([[1] * len(ids) for ids in inputs], 0),
            "decoder_input_ids": _padded(shown, self._pad),
            "labels": _padded(labels, _IGNORED),
        }

    def _encode(self, example: Mapping[str, Any]) -> tuple[list[int], list[int], list[int]]:
        framing = self._framings[Pair(example["source_lang"], example["target_lang"])]
        read = framing.tokens(example["input"].removeprefix(framing.before), self._vocabulary)
        forced, target = (self._vocabulary.encode_target(example[n]) for n in ("forced", "target"))
        read_ids, written = ([self._ids[t] for t in own] for own in (read, [*forced, *target, END]))
        labels = [_IGNORED] * len(forced) + written[len(forced) :]
        return read_ids, [self._start, *written[:-1]], labels


def _padded(rows: Sequence[list[int]], filler: int) -> Any:
    width = max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows])
