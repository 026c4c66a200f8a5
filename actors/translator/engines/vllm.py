"""vLLM's asynchronous engine, in this process. One instance is one replica."""

import gc
import os
from collections.abc import Collection
from itertools import count
from typing import Any

from docmt.actors import extras, hub
from docmt.actors.translator.engines.beam import beam_search
from docmt.actors.translator.engines.interface import Declined, Engine, Reply, Request
from docmt.actors.translator.models import lookup
from docmt.actors.translator.models.card import ModelCard
from docmt.actors.translator.models.chat_vocabulary import ChatVocabulary
from docmt.actors.translator.models.families import DEFAULT_CHAT_MODEL
from docmt.schemas.errors import EngineError, InputError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings

ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",  # a replica never spans machines
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_LOGGING_STREAM": "ext://sys.stderr",  # stdout may be carrying the translation
    "VLLM_LOGGING_LEVEL": "WARNING",
}


class VllmEngine(Engine):
    placement = "gpu"
    vocabulary: ChatVocabulary

    def __init__(self, card: ModelCard, settings: Settings) -> None:
        for name, value in ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        super().__init__(card, settings)
        from vllm import AsyncEngineArgs
        from vllm.v1.engine.async_llm import AsyncLLM

        arguments: dict[str, Any] = {
            "model": card.name,
            "revision": hub.hub_revision(card.name, card.revision),
            "max_model_len": card.context_length,
            "tensor_parallel_size": settings.tensor_parallel,
            "max_num_seqs": settings.concurrency,
            "enable_prefix_caching": True,
            "generation_config": "vllm",  # else the model's own sampling defaults apply
            "disable_log_stats": True,
        }
        if settings.tensor_parallel > 1:
            arguments["distributed_executor_backend"] = "mp"  # not Ray: the actor has the GPUs
        try:
            self._llm = AsyncLLM.from_engine_args(
                AsyncEngineArgs(**arguments | settings.engine_args)
            )
        except Exception as error:
            raise EngineError(f"vLLM could not load {card.name}: {error}") from error
        config = self._llm.vllm_config
        self.cache_tokens = config.cache_config.kv_cache_size_tokens
        # A few requests wait inside vLLM, to fill the places of conversations between two turns.
        self.slots = settings.concurrency or config.scheduler_config.max_num_seqs * 9 // 8
        self._request_ids = map(str, count())

    @classmethod
    def describe(cls, settings: Settings, pairs: Collection[Pair]) -> ModelCard:
        extras.require("vllm", "--engine vllm")
        if "max_model_len" in settings.engine_args:
            raise InputError("give --context-length in place of max_model_len in --engine-args")
        card = lookup.describe(settings, settings.model or DEFAULT_CHAT_MODEL, pairs)
        if not card.chat:
            raise InputError(f"vLLM cannot run {card.name}; use --engine ctranslate2")
        return card

    @classmethod
    def load_vocabulary(cls, card: ModelCard) -> ChatVocabulary:
        return ChatVocabulary(card)

    async def generate(self, request: Request) -> Reply:
        prompt = self.vocabulary.encode_chat(request.messages)
        room = self.room(len(prompt), request)
        if request.beam > 1:
            ids, ended = await beam_search(
                lambda written, top: self._next_tokens([*prompt, *written], top),
                request.beam,
                room,
                self.vocabulary.end_tokens,
            )
            return Reply(self.vocabulary.decode(ids), not ended, len(prompt), len(ids))
        output = await self._decode(prompt, **self.sampling(request, room))
        ids, ended = output.outputs[0].token_ids, output.outputs[0].finish_reason == "stop"
        text = self.vocabulary.decode(ids)
        return Reply(text, not ended, len(prompt), len(ids), output.num_cached_tokens)

    def sampling(self, request: Request, room: int) -> dict[str, Any]:
        """The arguments of vLLM's `SamplingParams`."""
        seed = request.seed if request.temperature else None
        return {"max_tokens": room, "temperature": request.temperature, "seed": seed}

    async def _next_tokens(self, prompt: list[int], top: int) -> dict[int, float]:
        output = await self._decode(prompt, max_tokens=1, temperature=0, logprobs=top)
        return {token: entry.logprob for token, entry in output.outputs[0].logprobs[0].items()}

    async def _decode(self, prompt: list[int], **sampling: Any) -> Any:
        from vllm.exceptions import VLLMError
        from vllm.inputs import tokens_input
        from vllm.sampling_params import RequestOutputKind, SamplingParams

        params = SamplingParams(
            **sampling, detokenize=False, output_kind=RequestOutputKind.FINAL_ONLY
        )
        llm = self._llm
        try:
            outputs = llm.generate(tokens_input(prompt), params, next(self._request_ids))
            return [output async for output in outputs][-1]
        except VLLMError as error:
            if llm.errored:
                raise EngineError(f"vLLM's engine died: {error}") from error
            raise Declined(f"vLLM declined the request: {error.__cause__ or error}") from error

    @property
    def is_dead(self) -> bool:
        return bool(self._llm.errored)

    async def close(self) -> None:
        self._llm.shutdown()
        del self._llm
        gc.collect()  # collected only at exit, it would print a traceback
