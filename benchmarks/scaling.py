"""One simulated GPU and eight, on a cluster of four nodes and a head; and the driver's ceiling"""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from benchmarks.harness import docmt, judge, show, write_documents
from benchmarks.simulated import uneven_documents
from benchmarks.simulated_engine import TOKENS_A_SECOND
from tests.clusters import cluster

OPTIONS = ["--from", "en", "--to", "de", "--no-checks"]
DRIVER = {"driver": "translate-corpus", "reader": "ray::Read", "mailbox": "ray::Mailbox"}


def translate(scratch, nodes, documents, engine, replicas):
    name = f"{engine}-{documents}"
    path = write_documents(scratch / f"{name}.jsonl", uneven_documents(documents, random.Random(0)))
    options = [
        *OPTIONS,
        "--engine",
        f"benchmarks.simulated_engine:{engine}",
        "--replicas",
        replicas,
    ]
    return docmt("translate-corpus", path, "-o", scratch / name, *options, **nodes.variables)


def with_processor_seconds(work):
    """Its result, and the time that each process on the driver's node has had."""
    seconds = dict.fromkeys(DRIVER, 0)
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work)
        while not result.done():
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    title = " ".join(process.cmdline())
                    for name in (name for name, mark in DRIVER.items() if mark in title):
                        seconds[name] = max(seconds[name], sum(process.cpu_times()[:2]))
            time.sleep(0.5)
    return result.result(), seconds


def run(corpus, scratch):
    with cluster(4, gpus=2) as nodes:
        speeds = []
        for replicas in (1, 8):
            summary = translate(scratch, nodes, 1500 * replicas, "SimulatedGpu", replicas)
            speeds.append(summary["usage"]["output_tokens"] / summary["work"])
            show(f"{replicas}, tokens a second", f"{speeds[-1]:,.0f}", str(summary["seconds"]))
        judge("8 / 8 times 1", speeds[1] / 8 / speeds[0], least=0.9)

        # The replicas share the driver's cores here, so its own time is what tells its ceiling.
        (small, before), (large, after) = (
            with_processor_seconds(lambda n=n: translate(scratch, nodes, n, "InstantGpu", 8))
            for n in (15_000, 60_000)
        )
    segments, tokens = (
        large["usage"][n] - small["usage"][n] for n in ("segments", "output_tokens")
    )
    reached = large["usage"]["segments"] / large["work"]
    show(
        "an engine that takes no time, segments a second", f"{reached:,.0f}", str(large["seconds"])
    )
    for name in DRIVER:
        seconds = after[name] - before[name]
        gpus = f"{tokens / seconds / TOKENS_A_SECOND:,.0f} simulated GPUs"
        show(f"the {name}, segments a second of its core", f"{segments / seconds:,.0f}", gpus)
