"""The files that the manual takes its reader to have."""

import re
import shutil

from docmt.pipelines.configuration import load_settings
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.storage import Location
from docmt.pipelines.translation.run import translate_corpus
from docmt.pipelines.writing.run_folder import RunFolder
from tests.fakes import ENGINE, pseudo
from tests.manual.pages import blocks
from tests.pipelines.formats import files
from tests.samples import EN_DE, ROOT, STORY, read_jsonl, sentences, write_jsonl

STORY_TEXT = "\n".join(STORY) + "\n"
FRENCH = "Le train de nuit est parti.\nLes voitures sont vides.\nElle lit.\nIl dort.\nFin.\n"


def furnish(folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copytree(ROOT / "examples/manual", folder / "manuals")
    for name in ("corpus.jsonl", "articles.jsonl"):
        write_jsonl(folder / name, read_jsonl(ROOT / "examples/test-set.jsonl"))
    talks = [[{"source": s, "reference": pseudo(s)} for s in sentences(30, n)] for n in range(2)]
    write_jsonl(folder / "talks.jsonl", [EN_DE | {"segments": talk} for talk in talks])
    write_jsonl(folder / "verses.jsonl", [EN_DE | {"id": "letter", "segments": STORY}])
    row = {"source_lang": "en", "target_lang": "fr", "segments": STORY}
    write_jsonl(folder / "corpus/story.jsonl", [row])
    for name in ("book.docx", "manual.docx"):
        (folder / name).write_bytes(files.docx(f"<w:p>{files.run(' '.join(STORY))}</w:p>"))
    (folder / "discourse").mkdir()
    texts = {
        "book.txt paper.txt report.txt source.txt src.txt source.en news.en": STORY_TEXT,
        "a.txt b.txt ref.txt reference.de news.de": pseudo(STORY_TEXT),
        "system.txt": FRENCH,
        "documents.tsv docs.tsv news.tsv": "story\ttrain\n" * len(STORY),
        "pairs.tsv": "Yes.\tJa.\n",
        "terms.csv": blocks("docs/postediting.md", "csv")[0],
        "commentary.csv": blocks("docs/background.md", "csv")[0],
        "grid.yaml": blocks("docs/sweeps.md", "yaml")[0],
        "strategies.yaml": blocks("docs/guides.md", "yaml")[0],
        "discourse/own.json": blocks("docs/evaluation.md", "json")[0],
    }
    for names, text in texts.items():
        for name in names.split():
            (folder / name).write_text(text, "utf-8")


def add_earlier_runs(folder, commands):
    """Those that the commands read, and none of them writes."""
    text = "\n".join(commands)
    read = set(re.findall(r"runs/[\w-]+", text)) - set(re.findall(r"-o (runs/[\w-]+)", text))
    settings = load_settings(engine=ENGINE)
    for name in read:
        corpus = Corpus([folder / "corpus.jsonl"], settings)
        translate_corpus(corpus, RunFolder(Location.of(folder / name)), settings, LocalPool())
