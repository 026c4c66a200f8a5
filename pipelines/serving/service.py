"""A server's parts, started and stopped together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from docmt.pipelines.serving.engines import Engines
from docmt.pipelines.serving.jobs import Jobs, Launch
from docmt.pipelines.serving.monitor import Monitor
from docmt.pipelines.serving.offer import Offer
from docmt.pipelines.serving.requests import Requests


class Service:
    def __init__(self, offer: Offer, engines: Engines, launch: Launch) -> None:
        self.offer, self._engines = offer, engines
        self.monitor = Monitor()
        self.requests = Requests(offer, engines, self.monitor)
        self.jobs = Jobs(offer, launch, self.monitor)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        await self._look()
        async with self.jobs.running():
            looking = asyncio.create_task(self._keep_looking())
            try:
                yield
            finally:
                looking.cancel()

    async def _keep_looking(self) -> None:
        while True:
            await asyncio.sleep(1)
            with suppress(OSError):
                await self.jobs.expire()
            await self._look()

    async def _look(self) -> None:
        self.monitor.sample()
        self.monitor.replicas = await asyncio.to_thread(self._engines.count)

    @property
    def is_healthy(self) -> bool:
        return self.monitor.replicas >= min(1, self.offer.settings.min_replicas)

    def metrics(self) -> bytes:
        return self.monitor.render(self.requests.open, self.jobs.counts())
