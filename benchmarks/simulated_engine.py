"""An engine that only takes time. Its reply is the source, and a word is a token."""

import asyncio

from docmt.actors.translator.engines.interface import Engine, Reply

SLOTS = 64
TOKENS_A_SECOND = 2500


class Instant(Engine):
    async def generate(self, request):
        text = request.messages[-1]["content"].rpartition("\n")[2]
        return Reply(text, output_tokens=len(text.split()))


class Simulated(Instant):
    """As on a GPU, one request runs no faster when the other slots are empty."""

    slots = SLOTS

    def __init__(self, card, settings):
        super().__init__(card, settings)
        self.free = asyncio.Semaphore(SLOTS)

    async def generate(self, request):
        reply = await super().generate(request)
        async with self.free:
            await asyncio.sleep(reply.output_tokens * SLOTS / TOKENS_A_SECOND)
        return reply


class SimulatedGpu(Simulated):
    placement = "gpu"


class InstantGpu(Instant):
    placement = "gpu"
