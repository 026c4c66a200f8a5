"""Reading and writing a book of 500 pages, and one of 5,000, in each format, in seconds"""

import html
import time
from itertools import cycle, islice

import docmt
from benchmarks.harness import judge, read_documents, show
from tests.pipelines.formats import files

CORPUS = "mersenne/en-fr.jsonl"
WORDS_A_PAGE = 300


def paragraphs(corpus, pages):
    """Of four sentences: before, in and after some markup, which every paragraph has."""
    sources = cycle(s["source"] for d in read_documents(corpus) for s in d["segments"])
    words, number = 0, 0
    while words < pages * WORDS_A_PAGE:
        own = f"Part {number} {' '.join(islice(sources, 4))}".split()
        words, number = words + len(own), number + 1
        yield " ".join(own[:3]) + " ", " ".join(own[3:5]), " " + " ".join(own[5:])


def cues(book, mark):
    words = " ".join(map("".join, book)).replace("<", "").split()
    for number, at in enumerate(range(0, len(words), 10)):
        time_ = f"{number // 3600:02}:{number // 60 % 60:02}:{number % 60:02}{mark}"
        lines = " ".join(words[at : at + 5]), " ".join(words[at + 5 : at + 10])
        yield f"{number + 1}\n{time_}000 --> {time_}900\n{lines[0]}\n{lines[1]}\n\n"


def written(book):
    safe = [[html.escape(part, quote=False) for part in parts] for parts in book]
    page = "".join("<p>{}<em>{}</em>{}</p>\n".format(*parts) for parts in safe)
    runs = (files.run(a) + files.run(b, "<w:i/>") + files.run(c) for a, b, c in safe)
    unit = '<trans-unit id="{}"><source>{}<g id="1">{}</g>{}</source></trans-unit>\n'
    units = "".join(unit.format(number, *parts) for number, parts in enumerate(safe))
    messages = ("".join(parts).replace("\\", "").replace('"', "") for parts in book)
    return {
        "md": "".join("{}*{}*{}\n\n".format(*parts) for parts in safe).encode(),
        "html": f'<meta charset="utf-8">{page}'.encode(),
        "docx": files.docx("".join(f"<w:p>{own}</w:p>" for own in runs)),
        "epub": files.epub(page),
        "srt": "".join(cues(book, ",")).encode(),
        "vtt": "".join(["WEBVTT\n\n", *cues(book, ".")]).encode(),
        "xlf": f'<xliff version="1.2"><file><body>{units}</body></file></xliff>'.encode(),
        "po": "".join(f'msgid "{message}"\nmsgstr ""\n\n' for message in messages).encode(),
    }


def seconds(path):
    """All of `docmt translate` but the engine's turn, in which every segment is changed."""
    began = time.perf_counter()
    summary = docmt.translate_files(
        path,
        path.with_stem("out"),
        source_lang="en",
        target_lang="de",
        engine="tests.fakes:ReversibleEngine",
        strategy="segment",
        checks=False,
    )
    assert summary.flawless
    return time.perf_counter() - began - summary.seconds["translating"]


def run(corpus, scratch):
    small, large = (written(list(paragraphs(corpus, pages))) for pages in (500, 5000))
    for suffix in small:
        taken = []
        for book in (small, large):
            (path := scratch / f"book.{suffix}").write_bytes(book[suffix])
            taken.append(seconds(path))
        judge(f"{suffix}, 500 pages", taken[0], most=5)
        show("  5,000 pages", f"{taken[1]:.1f}", f"{taken[1] / taken[0]:.1f} times")
