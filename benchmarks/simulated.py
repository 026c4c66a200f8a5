"""A simulated engine of 64 slots and 2,500 tokens a second, on documents of very uneven length"""

import random

from benchmarks.harness import docmt, judge, show, write_documents
from benchmarks.simulated_engine import SLOTS, TOKENS_A_SECOND

OPTIONS = ["--from", "en", "--to", "de", "--no-checks"]
OPTIONS += ["--engine", "benchmarks.simulated_engine:Simulated"]


def uneven_documents(count, chance):
    """Most have a few segments, and some a hundred. They come in random order."""
    for _ in range(count):
        lengths = (chance.randint(4, 36) for _ in range(min(100, int(chance.paretovariate(0.8)))))
        yield {
            "segments": [" ".join(chance.choices(["one", "word", "more"], k=n)) for n in lengths]
        }


def run(corpus, scratch):
    documents = list(uneven_documents(1000, random.Random(0)))
    tokens = [sum(len(segment.split()) for segment in d["segments"]) for d in documents]
    ideal = max(sum(tokens), max(tokens) * SLOTS) / TOKENS_A_SECOND
    path = write_documents(scratch / "uneven.jsonl", documents)
    show("ideal, seconds", f"{ideal:.1f}", f"documents of {min(tokens)} to {max(tokens)} tokens")
    for command, output in (("translate", "out.jsonl"), ("translate-corpus", "run")):
        summary = docmt(command, path, "-o", scratch / output, *OPTIONS)
        assert summary["usage"]["output_tokens"] == sum(tokens)
        start = summary["wall"] - summary["work"]
        show(
            f"docmt {command}, seconds",
            f"{summary['work']:.1f}",
            f"start-up and exit {start:.1f} s",
        )
        judge(f"docmt {command} / ideal", ideal / summary["work"], least=0.9)
