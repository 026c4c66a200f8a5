"""Real vLLM, source-primed, with cache room for all, in output tokens a second"""

import json
import os
from itertools import islice

from benchmarks.harness import ROOT, docmt, judge, python, read_documents, show, write_documents
from tests.vllm.cpu_build import ARGUMENTS, ENVIRONMENT, MODEL

CORPUS = "ted/en-de.jsonl"
ALL_CORES = {
    "VLLM_CPU_KVCACHE_SPACE": "3",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    "OMP_NUM_THREADS": str(len(os.sched_getaffinity(0))),
}


def excerpts(corpus, count, length, sentences):
    """Documents of consecutive text. No source occurs twice, so each has one reply length."""
    unique = {
        s["source"].strip(): s["reference"] for d in read_documents(corpus) for s in d["segments"]
    }
    pairs = iter(unique.items())

    def segment():
        sources, references = zip(*islice(pairs, sentences), strict=True)
        return {"source": " ".join(sources), "reference": " ".join(references)}

    return [{"segments": [segment() for _ in range(length)]} for _ in range(count)]


def measure(
    name, path, arguments, peer=None, choices=("--strategy", "source-primed", "--to", "de")
):
    options = {"interpreter": ROOT / ".venv-vllm/bin/python", "BENCHMARK_CORPUS": str(path)}
    options |= ENVIRONMENT | ALL_CORES
    if peer:
        result = python(
            "benchmarks.peers.conversations", path, json.dumps(arguments), peer, **options
        )
    else:
        result = docmt(
            *("translate", path, "-o", path.with_name("out.jsonl"), "--from", "en"),
            *("--model", MODEL, "--engine", "benchmarks.fixed_length_engine:FixedLength"),
            *(*choices, "--no-checks", "--context-length", "4096"),
            *("--engine-args", json.dumps(arguments)),
            **options,
        )
    usage = result["usage"]
    speed = usage["output_tokens"] / result["work"]
    cached = usage["cached_tokens"] / usage["prompt_tokens"]
    start = result["wall"] - result["work"]
    show(name, f"{speed:.1f}", f"{cached:.0%} of prompts cached; start-up and exit {start:.0f} s")
    return speed, cached


def run(corpus, scratch):
    documents = excerpts(corpus, 64, 4, 3)
    path = write_documents(scratch / "all.jsonl", documents)
    sample = write_documents(scratch / "sample.jsonl", documents[::16])
    serial, _ = measure("one request at a time (every 16th document)", sample, ARGUMENTS, "serial")
    flood, _ = measure("asyncio loop, all in flight", path, ARGUMENTS, "flood")
    ours, _ = measure("docmt translate", path, ARGUMENTS)
    judge("docmt / one at a time", ours / serial, least=8)
    judge("docmt / asyncio loop", ours / flood, least=0.9)
