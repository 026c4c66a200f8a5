"""Any server with OpenAI's chat API: vLLM, llama.cpp, Ollama, or a hosted one."""

import asyncio
import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from docmt.actors.translator.engines.endpoint import Endpoint, HttpFault
from docmt.actors.translator.engines.interface import Declined, Engine, Overflow, Reply, Request
from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.errors import EngineError, InputError
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings

_OVERFLOW = re.compile(r"context[ _](length|size|window)|max_model_len|too (long|large)", re.I)
_OLLAMA_CONTEXT = 4096  # its default, which it does not report; it cuts longer prompts silently
_MOST_DECLINED_IN_A_ROW = 100


class OpenAIEngine(Engine):
    def __init__(self, card: ModelCard, settings: Settings) -> None:
        super().__init__(card, settings)
        self.slots = settings.concurrency or self.slots
        self._endpoint = Endpoint(settings)
        self._in_flight = asyncio.Semaphore(self.slots)
        self._declined_in_a_row = 0

    @classmethod
    def describe(cls, settings: Settings, pairs: Collection[Pair]) -> ModelCard:
        with ThreadPoolExecutor(1) as thread:  # this thread may have a running loop already
            listed = thread.submit(asyncio.run, _list_models(settings)).result()
        if settings.model is None and len(listed) != 1:
            offer = ", ".join(list(listed)[:20]) or "none"
            raise InputError(f"name a model with --model; the server lists {offer}")
        name = settings.model or next(iter(listed))
        entry = listed.get(name) or next(iter(listed.values()), {})
        server = entry.get("owned_by")
        if settings.beam > 1 and server != "vllm":
            raise InputError("of the servers, only vLLM's has beam search; leave out --beam")
        longest = entry.get("max_model_len") or (entry.get("meta") or {}).get("n_ctx")
        if server == "library":
            longest = settings.context_length or _OLLAMA_CONTEXT
        return ModelCard.of(settings, name, longest, server=server)

    async def generate(self, request: Request) -> Reply:
        prompt_tokens = sum(self.vocabulary.count(m["content"]) + 4 for m in request.messages)
        body = self._body(request, self.room(prompt_tokens, request))
        async with self._in_flight:
            try:
                reply = await self._endpoint.call("chat/completions", body, _read_reply)
            except HttpFault as fault:
                raise await self._blame(fault, request) from fault
        self._declined_in_a_row = 0
        return reply

    def _body(self, request: Request, max_tokens: int) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.card.name,
            "messages": request.messages,
            "max_tokens": max_tokens,
            "temperature": request.temperature,
            "seed": request.seed if request.temperature else None,
        }
        if self.card.server in ("vllm", "llamacpp"):  # hosted servers refuse unknown fields
            body["chat_template_kwargs"] = {"enable_thinking": False}
        if request.beam > 1:
            body |= {"use_beam_search": True, "n": request.beam}
        return {k: v for k, v in (body | self.settings.engine_args).items() if v is not None}

    async def _blame(self, fault: HttpFault, request: Request) -> Exception:
        """Tell a request that cannot be served from a server that cannot serve."""
        if fault.status in (400, 413, 422, 500) and _OVERFLOW.search(str(fault)):
            return Overflow()
        self._declined_in_a_row += 1
        if fault.about_the_server or self._declined_in_a_row >= _MOST_DECLINED_IN_A_ROW:
            return EngineError(str(fault))
        harmless = [message | {"content": "Hello"} for message in request.messages[:2]]
        if harmless[-1]["role"] == "assistant":
            harmless.pop()
        probe = self._body(Request(harmless, request.pair, 16, request.beam), 16)
        try:
            await self._endpoint.call("chat/completions", probe, _read_reply, attempts=2)
        except HttpFault:
            return EngineError(str(fault))
        return Declined(str(fault))

    async def close(self) -> None:
        await self._endpoint.close()


async def _list_models(settings: Settings) -> dict[str, dict[str, Any]]:
    endpoint = Endpoint(settings)
    try:
        return await endpoint.call(
            "models", None, lambda body: {m["id"]: m for m in body["data"]}, attempts=4
        )
    except HttpFault as fault:
        if settings.model and fault.status in (200, 403, 404, 405, 501):
            return {}  # it serves, but does not list
        raise EngineError(str(fault)) from fault
    finally:
        await endpoint.close()


def _read_reply(body: Any) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    return Reply(
        # A token cut in half can arrive as a lone surrogate, which cannot be stored.
        re.sub("[\ud800-\udfff]", "\ufffd", choice["message"].get("content") or ""),
        cut_off=choice.get("finish_reason") in ("length", "content_filter", "abort", "error"),
        prompt_tokens=usage.get("prompt_tokens") or 0,
        output_tokens=usage.get("completion_tokens") or 0,
        cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
    )
