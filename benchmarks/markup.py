"""t5-small on sentences with a word in bold: what placeholders cost, and how often they are kept"""

import random
import re

import sacrebleu

from benchmarks.harness import docmt, read_documents, show
from docmt.actors.language import tags

CORPUS = "ted/en-de.jsonl"
OPTIONS = ["--from", "en", "--to", "de", "--model", "google-t5/t5-small"]


def run(corpus, scratch):
    """The bold word is one that the reference has too, such as a name, so its place is known."""
    chance, cases = random.Random(0), []
    for segment in (s for talk in read_documents(corpus) for s in talk["segments"]):
        source, reference = segment["source"], segment["reference"]
        words = [w for w in re.findall(r"(?<= )[A-Za-z]{5,}\b", source) if source.count(w) == 1]
        shared = [word for word in words if word.lower() in reference.lower()]
        if shared and not re.search("[<>&]", source):
            cases.append((source, chance.choice(shared), reference))
    for name, mark in {"plain": "{}", "bold": "<b>{}</b>"}.items():
        body = "".join(
            f"<p>{source.replace(word, mark.format(word))}</p>" for source, word, _ in cases
        )
        (path := scratch / f"{name}.html").write_text(body, "utf-8")
        summary = docmt("translate", path, "-o", scratch / "out.jsonl", *OPTIONS)
        written = [
            s["translation"] or "" for s in read_documents(scratch / "out.jsonl")[0]["segments"]
        ]
        plain = [tags.TAG.sub("", each) for each in written]
        bleu = sacrebleu.corpus_bleu(plain, [[reference for *_, reference in cases]]).score
        show(
            f"{name}, BLEU",
            f"{bleu:.1f}",
            f"{len(cases)} sentences, {summary['usage']['retries']} retries",
        )
    known = [(word.lower(), it.lower()) for (_, word, _), it in zip(cases, written, strict=True)]
    known = [(word, it) for word, it in known if word in it and "<g1>" in it]
    right = sum(word in it.partition("<g1>")[2].partition("</g1>")[0] for word, it in known)
    show("the tags are around the word", f"{right / len(known):.0%}", f"of {len(known)}")
