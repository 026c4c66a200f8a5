"""A server's parts, started and stopped together."""

import asyncio
import threading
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
        self.monitor.replicas = await asyncio.to_thread(self._engines.count)
        async with self.jobs.running():
            stopped = threading.Event()
            threading.Thread(target=self._keep_counting, args=[stopped], daemon=True).start()
            expiring = asyncio.create_task(self._keep_expiring())
            try:
                yield
            finally:
                stopped.set()
                expiring.cancel()

    def _keep_counting(self, stopped: threading.Event) -> None:
        """On a thread that nothing waits for, since it blocks while Ray is gone."""
        while not stopped.wait(1):
            self.monitor.sample()
            self.monitor.replicas = self._engines.count()

    async def _keep_expiring(self) -> None:
        while True:
            await asyncio.sleep(1)
            with suppress(OSError):
                await self.jobs.expire()

    @property
    def is_healthy(self) -> bool:
        return self.monitor.replicas >= min(1, self.offer.settings.min_replicas)

    def metrics(self) -> bytes:
        return self.monitor.render(self.requests.open, self.jobs.counts())
