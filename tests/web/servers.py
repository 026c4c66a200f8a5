"""A server in this process, without Ray; and a client for any server."""

import asyncio
import socket
import threading
from contextlib import aclosing, contextmanager
from copy import deepcopy

import requests
import uvicorn

from docmt.actors.postedit.local import LocalEditor
from docmt.pipelines.configuration import load_server_settings
from docmt.pipelines.pools.event_loop import EventLoop
from docmt.pipelines.serving.engines import Engines
from docmt.pipelines.serving.job_run import run_job
from docmt.pipelines.serving.offer import Offer
from docmt.pipelines.serving.service import Service
from docmt.pipelines.serving.worker import Worker
from docmt.web.app import build
from tests.commands.processes import wait_for
from tests.samples import EN_DE


class Client(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **{"timeout": 120} | options)

    def translate(self, document, **options):
        row = {"text": document} if isinstance(document, str) else document
        return self.post("/v1/translate", json=EN_DE | row, **options)

    def upload(self, files, **fields):
        return self.post("/v1/jobs", files=[("file", each) for each in files.items()], data=fields)

    def submit(self, files, **fields):
        """The job's path."""
        response = self.upload(files, **EN_DE | fields)
        assert response.status_code == 202, response.text
        return response.headers["Location"]

    def ended(self, job):
        wait_for(lambda: self.get(job).json()["state"] not in ("queued", "running"))
        return self.get(job).json()

    def figure(self, name):
        lines = self.get("/metrics").text.splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(f"docmt_{name} "))


class OneWorker(Engines):
    """On a loop of its own, and with copies of all that it is sent, as in another process."""

    def __init__(self, offer):
        self.loop, self.up = EventLoop(), 1
        self._worker = Worker(offer.card, offer.settings, [LocalEditor(offer.settings.aligner)])

    async def call(self, order):
        here, updates = asyncio.get_running_loop(), asyncio.Queue()

        async def relay():
            async with aclosing(self._worker.translate(deepcopy(order))) as own:
                async for update in own:
                    here.call_soon_threadsafe(updates.put_nowait, update)

        relaying = self.loop.start(relay())
        try:
            while True:
                yield await updates.get()
        finally:
            relaying.cancel()

    def count(self):
        return self.up


@contextmanager
def running(key=None, **options):
    offer = Offer.of(load_server_settings(**options), has_gpu=lambda: False)
    engines = OneWorker(offer)
    service = Service(
        offer, engines, lambda folder: asyncio.to_thread(run_job, folder, offer.settings, engines)
    )
    server = uvicorn.Server(
        uvicorn.Config(build(service, key), log_config=None, ws="none", timeout_graceful_shutdown=1)
    )
    with socket.socket(proto=socket.IPPROTO_TCP) as door:
        door.bind(("127.0.0.1", 0))
        thread = threading.Thread(target=server.run, args=[[door]], daemon=True)
        thread.start()
        wait_for(lambda: server.started or not thread.is_alive())
        with Client(f"http://127.0.0.1:{door.getsockname()[1]}") as client:
            client.service, client.engines = service, engines
            yield client
        server.should_exit = True
        thread.join(20)
        engines.loop.close()
        assert not thread.is_alive()
