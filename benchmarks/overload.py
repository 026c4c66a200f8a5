"""`docmt serve` at ten times the load that its simulated engine can take, and then killed"""

import asyncio
import json
import random
import time
from collections import Counter, defaultdict
from contextlib import suppress
from statistics import median

import psutil

from benchmarks.harness import judge, show, write_documents
from benchmarks.servers import SIMULATED, server, session, submit, timed, until
from benchmarks.simulated import uneven_documents
from benchmarks.simulated_engine import TOKENS_A_SECOND

SECONDS = 180
DOCUMENT = {"segments": [" ".join(["word"] * 20)] * 3}
RATE = 10 * TOKENS_A_SECOND / 60


def memory(process):
    """Of the server and all of Ray, in MiB."""
    total = 0
    for each in (own := psutil.Process(process.pid), *own.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total / 2**20


async def flood(process, upload):
    seconds, jobs, sizes = defaultdict(list), [], []

    async def every(interval, call):
        """On time, however long the answers take."""
        began = time.perf_counter()
        async with asyncio.TaskGroup() as tasks:
            for number in range(int(SECONDS / interval)):
                await asyncio.sleep(began + number * interval - time.perf_counter())
                tasks.create_task(call())

    async def note(name, call):
        status, _, taken = await timed(call)
        seconds[name, status].append(taken)

    async def send_job():
        jobs.append(await submit(http, upload))

    async def weigh():
        sizes.append(await asyncio.to_thread(memory, process))

    async with session(process) as http:
        await send_job()
        await asyncio.gather(
            every(1 / RATE, lambda: note("translate", http.post("/v1/translate", json=DOCUMENT))),
            every(0.2, send_job),
            every(0.5, lambda: note("health", http.get("/healthz"))),
            every(0.5, lambda: note("poll", http.get(jobs[0]))),
            every(SECONDS / 6, weigh),
        )
    return seconds, jobs, sizes


async def results(process, jobs):
    async with session(process) as http:
        for job in jobs:
            await until(http, job, lambda state: state["state"] not in ("queued", "running"))
        return [(await timed(http.get(f"{job}/result")))[1] for job in jobs]


def run(corpus, scratch):
    documents = list(uneven_documents(20, random.Random(0)))
    upload = write_documents(scratch / "upload.jsonl", documents)
    with server(scratch, SIMULATED) as process:
        seconds, jobs, sizes = asyncio.run(flood(process, upload))
        process.kill()
    for (name, status), own in sorted(seconds.items()):
        times = f"median {1000 * median(own):,.0f} ms, slowest {1000 * max(own):,.0f} ms"
        show(f"{name}: {status}", f"{len(own):,}", times)
    show("jobs accepted, refused", str([*Counter(map(bool, jobs)).values()]))
    show(f"MiB, every {SECONDS // 6} s", "", " ".join(f"{size:,.0f}" for size in sizes))
    judge("memory at the end / after the first 30 s", sizes[-1] / sizes[1], most=1.1)
    with server(scratch, SIMULATED) as process:
        outputs = asyncio.run(results(process, [*filter(None, jobs)]))
    expected = [document["segments"] for document in documents]
    lost = sum(
        [
            [s["translation"] for s in json.loads(line).get("segments", [])]
            for line in own.splitlines()
        ]
        != expected
        for own in outputs
    )
    judge("accepted jobs lost or wrong after kill -9", lost, most=0)
