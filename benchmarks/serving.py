"""`docmt serve` beside the batch path on the same engine: throughput, and a short request's time"""

import asyncio
import random
import time
from statistics import median, quantiles

import docmt as library
from benchmarks.harness import docmt, judge, read_documents, show, write_documents
from benchmarks.servers import EN_DE, SIMULATED, server, session, submit, timed, until
from benchmarks.simulated import uneven_documents

CORPUS = "ted/en-de.jsonl"
CLIENTS = 64
T5 = "google-t5/t5-small"
SHORT = "The harbour office opens at {} minutes after the ferry has left."


def in_pages(talks, copies):
    """Documents of ten sentences. None is like another, since repeats cost CTranslate2 nothing."""
    sources = [segment["source"] for talk in talks for segment in talk["segments"]]
    sources = [
        f"{'So, ' * (copy % 2)}{'well, ' * (copy // 2)}{s}" for copy in copies for s in sources
    ]
    return [{"segments": sources[at : at + 10]} for at in range(0, len(sources), 10)]


async def at_once(http, documents):
    waiting, began = iter(documents), time.perf_counter()

    async def client():
        for document in waiting:
            status, body, _ = await timed(http.post("/v1/translate", json=document))
            assert status == 200, body

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return time.perf_counter() - began


async def short(http, numbers):
    seconds = []
    for number in numbers:
        seconds.append(
            (await timed(http.post("/v1/translate", json={"text": SHORT.format(number)})))[2]
        )
        await asyncio.sleep(0.05)
    return seconds


def short_here(settings, numbers):
    seconds = []
    with library.Translator(source_lang="en", target_lang="de", **settings) as translator:
        translator.translate("Hello.")
        for number in numbers:
            began = time.perf_counter()
            translator.translate(SHORT.format(number))
            seconds.append(time.perf_counter() - began)
            time.sleep(0.05)
    return seconds


async def measure(process, documents, large):
    async with session(process) as http:
        await short(http, range(3))
        idle = await short(http, range(10, 60))
        seconds = await at_once(http, documents)
        began, job = time.perf_counter(), await submit(http, large)
        await until(http, job, lambda state: state["done"])
        busy = await short(http, range(60, 100))
        assert (await until(http, job, bool))["state"] == "running"
        await until(http, job, lambda state: state["state"] == "finished")
        return seconds, time.perf_counter() - began, idle, busy


def compare(scratch, options, settings, documents, large):
    scratch.mkdir()
    path, large = (
        write_documents(scratch / f"{n}.jsonl", d) for n, d in enumerate([documents, large])
    )
    batch = {
        command: docmt(command, path, "-o", scratch / command, *EN_DE, *options)["work"]
        for command in ("translate", "translate-corpus")
    }
    whole = docmt("translate-corpus", large, "-o", scratch / "large", *EN_DE, *options)["work"]
    here = short_here(settings, range(10, 60))
    with server(scratch, options) as process:
        seconds, job, idle, busy = asyncio.run(measure(process, documents, large))
    show(f"{CLIENTS} clients, seconds", f"{seconds:.1f}", f"{len(documents):,} documents")
    for command, own in batch.items():
        judge(f"  throughput / that of docmt {command}", own / seconds, least=0.85)
    show("a job and 40 requests / translate-corpus", f"{whole / job:.2f}", f"{job:.1f} s")
    for name, own in {"in process": here, "idle": idle, "beside a job": busy}.items():
        slowest = f"95%: {1000 * quantiles(own, n=20)[-1]:.0f}"
        show(f"a short request {name}, ms", f"{1000 * median(own):.1f}", slowest)
    judge("  added, ms", 1000 * (median(idle) - median(here)), most=30)
    judge("  beside a job / idle", median(busy) / median(idle), most=3)


def run(corpus, scratch):
    print("The simulated engine")
    settings = {"engine": SIMULATED[-1], "checks": False}
    chance = random.Random(0)
    documents = [{"segments": d["segments"][:10]} for d in uneven_documents(2000, chance)]
    compare(scratch / "simulated", SIMULATED, settings, documents, uneven_documents(1000, chance))
    print("t5-small")
    talks = read_documents(corpus)
    pages = in_pages(talks, range(3)), in_pages(talks, range(3, 6))
    compare(scratch / "t5", ["--model", T5], {"model": T5}, *pages)
