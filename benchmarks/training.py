"""Fine-tuning t5-small, in examples a second"""

from benchmarks.harness import judge, python, read_documents, show, write_documents
from docmt.actors.translator.engines import has_local_gpu

CORPUS = "ted/en-de.jsonl"
MODEL = "google-t5/t5-small"


def run(corpus, scratch):
    batch, epochs = (32, 20) if has_local_gpu() else (8, 1)
    data = scratch / "data"
    source = write_documents(scratch / "in.jsonl", read_documents(corpus)[:5])
    prepared = python(
        "docmt", "prepare", source, "-o", data, "--model", MODEL, "--dev=0", "--test=0", "--json"
    )
    examples = prepared["examples"]["train"] * epochs
    sizes = ("--batch-size", batch, "--epochs", epochs)
    ours = python("docmt", "train", data, "-o", scratch / "model", *sizes, "--json")
    results = {"docmt train": ours}
    for order in ("random", "group_by_length"):
        arguments = (data / "examples/train.jsonl", MODEL, scratch / order, batch, epochs, order)
        results[f"plain script, {order}"] = python("benchmarks.peers.trainer", *arguments)
    for name, result in results.items():
        outside = result["wall"] - result["seconds"]
        note = f"{result['steps']} steps; start-up and exit {outside:.0f} s"
        show(name, f"{examples / result['seconds']:.1f}", note)
    for name, peer in list(results.items())[1:]:
        judge(f"docmt train / {name}", peer["seconds"] / ours["seconds"], least=0.9)
        show("  with start-up and exit", f"{peer['wall'] / ours['wall']:.2f}")
