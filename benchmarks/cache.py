"""Real vLLM, source-primed, documents needing 3 times the cache, in output tokens a second"""

from benchmarks.conversations import excerpts, measure
from benchmarks.harness import ROOT, judge, python, write_documents
from tests.vllm.cpu_build import ARGUMENTS

CORPUS = "ted/en-de.jsonl"


def run(corpus, scratch):
    path = write_documents(scratch / "long.jsonl", excerpts(corpus, 24, 16, 1))
    need = python(
        "benchmarks.peers.conversations",
        path,
        "{}",
        "size",
        interpreter=ROOT / ".venv-vllm/bin/python",
    )
    small = ARGUMENTS | {"num_gpu_blocks_override": need["tokens"] // 3 // ARGUMENTS["block_size"]}
    flood, _ = measure("asyncio loop, all in flight", path, small, "flood")
    ours, cached = measure("docmt translate", path, small)
    judge("docmt / asyncio loop", ours / flood, least=2)
    judge("share of docmt's prompt tokens cached", cached, least=0.8)
