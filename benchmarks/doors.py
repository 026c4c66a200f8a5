"""Each command through each door, in seconds, beside a script for the bare engine or library"""

import asyncio
import time
from statistics import median

import docmt as library
from benchmarks import prose
from benchmarks.harness import docmt, judge, python, read_documents, show, timed, write_documents
from benchmarks.sentences import MODEL
from benchmarks.servers import server, session, submit, until

SIZES = {"a page": (20, 3), "usual": (1000, 3), "tenfold": (10_000, 1)}
"""Sentences, and rounds."""
HELLO = {"source_lang": "en", "target_lang": "de", "text": "Hello."}


def seconds(call, *arguments, **options):
    began = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - began


def in_python(path):
    with library.Translator(model=MODEL) as translator:
        translator.translate(HELLO)
        return seconds(translator.translate, path)


def over_http(path, folder):
    """A page is one request, and more is a job. The server is new, since it remembers sentences."""

    async def translate(http, path):
        first, *others = read_documents(path)
        if others:
            job = await submit(http, path)
            await until(http, job, lambda state: state["state"] == "finished")
        answer = http.get(f"{job}/result") if others else http.post("/v1/translate", json=first)
        (await answer).raise_for_status()

    async def call(process):
        async with session(process) as http:
            await translate(http, write_documents(folder / "first.jsonl", [HELLO, HELLO]))
            began = time.perf_counter()
            await translate(http, path)
            return time.perf_counter() - began

    with server(folder, ["--model", MODEL]) as process:
        return asyncio.run(call(process))


def translating(path, folder):
    """For each door, docmt's seconds and the script's."""
    script = python("benchmarks.peers.sentences", path, "ctranslate2", 0, 2048)
    shell = docmt("translate", path, "-o", folder / "out.jsonl", "--model", MODEL)
    ray = docmt("translate-corpus", path, "-o", folder / "run", "--model", MODEL)
    yield "translate, shell", shell["wall"], script["wall"]
    yield "translate, Python, model loaded", in_python(path), script["work"]
    yield "translate, Ray", ray["wall"], script["wall"]
    yield "translate, Ray, once it is up", ray["work"], script["work"]
    yield "translate, HTTP", over_http(path, folder), script["work"]


def others(folder):
    """On that translation. Each reference is its translation, less a word."""
    documents = read_documents(folder / "out.jsonl")
    for segment in (segment for document in documents for segment in document["segments"]):
        segment["reference"] = (segment["translation"] or segment["source"]).partition(" ")[2]
    path = write_documents(folder / "scored.jsonl", documents)
    commands = [
        ("export", "export", folder / "run", "exported.jsonl", [], {}),
        ("retrieve", "retrieve", path, "context.jsonl", [], {}),
        ("evaluate", "evaluate", path, None, [], {}),
        ("report", "evaluate", path, "report.html", ["--no-terms"], {"terms": False}),
    ]
    for name, peer, given, output, flags, options in commands:
        script = python("benchmarks.peers.libraries", peer, given)
        outputs = [folder / output] if output else []
        command = ["docmt", name, given, *(["-o", *outputs] if output else []), *flags]
        yield f"{name}, shell", timed(*command)[0], script["wall"]
        yield (
            f"{name}, Python",
            seconds(getattr(library, name), given, *outputs, **options),
            script["work"],
        )
        if name == "retrieve":
            yield f"{name}, Ray", timed(*command, "--ray")[0], script["wall"]
    script = python("benchmarks.peers.libraries", "prepare", path)
    command = ["prepare", path, "-o", folder / "data", "--model", MODEL, "--dev", 0, "--test", 0]
    yield "prepare, Ray", timed("docmt", *command)[0], script["wall"]


def run(corpus, scratch):
    library.translate(HELLO, model=MODEL)  # converts it
    for size, (sentences, count) in SIZES.items():
        documents = [
            document | {"segments": [{"source": source} for source in document["segments"]]}
            for document in prose.documents(sentences)
        ]
        path, rounds = write_documents(scratch / "in.jsonl", documents), []
        for number in range(count):
            (folder := scratch / f"{sentences}-{number}").mkdir()
            rounds.append([*translating(path, folder), *others(folder)])
        print(f"{size}: {sentences:,} sentences")
        for results in zip(*rounds, strict=True):
            (name, *_), ours, bare = zip(*results, strict=True)
            ours, bare = median(ours), median(bare)
            show(name, f"{ours:.2f} to {bare:.2f}", f"docmt's share {1 - bare / ours:.0%}")
            if (size, name) == ("a page", "translate, shell"):
                judge("  seconds", ours, most=3)
            elif size == "usual" and name.startswith("translate"):
                judge("  to the script", bare / ours, least=0.9)
