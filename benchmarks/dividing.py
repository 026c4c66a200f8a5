"""Dividing a paragraph's translation among its sentences, tried on human references"""

from collections import Counter
from random import Random

from benchmarks.harness import read_documents, show
from docmt.actors.language.pairing import divide, ends_a_sentence
from docmt.actors.language.passage import Passage
from docmt.actors.language.scripts import sentence_gap
from docmt.schemas.languages import Pair

CORPUS = "."
SETS = ["mersenne/en-fr", "ted/en-de", "ted/en-fr", "ted/en-zh"]


def groups(documents):
    for document in documents:
        pair, group = Pair(document["source_lang"], document["target_lang"]), []
        for segment in document["segments"]:
            group.append((Passage(segment["source"].strip(), pair), segment["reference"].strip()))
            if len(group) == 5 or not ends_a_sentence(group[-1][0].text):
                if group[1:]:
                    yield sentence_gap(pair.target), *map(list, zip(*group, strict=True))
                group = []


def run(corpus, scratch):
    for file in [corpus] if corpus.is_file() else [corpus / f"{name}.jsonl" for name in SETS]:
        chance, counts = Random(0), Counter()
        for gap, sources, references in groups(read_documents(file)):
            parts = divide(gap.join(references), sources)
            del (rest := references.copy())[chance.randrange(len(references))]
            counts.update(
                groups=1,
                right=parts == references,
                wrong=parts not in (None, references),
                unnoticed=divide(gap.join(rest), sources) is not None,
            )
        right, wrong, unnoticed = (
            counts[n] / counts["groups"] for n in ("right", "wrong", "unnoticed")
        )
        note = (
            f"of {counts['groups']}; wrongly {wrong:.1%}; a lost sentence unnoticed {unnoticed:.1%}"
        )
        show(f"{file.parent.name}/{file.stem}: divided rightly", f"{right:.1%}", note)
