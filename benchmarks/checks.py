"""What the checks make of human references, and of a chat model's raw replies"""

from collections import Counter

from benchmarks.harness import read_documents, show
from docmt.actors.language.passage import Passage
from docmt.actors.translator.checks import judge
from docmt.actors.translator.checks.candidate import Candidate
from docmt.schemas.languages import Pair

CORPUS = "ted/en-de.jsonl"


def report(name, documents, field):
    rejected, counts = Counter(), Counter()
    for document in documents:
        pair = Pair(document["source_lang"], document["target_lang"])
        for segment in document["segments"]:
            if (passage := Passage(segment["source"].strip(), pair)).has_words:
                verdict = judge(Candidate(passage, segment[field]))
                repaired = not verdict.rejection and verdict.text != segment[field].strip()
                counts.update(all=1, repaired=repaired, flagged=bool(verdict.doubts))
                rejected.update([verdict.rejection] if verdict.rejection else [])
    shares = ", ".join(
        f"{counts[key] / counts['all']:.1%} {key}" for key in ("repaired", "flagged")
    )
    figure = f"{rejected.total() / counts['all']:.2%} rejected"
    show(name, figure, f"of {counts['all']}; {shares}; {dict(rejected.most_common())}")


def run(corpus, scratch):
    """Every JSONL file in the corpus's folder and in the folders beside it."""
    for path in sorted(corpus.parents[1].glob("*/*.jsonl")):
        documents = read_documents(path)
        for field in sorted({"reference", "translation"} & set(documents[0]["segments"][0])):
            report(f"{path.parent.name}/{path.stem}, {field}s", documents, field)
