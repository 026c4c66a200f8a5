"""Stand-ins for a model: a pseudo-translation, an engine, and an OpenAI-compatible server."""

import asyncio
import codecs
import json
import os
import random
import re
import socket
import zlib
from pathlib import Path

from aiohttp import web

from docmt.actors.language import protection
from docmt.actors.translator.engines.interface import Engine, Reply
from docmt.actors.translator.models import lookup
from docmt.pipelines.pools.event_loop import EventLoop
from docmt.schemas.errors import EngineError

ENGINE = "tests.fakes:FakeEngine"
POISON = "This sentence ends the process."
FATAL = "This sentence ends the engine, the first time that it is logged."
_GERMAN = {
    size: words.split()
    for size, words in {
        2: "zu es er um ob ja",
        3: "und der die das ist ein sie mit auf wir",
        4: "sich auch noch nach wird sind aber oder",
        5: "nicht einen durch wurde schon gegen heute",
        6: "werden wieder können müssen wollen",
        7: "bereits während sollten gemacht",
        8: "zwischen vergeben gestellt zusammen",
    }.items()
}


def pseudo(text, words=_GERMAN):
    """Each word becomes a German one of like length. Links, numbers and markers stay."""

    def replaced(word):
        choices = words[min(max(len(word[0]), 2), 8)]
        return choices[zlib.crc32(word[0].encode()) % len(choices)]

    kept = [found.span() for found in protection.find(text)]
    kept += [found.span() for found in re.finditer(r"\[X?\d+\]|<\u2060[^>]*>", text)]
    kept, parts = protection.merged(text, kept), []
    for (start, end), (a, b) in zip(protection.between(text, kept), [*kept, (0, 0)], strict=True):
        parts += [re.sub(r"[^\W\d_]+", replaced, text[start:end]), text[a:b]]
    return "".join(parts)


def asked(messages):
    """The text that a prompt in the default wording asks for."""
    return re.split(r"Translate into [^:\n]+:\n", messages[-1]["content"])[-1]


class FakeEngine(Engine):
    """Pseudo-translates. Tests in this process set `script`; others set FAKE_* variables."""

    script = None
    requests = []  # noqa: RUF012
    is_dead = False

    def __init__(self, card, settings):
        super().__init__(card, settings)
        self.slots = settings.concurrency or self.slots

    async def generate(self, request):
        FakeEngine.requests.append(request)
        text = asked(request.messages)
        self.room(sum(self.vocabulary.count(m["content"]) for m in request.messages), request)
        is_slow = Path(os.environ.get("FAKE_BRAKE", "/")).exists()
        await asyncio.sleep(is_slow * float(os.environ.get("FAKE_DELAY", 0)))
        if text == POISON:
            os._exit(1)
        if log := os.environ.get("FAKE_LOG"):
            self.is_dead |= text == FATAL and FATAL not in Path(log).read_text()
            entry = {"pid": os.getpid(), "text": text, "code": protection.__file__}
            with Path(log).open("a") as file:
                file.write(json.dumps(entry) + "\n")
        if self.is_dead:
            raise EngineError("the engine has died")
        reply = FakeEngine.script(request) if FakeEngine.script else pseudo(text)
        reply = await reply if asyncio.iscoroutine(reply) else reply
        return Reply(reply, output_tokens=len(reply.split())) if isinstance(reply, str) else reply


class FakeGpuEngine(FakeEngine):
    placement = "gpu"


class OversizedEngine(FakeEngine):
    def __init__(self, card, settings):
        os._exit(1)


def reversible(text):
    """ROT13, but for tags and links. Doing it twice gives the text back."""
    kept = [found.span() for found in protection.find(text)]
    parts = zip(protection.between(text, kept), [*kept, (0, 0)], strict=True)
    return "".join(codecs.encode(text[a:b], "rot13") + text[c:d] for (a, b), (c, d) in parts)


class ReversibleEngine(Engine):
    async def generate(self, request):
        return Reply(reversible(asked(request.messages)))


class HostileEngine(Engine):
    """Drops, doubles, swaps and invents tags, and writes what would be markup in some format."""

    JUNK = (
        "<g9> </g1> <x7/> <b> </p> & &amp; ]]> --> * ** _ ` [ ]( | # \" ' \\ % %s { {\\ \x0b - 1."
    )

    async def generate(self, request):
        text = asked(request.messages)
        chance = random.Random(text)
        words = [word for word in re.split(r"(<[^<> ]+>)| ", pseudo(text)) if word]
        words = [w for w in words for _ in range(chance.choice([0, 1, 1, 2]) if w[0] == "<" else 1)]
        for junk in chance.sample(self.JUNK.split(" "), 3):
            words.insert(chance.randint(0, len(words)), junk)
        if chance.random() < 0.3:
            chance.shuffle(words)
        return Reply(" ".join(words))


class PinningEngine(FakeEngine):
    """Looks its model up as the real engines do."""

    @classmethod
    def describe(cls, settings, pairs):
        return lookup.describe(settings, settings.model, pairs)


class FakeServer:
    """`script(body)` may return a reply's text, an aiohttp response, or None for the usual."""

    def __init__(self):
        self.script = lambda body: None
        self.models = [{"id": "fake-model"}]
        self.bodies, self.headers = [], []
        self.delay = self.in_flight = self.most_in_flight = 0
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/v1"
        self._loop = EventLoop()
        self._loop.run(self._start())

    async def _start(self):
        app = web.Application(client_max_size=1 << 26)
        app.router.add_get("/v1/models", self._list)
        app.router.add_post("/v1/chat/completions", self._complete)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket).start()

    async def _list(self, request):
        return web.json_response({"data": self.models})

    async def _complete(self, request):
        self.bodies.append(body := await request.json())
        self.headers.append(request.headers)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        await asyncio.sleep(self.delay)
        self.in_flight -= 1
        reply = self.script(body)
        if reply == "hang up":
            request.transport.abort()
        if isinstance(reply, web.Response):
            return reply
        return completion(pseudo(asked(body["messages"])) if reply is None else reply)

    def close(self):
        self._loop.run(self._runner.cleanup())
        self._loop.close()


def completion(text, finish_reason="stop", **usage):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return web.json_response({"choices": [choice], "usage": usage})
