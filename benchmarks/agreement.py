"""Agreement: how much good text it touches, and how many errors it mends or flags"""

import json
import random
from collections import Counter

import docmt
from benchmarks.harness import judge, read_documents, show
from benchmarks.seeding import seeded
from docmt.actors import hub
from docmt.actors.language.passage import Passage
from docmt.actors.postedit.lines import paired
from docmt.actors.postedit.toolkit import Toolkit
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings

CORPUS = "."
REFERENCES = {
    "MERSENNE": "mersenne/en-fr.jsonl",
    "TED": "ted/en-fr.jsonl",
    "WMT24": "llm-outputs/qwen.en-es.segment.jsonl",
}
SEEDED = 500  # sentences of each set, from the documents that the rules were not written on


def run(corpus, scratch):
    sets = {name: read_documents(corpus / path) for name, path in REFERENCES.items()}
    touched = segments = 0
    for name, documents in sets.items():
        rows = [[(s["source"], s["reference"]) for s in d["segments"]] for d in documents]
        mended = [s for d in mend(rows, documents[0]["target_lang"]) for s in d.segments]
        edited, flagged = (
            sum(bool(getattr(s, kind)) for s in mended) for kind in ("edits", "flags")
        )
        show(f"References of {name}: edited, flagged", f"{edited}, {flagged} of {len(mended):,}")
        touched, segments = touched + edited, segments + len(mended)
    judge("Per cent of the references edited", 100 * touched / segments, most=0.3)
    counts = sum((restore(name, documents) for name, documents in sets.items()), Counter())
    for kind in ("determiner", "adjective", "verb"):
        show(f"Restored: {kind}s", f"{counts[kind, 'restored']} of {counts[kind]}")
    judge("Seeded errors restored", counts["restored"] / counts["all"], least=0.7)
    judge("Edits that restore", counts["restored"] / counts["edited"], least=0.95)
    anaphora(corpus / "discourse/anaphora.json")


def mend(documents, language):
    rows = ({"segments": [{"source": s, "translation": t} for s, t in own]} for own in documents)
    return docmt.postedit(rows, fix="agreement", source_lang="en", target_lang=language)


def restore(name, documents):
    pair = Pair("en", documents[0]["target_lang"])
    lines = [
        (source.text[slice(*theirs)], segment["reference"][slice(*ours)])
        for document in documents[1::2]
        for segment in document["segments"]
        for source in [Passage(segment["source"].strip(), pair)]
        for theirs, ours in paired(source, segment["reference"])
    ]
    lines = random.Random(0).sample(lines, SEEDED)
    with Toolkit(hub.pin(Settings().aligner)[0]) as tools:
        parses = tools.parse([right for _, right in lines], pair.target)
        errors = (seeded(p, tools.grammar(pair.target), random.Random(p.text)) for p in parses)
        cases = [(*line, *error) for line, error in zip(lines, errors, strict=True) if error]
    [document] = mend([[(source, wrong) for source, _, _, wrong in cases]], pair.target)
    counts = Counter(all=len(cases))
    for (_, right, kind, _), segment in zip(cases, document.segments, strict=True):
        restored = segment.translation == right
        counts.update({kind: 1, (kind, "restored"): restored, "restored": restored})
        counts["edited"] += bool(segment.edits)
    figures = f"{counts['restored']}, {counts['edited']} of {len(cases)}"
    show(f"Seeded into {name}: restored, edited", figures)
    return counts


def anaphora(path):
    documents = [
        list(zip(block["src"], version, strict=True))
        for block in json.loads(path.read_bytes()).values()
        for item in block["trg"]
        for version in (item.get("correct") or item["semi-correct"], item["incorrect"])
    ]
    flagged = [
        any("antecedent" in flag for flag in document.segments[-1].flags)
        for document in mend(documents, "fr")
    ]
    told = [wrong and not right for right, wrong in zip(flagged[::2], flagged[1::2], strict=True)]
    judge("Anaphora: only the wrong pronoun is flagged", sum(told) / len(told), least=0.7)
