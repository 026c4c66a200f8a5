import asyncio
import threading
from contextlib import ExitStack

import pytest

from tests.fakes import ENGINE, asked, pseudo
from tests.web.servers import running


@pytest.fixture
def serve(engine, tmp_path):
    """Starts a server, and gives its client."""
    with ExitStack() as stack:
        usual = {"engine": ENGINE, "jobs": tmp_path / "jobs"}
        yield lambda **options: stack.enter_context(running(**usual | options))


class Gate(threading.Event):
    """Until it is set, the engine is stuck on every text with the word "wait"."""

    stuck = 0

    async def reply(self, request):
        text = asked(request.messages)
        self.stuck += 1
        try:
            while "wait" in text and not self.is_set():
                await asyncio.sleep(0.01)
        finally:
            self.stuck -= 1
        return pseudo(text)


@pytest.fixture
def gate(engine, serve):
    gate = Gate()
    engine.script = gate.reply
    yield gate
    gate.set()


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with running(engine=ENGINE, jobs=tmp_path_factory.mktemp("jobs")) as client:
        yield client
