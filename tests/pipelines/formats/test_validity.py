"""Whatever a model writes, a format's own tools take the file, and its links and code are there."""

import re
import shutil
import subprocess

import lxml.html
import pytest
from lxml import etree

import docmt
from tests.pipelines.formats import files
from tests.pipelines.formats.files import FILES, MANUAL, as_html, unpacked, word_structure
from tests.samples import T5

BY_T5 = pytest.param(
    {"model": T5, "engine": None, "checks": True, "aligner": None}, marks=pytest.mark.models
)


def tool(*words):
    assert shutil.which(words[0]), f"this test needs {words[0]} on the PATH"
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(params=[{"engine": "tests.fakes:HostileEngine"}, BY_T5], ids=["hostile", "t5"])
def translated(request, tmp_path):
    def translated(name, data=None):
        (tmp_path / name).write_bytes(data or FILES[name])
        options = {"source_lang": "en", "target_lang": "de", "checks": False, "strategy": "segment"}
        options |= {"aligner": "sentence-transformers/all-MiniLM-L6-v2"} | request.param
        docmt.translate_files(tmp_path / name, out := tmp_path / f"de-{name}", **options)
        return out

    return translated


def elements(page):
    """Emphasis may have had to be written as HTML, which gives the same elements."""
    found = lxml.html.document_fromstring(page).iter("{*}*")
    return sorted(
        (
            each.tag.replace("del", "s"),
            each.get("href") or each.get("src") or "",
            each.text_content() * (each.tag == "code"),
        )
        for each in found
    )


def test_markdown_and_html_keep_their_elements(translated):
    assert elements(as_html(translated("a.md").read_text())) == elements(as_html(files.MARKDOWN))
    assert elements(translated("a.html").read_bytes()) == elements(files.HTML.encode())


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_subtitles_keep_their_cues(translated, name):
    def frame(text):
        return re.findall(r"(?m)^.*-->.*$|^$", text)

    out = translated(name).read_text()
    assert frame(out) == frame(FILES[name].decode())
    assert all(cue.count("<i>") == cue.count("</i>") for cue in out.split("\n\n"))


def test_xml_keeps_its_inline_elements(translated):
    for name in ("a.xlf", "b.xlf"):
        for target in etree.parse(translated(name)).iter("{*}target"):
            source = target.getprevious()
            assert sorted(each.tag for each in target.iterdescendants()) == sorted(
                each.tag for each in source.iterdescendants()
            )
    before, after = (
        sorted(str(each) for each in word_structure(data) if len(each) == 4 and each[0] != "shape")
        for data in (files.DOCX, translated("a.docx").read_bytes())
    )
    assert before == after
    assert all(
        etree.fromstring(xml) is not None
        for name, xml in unpacked(translated("a.epub").read_bytes()).items()
        if name != "mimetype"
    )


@pytest.mark.models
def test_msgfmt_epubcheck_and_libreoffice(translated, tmp_path):
    tool("msgfmt", "--check-format", "--use-fuzzy", "-o", tmp_path / "a.mo", translated("a.po"))
    tool(
        "pandoc", MANUAL / "guide.md", "--resource-path", MANUAL, "-o", book := tmp_path / "p.epub"
    )
    for name, data in {"a.epub": None, "pandoc.epub": book.read_bytes()}.items():
        tool("java", "-jar", shutil.which("epubcheck"), translated(name, data))
    out = translated("a.docx")
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/office"
    tool("soffice", profile, "--headless", "--convert-to", "txt:Text", "--outdir", tmp_path, out)
    assert "Kept paragraph." in out.with_suffix(".txt").read_text()


@pytest.mark.models
def test_a_browser_reads_the_page_and_the_cues(translated, browser):
    page = browser.new_page()
    page.goto(translated("a.html").as_uri())
    assert page.evaluate("[...document.links].map(a => a.getAttribute('href')).sort()") == [
        "#n",
        "/bed?a=1&b=2",
    ]
    cues = """async text => {
      const track = document.body.appendChild(document.createElement("video")).appendChild(document.createElement("track"));
      track.src = URL.createObjectURL(new Blob([text]));
      track.track.mode = "hidden";
      await new Promise(done => track.onload = done);
      return [...track.track.cues].map(cue => cue.startTime);
    }"""
    assert page.evaluate(cues, translated("a.vtt").read_text()) == [1, 3, 6]
    page.close()


@pytest.mark.models
def test_what_pandoc_and_libreoffice_write_comes_back(through, tmp_path):
    tool("pandoc", MANUAL / "guide.md", "--toc", "-o", tmp_path / "p.docx")
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/office"
    tool(
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "docx",
        "--outdir",
        tmp_path / "o",
        tmp_path / "p.docx",
    )
    for original in ((tmp_path / name).read_bytes() for name in ("p.docx", "o/p.docx")):
        there = through("a.docx", original)
        left = set(re.findall(r"[A-Za-z]{4,}", " ".join(files.shown("a.docx", there))))
        left &= set(re.findall(r"[A-Za-z]{4,}", " ".join(files.shown("a.docx", original))))
        assert left <= {
            "train",
            "book",
            "from",
            "Vienna",
            "this",
            "comment",
            "stays",
            "help",
            "example",
        }
        assert word_structure(through("a.docx", there, to="en")) == word_structure(original)
