"""t5-small on sentences with a word in bold: what placeholders cost, and how often they are kept"""

import random
import re

import sacrebleu

from benchmarks.harness import docmt, read_documents, show
from docmt.actors.language import tags

CORPUS = "ted/en-de.jsonl"
OPTIONS = ["--from", "en", "--to", "de", "--model", "google-t5/t5-small"]


def run(corpus, scratch):
    chance, cases = random.Random(0), []
    for segment in (s for talk in read_documents(corpus) for s in talk["segments"]):
        source = segment["source"]
        words = [w for w in re.findall(r"(?<= )[A-Za-z]{5,}\b", source) if source.count(w) == 1]
        if words and not re.search("[<>&]", source):
            cases.append((source, chance.choice(words), segment["reference"]))
    sources, words, references = zip(*cases, strict=True)
    for name, mark in {"plain": "{}", "bold": "<b>{}</b>"}.items():
        marked = (s.replace(w, mark.format(w)) for s, w in zip(sources, words, strict=True))
        (path := scratch / f"{name}.html").write_text("<p>".join(marked), "utf-8")
        summary = docmt("translate", path, "-o", scratch / "out.jsonl", *OPTIONS)
        [document] = read_documents(scratch / "out.jsonl")
        written = [segment["translation"] or "" for segment in document["segments"]]
        plain = [tags.TAG.sub("", each) for each in written]
        left = sum(word.lower() in it.lower() for word, it in zip(words, plain, strict=True))
        note = f"of {len(cases)} words, {left} unchanged; {summary['usage']['retries']} retries"
        show(f"{name}, BLEU", f"{sacrebleu.corpus_bleu(plain, [references]).score:.1f}", note)
    # Where the word is unchanged, as a name is, its place is known.
    known = [(w.lower(), it.lower()) for w, it in zip(words, written, strict=True)]
    known = [(word, it) for word, it in known if word in it and "<g1>" in it]
    right = sum(word in it.partition("<g1>")[2].partition("</g1>")[0] for word, it in known)
    show("the tags are around the word", f"{right / len(known):.0%}", f"of {len(known)}")
