"""t5-small on the CPU, in sentences a second"""

from statistics import median

import sacrebleu

from benchmarks.harness import docmt, judge, python, read_documents, show

CORPUS = "ted/en-de.jsonl"
MODEL = "google-t5/t5-small"
ROUNDS = 5


def run(corpus, scratch):
    references = [s["reference"] for d in read_documents(corpus) for s in d["segments"]]

    def script(*arguments):
        return python("benchmarks.peers.sentences", corpus, *arguments)

    def in_process(_):
        summary = docmt("translate", corpus, "-o", scratch / "out.jsonl", "--model", MODEL)
        return summary | {"translations": translations()}

    def on_ray(number):
        summary = docmt("translate-corpus", corpus, "-o", scratch / str(number), "--model", MODEL)
        docmt("export", scratch / str(number), "-o", scratch / "out.jsonl")
        return summary | {"translations": translations()}

    def translations():
        documents = read_documents(scratch / "out.jsonl")
        return [s["translation"] or "" for d in documents for s in d["segments"]]

    in_process(0)  # converts the model, if that is still to do
    grid = [(1, 2048), (0, 1024), (0, 2048), (0, 3072), (0, 4096)]
    best = min(grid, key=lambda choice: script("ctranslate2", *choice)["work"])
    contestants = {
        f"CTranslate2 script, best of {len(grid)} tunings": lambda _: script("ctranslate2", *best),
        "docmt translate": in_process,
        "docmt translate-corpus": on_ray,
    }
    rounds = [[each(number) for each in contestants.values()] for number in range(ROUNDS)]
    speeds = {}
    for name, results in zip(contestants, zip(*rounds, strict=True), strict=True):
        speeds[name] = len(references) / median(result["work"] for result in results)
        start = median(result["wall"] - result["work"] for result in results)
        bleu = sacrebleu.corpus_bleu(results[0]["translations"], [references]).score
        show(name, f"{speeds[name]:.1f}", f"start-up and exit {start:.1f} s; BLEU {bleu:.2f}")
    slow = {}
    for order in ("in order", "sorted by length"):
        result = script("transformers", order)
        slow[order] = len(result["translations"]) / result["work"]
        show(
            f"transformers, batches of 32, {order}",
            f"{slow[order]:.1f}",
            f"start-up and exit {result['wall'] - result['work']:.1f} s; a third of the corpus",
        )
    tuned, *ours = speeds
    for name in ours:
        judge(f"{name} / transformers in order", speeds[name] / slow["in order"], least=10)
        show(f"{name} / transformers sorted", f"{speeds[name] / slow['sorted by length']:.2f}")
        judge(f"{name} / CTranslate2 script", speeds[name] / speeds[tuned], least=0.9)
