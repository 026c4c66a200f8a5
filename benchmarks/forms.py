"""t5-small, fine-tuned in each form on an equal budget, and scored on held-out articles"""

import subprocess
import sys
from statistics import fmean

from benchmarks.harness import docmt, python, read_documents, show

CORPUS = "mersenne/en-fr.jsonl"
MODEL = "google-t5/t5-small"
TOKENS = 828_000  # what two cores train on in 30 minutes, in any of these forms
FORMS = {
    "sentences": (8, []),
    "paragraphs": (4, ["--strategy=paragraph"]),
    "pairs-two": (4, ["--scorer=bm25", "-k", 2]),
    "pairs-one": (6, ["--scorer=bm25", "-k", 1, "--threshold=6"]),
}
"""The size of a batch, and the options of `prepare`."""


def run(corpus, scratch):
    systems = []

    def translate(name, model, *options):
        systems.append(scratch / f"{name}.jsonl")
        test = scratch / "sentences/documents/test.jsonl"
        docmt("translate", test, "-o", systems[-1], "--model", model, *options)

    for name, (batch, form) in FORMS.items():
        data, model = scratch / name, scratch / f"{name}-model"
        split = ("--dev=2", "--test=7")
        python("docmt", "prepare", corpus, "-o", data, "--model", MODEL, *split, *form, "--json")
        size = fmean(example["tokens"] for example in read_documents(data / "examples/train.jsonl"))
        budget = ("--batch-size", batch, "--steps", int(round(TOKENS / size / batch, -1)))
        trained = python("docmt", "train", data, "-o", model, *budget, "--json")
        note = f"{trained['steps']} steps, {trained['epochs']:.1f} epochs"
        show(f"{name}: loss on the dev set", f"{trained['dev_loss']:.3f}", note)
        translate(name, model)
        if name.startswith("pairs"):
            translate(f"{name}-reference", model, "--context-side=reference")
    translate("untrained", MODEL)
    metrics = "--metrics=bleu,dbleu,chrf,ltcr"
    subprocess.run([sys.executable, "-m", "docmt", "evaluate", *systems, metrics], check=True)
