"""Real vLLM, one long document under `retrieval` with BM25, in output tokens a second"""

from benchmarks.conversations import measure
from benchmarks.harness import judge, read_documents, show, write_documents
from tests.vllm.cpu_build import ARGUMENTS

CORPUS = "mersenne/en-fr.jsonl"


def run(corpus, scratch):
    document = max(read_documents(corpus), key=lambda each: len(each["segments"]))
    path = write_documents(scratch / "long.jsonl", [document])
    choices = ("--strategy", "retrieval")
    ours, _ = measure("docmt translate", path, ARGUMENTS, choices=choices)

    depths = []
    for segment in read_documents(scratch / "out.jsonl")[0]["segments"]:
        depths.append(1 + max((depths[index] for index in segment["context"]), default=0))
    show("segments, and the longest chain among them", f"{len(depths)}, {max(depths)}")
    serial, _ = measure(
        "one turn at a time", path, ARGUMENTS, choices=(*choices, "--concurrency", 1)
    )
    judge("docmt / one turn at a time", ours / serial, least=3)
