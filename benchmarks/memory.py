"""The driver's peak memory on Ray, with an engine that takes no time"""

import json
import resource
import sys

from benchmarks.harness import judge, python, show, write_documents

SENTENCE = "Line {} of report {} says that the harbour office opens an hour after the ferry leaves."


def run(corpus, scratch):
    peaks = []
    for count in (20_000, 200_000):
        documents = (
            {"id": n, "segments": [SENTENCE.format(line, n) for line in range(1 + n % 4)]}
            for n in range(count)
        )
        path = write_documents(scratch / f"{count}.jsonl", documents)
        result = python("benchmarks.memory", path, scratch / f"run-{count}")
        assert result["documents"] == count
        peaks.append(result["peak"])
        show(f"{count:,} documents, MiB", f"{result['peak']:.0f}", f"seconds: {result['seconds']}")
    judge("200,000 / 20,000", peaks[1] / peaks[0], most=1.3)


if __name__ == "__main__":
    import docmt

    engine = "benchmarks.simulated_engine:Instant"
    summary = docmt.translate_corpus(
        *sys.argv[1:], source_lang="en", target_lang="de", engine=engine, checks=False
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps(summary.model_dump(include={"documents", "seconds"}) | {"peak": peak}))
