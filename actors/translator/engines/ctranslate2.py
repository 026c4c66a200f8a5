"""CTranslate2, in int8: sentence-level models on CPUs or a GPU, and small chat models."""

import ctypes
import logging
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from docmt.actors import hub
from docmt.actors.translator.engines.batching import Batcher, Job, Search
from docmt.actors.translator.engines.conversion import converted
from docmt.actors.translator.engines.interface import Engine, Overflow, Reply, Request
from docmt.actors.translator.models import families, lookup
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.chat_vocabulary import ChatVocabulary
from docmt.actors.translator.models.sentence_vocabulary import END, SentenceVocabulary
from docmt.schemas.errors import EngineError
from docmt.schemas.lanes import current_lane
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)

_BATCH_TOKENS = {"cpu": 2560, "cuda": 16384}


class CTranslate2Engine(Engine):
    placement = "cpu or gpu"
    vocabulary: ChatVocabulary | SentenceVocabulary

    def __init__(self, card: ModelCard, settings: Settings) -> None:
        allow_avx512()
        import ctranslate2

        super().__init__(card, settings)
        on_gpu = not settings.threads and ctranslate2.get_cuda_device_count() and _has_cublas()
        device = "cuda" if on_gpu else "cpu"
        threads = settings.threads or _cores()
        # Sentences decode fastest on many one-thread workers. A conversation has one turn at a
        # time, so a chat model gets all the threads for it.
        workers = 2 if device == "cuda" else 1 if card.chat else threads
        arguments = {
            "device": device,
            "compute_type": "int8",
            "inter_threads": workers * settings.lanes,
            "intra_threads": max(1, threads // workers),
        } | settings.engine_args
        kind = ctranslate2.Generator if card.chat else ctranslate2.Translator
        try:
            self._model = kind(str(converted(card)), **arguments)
        except (RuntimeError, TypeError, ValueError) as error:
            raise EngineError(f"CTranslate2 could not load {card.name}: {error}") from error
        # A batch takes seconds and cannot be interrupted, so each lane has workers of its own.
        workers = self._model.num_generators if card.chat else self._model.num_translators
        self._batchers = [
            Batcher(
                self._continue if card.chat else self._translate,
                max(1, workers // settings.lanes),
                _BATCH_TOKENS.get(self._model.device, _BATCH_TOKENS["cpu"]),
            )
            for _ in range(settings.lanes)
        ]
        self.slots = settings.concurrency or (32 if card.chat else 8192)
        self._framing = cache(self._frame)

    @classmethod
    def describe(cls, settings: Settings, pairs: Collection[Pair]) -> ModelCard:
        if settings.model:
            return lookup.describe(settings, settings.model, pairs)
        if len(pairs) == 1:
            [pair] = pairs
            try:
                return lookup.describe(settings, lookup.opus_name(pair), pairs)
            except hub.NoSuchModel:
                log.info("There is no OPUS-MT model for %s.", pair)
        return lookup.describe(settings, families.DEFAULT_MULTILINGUAL_MODEL, pairs)

    @classmethod
    def load_vocabulary(cls, card: ModelCard) -> ChatVocabulary | SentenceVocabulary:
        return ChatVocabulary(card) if card.chat else SentenceVocabulary(card)

    def _frame(self, pair: Pair) -> families.Framing:
        assert isinstance(self.vocabulary, SentenceVocabulary)
        return families.frame(self.card, self.vocabulary, pair, self.settings.template)

    async def generate(self, request: Request) -> Reply:
        search = Search(request.beam, request.temperature, request.known_tokens_only)
        forced: tuple[str, ...] = ()
        if isinstance(self.vocabulary, ChatVocabulary):
            tokens = self.vocabulary.pieces(self.vocabulary.encode_chat(request.messages))
            room = self.room(len(tokens), request)
        else:
            framing = self._framing(request.pair)
            search = search._replace(best=request.best, target_tags=framing.target_tags)
            forced = self.vocabulary.encode_target(request.prefix)
            tokens = framing.tokens(request.messages[0]["content"], self.vocabulary)
            if len(tokens) > self.card.context_length:
                raise Overflow
            room = min(request.max_tokens, self.card.context_length) + len(forced)
        job = Job(tuple(tokens), room, search, forced)
        reply = await self._batchers[current_lane.get()].submit(job, remember=not self.card.chat)
        # The prefix is given back as it came, since it may have characters that the model lacks.
        return replace(reply, text=request.prefix + reply.text) if forced else reply

    def _translate(self, jobs: Sequence[Job]) -> list[Reply]:
        search = jobs[0].search
        prefixes = [[*search.target_tags, *job.prefix] for job in jobs]
        several = {"num_hypotheses": search.best, "return_scores": True, "length_penalty": 0}
        results = self._model.translate_batch(
            [list(job.tokens) for job in jobs],
            prefixes if any(prefixes) else None,
            max_input_length=0,  # the default cuts the input silently
            max_decoding_length=max(job.max_tokens for job in jobs),
            **_arguments(search) | (several if search.best > 1 else {}),
        )
        replies = []
        for job, prefix, result in zip(jobs, prefixes, results, strict=True):
            scored = zip(result.hypotheses, result.scores or [0], strict=True)
            first, *others = (self._reply(job, own[len(prefix) :], score) for own, score in scored)
            replies.append(replace(first, others=others) if others else first)
        return replies

    def _reply(self, job: Job, written: list[str], score: float) -> Reply:
        assert isinstance(self.vocabulary, SentenceVocabulary)
        ended = written[-1:] == [END]
        text = self.vocabulary.decode(written[:-1] if ended else written)
        gap = " " if job.prefix and text and written[0].startswith("▁") else ""
        return Reply(gap + text, not ended, len(job.tokens), len(written), score=score)

    def _continue(self, jobs: Sequence[Job]) -> list[Reply]:
        assert isinstance(self.vocabulary, ChatVocabulary)
        search = jobs[0].search
        ends = self.vocabulary.end_tokens
        # What a prompt has beyond the batch's shortest counts towards `max_length`.
        shortest = min(len(job.tokens) for job in jobs)
        results = self._model.generate_batch(
            [list(job.tokens) for job in jobs],
            max_length=max(len(job.tokens) - shortest + job.max_tokens for job in jobs),
            include_prompt_in_result=False,
            end_token=list(ends),
            **_arguments(search),
        )
        replies = []
        for job, result in zip(jobs, results, strict=True):
            ids = result.sequences_ids[0][: job.max_tokens]
            ended = bool(ids) and ids[-1] in ends
            replies.append(Reply(self.vocabulary.decode(ids), not ended, len(job.tokens), len(ids)))
        return replies

    @property
    def is_dead(self) -> bool:
        return any(batcher.has_failed for batcher in self._batchers)

    async def close(self) -> None:
        for batcher in self._batchers:
            batcher.close()


def _arguments(search: Search) -> dict[str, Any]:
    return {
        "beam_size": search.beam,
        "sampling_topk": 20 if search.temperature else 1,
        "sampling_temperature": search.temperature or 1,
        "disable_unk": search.known_tokens_only,
        "return_end_token": True,
    }


def _has_cublas() -> bool:
    """CTranslate2 loads this only at the first batch, and torch may bring another version."""
    try:
        ctypes.CDLL("libcublas.so.12")
    except OSError:
        log.warning("Using the CPU: on a GPU, CTranslate2 needs CUDA 12's libcublas.so.12.")
        return False
    return True


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def allow_avx512() -> None:
    """CTranslate2 has AVX-512 kernels, but uses them only when told to."""
    cpus = Path("/proc/cpuinfo")
    if cpus.exists() and {"avx512f", "avx512cd", "avx512vl", "avx512dq", "avx512bw"} <= set(
        cpus.read_text().split()
    ):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
