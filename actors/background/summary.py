"""Alsuhaibani et al., section V-A: an abstractive summary of each third of a note."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from docmt.actors import hub
from docmt.actors.background import Condenser
from docmt.actors.background.parts import thirds
from docmt.actors.hardware import batches, placed
from docmt.actors.language.splitting import sentences

_MOST_READ = 512  # tokens of a third; every summariser takes so many
_MOST_WRITTEN = 40
_BATCH_TOKENS = {"cpu": 2048, "cuda": 32768}


class Summary(Condenser):
    def __init__(self, model: hub.Model, on_gpu: bool) -> None:
        self._device, dtype = placed(on_gpu, "auto")
        revision = hub.hub_revision(*model)
        self._tokenizer = AutoTokenizer.from_pretrained(model.name, revision=revision)
        self._model = AutoModelForSeq2SeqLM.from_pretrained(
            model.name, revision=revision, dtype=dtype
        ).to(self._device)
        tasks = getattr(self._model.config, "task_specific_params", None) or {}
        self._prefix = tasks.get("summarization", {}).get("prefix", "")

    def condense(self, notes: Sequence[str], language: str) -> list[str]:
        """A summariser invents what a short text does not give it, so that stays as it is."""
        parts = [thirds(note, language) if self._is_long(note, 3) else [] for note in notes]
        long = {part for own in parts for part in own if self._is_long(part, 1)}
        sizes = {part: min(len(self._tokens(part)), _MOST_READ) for part in sorted(long)}
        summaries: dict[str, str] = {}
        for batch in batches(sizes, _BATCH_TOKENS[self._device]):
            written = (_whole_sentences(text, language) for text in self._summarise(batch))
            summaries |= zip(batch, written, strict=True)
        return [
            " ".join(summaries.get(part) or part for part in own) or note
            for note, own in zip(notes, parts, strict=True)
        ]

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer(text, verbose=False)["input_ids"])

    def _is_long(self, text: str, parts: int) -> bool:
        return len(self._tokens(text)) > parts * _MOST_WRITTEN

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _summarise(self, texts: list[str]) -> list[str]:
        inputs = self._tokenizer(
            [self._prefix + text for text in texts],
            max_length=_MOST_READ,
            truncation=True,
            padding=True,
            split_special_tokens=True,
            return_token_type_ids=False,
            return_tensors="pt",
        )
        written = self._model.generate(
            **inputs.to(self._device),
            min_length=0,
            max_new_tokens=_MOST_WRITTEN,
            num_beams=1,
            do_sample=False,
            no_repeat_ngram_size=3,
        )
        return list(self._tokenizer.batch_decode(written, skip_special_tokens=True))


def _whole_sentences(text: str, language: str) -> str:
    """Without a last one that the limit has cut off, unless it is the only one."""
    found = sentences(text, language)
    return text[: found[-2][1]] if found[1:] and text[-1].isalnum() else text.strip()
