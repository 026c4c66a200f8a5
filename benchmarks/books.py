"""`docmt retrieve` on one long document: seconds from the shell, and peak memory"""

import json
import resource
import sys
from itertools import cycle, islice

from benchmarks.harness import judge, python, read_documents, show, write_documents

CORPUS = "mersenne/en-fr.jsonl"


def run(corpus, scratch):
    sources = [s["source"] for document in read_documents(corpus) for s in document["segments"]]
    for scorer, lengths in ("bm25", (2, 5000, 20_000, 80_000)), ("cosine", (2, 5000, 20_000)):
        results = {}
        for length in lengths:
            segments = [f"{n}. {text}" for n, text in enumerate(islice(cycle(sources), length))]
            path = write_documents(scratch / "book.jsonl", [{"segments": segments}])
            results[length] = result = python(
                *("benchmarks.books", path, scratch / "out.jsonl", scorer),
                HF_ASSETS_CACHE=str(scratch / "assets"),
            )
            figure = f"{result['wall']:.1f} s, {result['peak']:.0f} MiB"
            show(f"{scorer}, {length:,} segments", figure)
        longest, shorter, none = (results[n]["peak"] for n in (lengths[-1], lengths[-2], 2))
        judge("added memory, for 4 times the length", (longest - none) / (shorter - none), most=4.4)
        if scorer == "bm25":
            judge("seconds for 20,000 segments", results[20_000]["wall"], most=10)


if __name__ == "__main__":
    import docmt

    docmt.retrieve(*sys.argv[1:3], scorer=sys.argv[3], source_lang="en")
    print(json.dumps({"peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
