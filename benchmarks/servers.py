"""A server in a process of its own, and clients for it."""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import aiohttp

from benchmarks.harness import ROOT

EN_DE = ["--from", "en", "--to", "de"]
SIMULATED = ["--no-checks", "--engine", "benchmarks.simulated_engine:Simulated"]


@contextmanager
def server(scratch, options):
    """Its process, which has its `url`."""
    command = [sys.executable, "-m", "docmt", "serve", "--port", "0", "--jobs", scratch / "jobs"]
    with subprocess.Popen(
        [*command, *EN_DE, *options],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        found = (re.search(r"Serving at (\S+),", line) for line in process.stderr)
        process.url = next(filter(None, found))[1]
        try:
            yield process
        finally:
            process.terminate()
            process.communicate()


def session(process):
    return aiohttp.ClientSession(process.url, connector=aiohttp.TCPConnector(limit=0))


async def timed(call):
    """A call's status, body and seconds."""
    began = time.perf_counter()
    async with call as response:
        return response.status, await response.read(), time.perf_counter() - began


async def submit(http, path):
    """The job's path, if it was accepted."""
    form = aiohttp.FormData()
    form.add_field("file", path.read_bytes(), filename=path.name)
    status, body, _ = await timed(http.post("/v1/jobs", data=form))
    assert status in (202, 429), body
    return f"/v1/jobs/{json.loads(body)['id']}" if status == 202 else None


async def until(http, job, condition):
    while not condition(state := json.loads((await timed(http.get(job)))[1])):
        await asyncio.sleep(0.1)
    return state
