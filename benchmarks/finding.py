"""Finding problems, beside the bare calls of the parsers and the encoder that it needs"""

import time
from functools import partial

from benchmarks.harness import judge, read_documents, show
from docmt.actors import hub
from docmt.actors.language.passage import Passage
from docmt.actors.postedit.desk import Job
from docmt.actors.postedit.editor import Editor
from docmt.actors.postedit.lines import Line, paired
from docmt.actors.postedit.toolkit import Toolkit
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings

CORPUS = "llm-outputs/qwen.en-es.source-primed.jsonl"
FIXES = {"agreement": ["agreement", "antecedents"], "consistency": ["restrictive"]}


def run(corpus, scratch):
    rows = read_documents(corpus)
    pair = Pair(rows[0]["source_lang"], rows[0]["target_lang"])
    documents = [[line for s in row["segments"] for line in lines(s, pair)] for row in rows]
    for fix, tasks in FIXES.items():
        editor, calls = recording(pair)
        began = time.perf_counter()
        for task in tasks:
            for at in range(0, len(documents), 75):  # about as many lines as a batch of a run has
                editor.work([Job(task, pair, own) for own in documents[at : at + 75]])
        seconds = time.perf_counter() - began
        bare = {name: timed(call, inputs) for name, (call, inputs) in calls.items()}
        total = sum(map(len, documents))
        show(f"{fix}: lines aligned", f"{len(calls['aligner'][1]):,} of {total:,}")
        show(
            f"{fix}: seconds", f"{seconds:.1f}", ", ".join(f"{n} {s:.1f}" for n, s in bare.items())
        )
        judge(f"{fix}: speed, to the bare calls'", sum(bare.values()) / seconds, least=0.8)
        editor.close()


def lines(segment, pair):
    source, text = Passage(segment["source"].strip(), pair), segment.get("translation") or ""
    for theirs, ours in paired(source, text) if text.strip() else ():
        yield Line(source.text[slice(*theirs)], text[slice(*ours)])


def recording(pair):
    """An editor; and for each model, a fresh copy's bare call and what the editor gave it."""
    aligner = hub.pin(Settings().aligner)[0]
    editor, fresh, calls = Editor(aligner), Toolkit(aligner), {}
    for tools in (editor.tools, fresh):  # the first call reads the weights from the disk
        tools.grammar(pair.target)
        tools.align([[tools.parse(["A, b."], language)[0] for language in pair]])
        tools.gains([("A, b.", "A, c.")])
    fresh.close()

    def record(name, owner, method, bare):
        original, inputs = getattr(owner, method), []
        calls[name] = bare, inputs
        setattr(owner, method, lambda items: original(inputs.extend(items) or items))

    def pipe(language, texts):
        return list(fresh.parser(language)._nlp.pipe(texts, batch_size=128))

    for language in pair:
        record(language, editor.tools.parser(language).parse, "_compute", partial(pipe, language))
    record("aligner", editor.tools.aligner, "_encode_pairs", fresh.aligner.align)
    record("masked words", editor.tools.cloze, "gains", fresh.cloze.gains)
    return editor, calls


def timed(call, inputs):
    began = time.perf_counter()
    if inputs:
        call(inputs)
    return time.perf_counter() - began
