"""python -m benchmarks [NAME...] [--corpus FILE]"""

import argparse
import compileall
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

NAMES = [
    *("startup", "checks", "sentences", "simulated", "memory", "conversations", "cache"),
    *("pmi", "books", "retrieval", "evaluation", "calibration", "report", "comet", "sweep"),
    *("agreement", "terms", "finding", "dividing", "training", "ambiguity"),
    *("scaling", "serving", "overload", "formats", "markup", "doors"),
]
LONG = ["forms"]  # hours on a CPU, so only when it is named
PUBLIC = Path(__file__).parents[2] / "shared/data"

parser = argparse.ArgumentParser()
parser.add_argument("names", nargs="*", default=NAMES, help=", ".join(NAMES + LONG))
parser.add_argument(
    "--corpus",
    type=Path,
    help="English to German JSONL with references: a thousand sentences, in long documents",
)
arguments = parser.parse_args()
for package in ("docmt", "pipelines", "actors", "schemas"):
    compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)  # as pip does
for name in arguments.names:
    benchmark = import_module(f"benchmarks.{name}")
    print(f"\n## {benchmark.__doc__.splitlines()[0]}", flush=True)
    corpus = arguments.corpus or PUBLIC / getattr(benchmark, "CORPUS", "")
    if hasattr(benchmark, "CORPUS") and not corpus.exists():
        print("Skipped: name a corpus, as in make bench ARGS='--corpus ted.jsonl'")
        continue
    with TemporaryDirectory() as scratch:
        benchmark.run(corpus.resolve(), Path(scratch))
