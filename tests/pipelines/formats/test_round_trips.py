"""Under ROT13, all that is visible changes, and doing it twice gives the file back."""

import codecs
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.pipelines.formats import html, markdown, subtitles
from docmt.schemas.languages import Pair
from tests.fakes import reversible
from tests.pipelines.formats import files
from tests.pipelines.formats.files import FILES, shown, unpacked, word_structure

TEXTS = ["a.md", "a.html", "a.srt", "a.vtt"]
KEPT = r"Kept|paragraph\.|Night Owl|\S*example\.org\S*|\{\{.*?\}\}|\$x_1\$|\bg1\b"


def words(name, data):
    return Counter(re.findall(r"[A-Za-z]+", re.sub(KEPT, " ", " ".join(shown(name, data)))))


@pytest.mark.parametrize("name", [*TEXTS, "a.docx", "a.epub"])
def test_no_visible_text_is_left_and_nothing_else_is_touched(through, name):
    before, after = FILES[name], through(name, FILES[name])
    letters = Counter("".join(words(name, before).elements()))
    assert Counter(codecs.decode("".join(words(name, after).elements()), "rot13")) == letters
    kept = [re.findall(KEPT[:-7], " ".join(shown(name, each))) for each in (before, after)]
    assert kept[0] == kept[1]


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    "saved", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").rstrip()]
)
@pytest.mark.parametrize("unit", ["paragraph", "sentence"])
def test_text_comes_back_byte_for_byte(through, name, saved, unit):
    there = through(name, original := saved(FILES[name]), unit=unit)
    assert there != original
    assert through(name, there, to="en") == original


def test_archives_come_back_in_structure(through):
    book = through("a.epub", through("a.epub", files.EPUB), to="en")
    declared = re.compile(rb"<\?xml.*?>\n")
    for before, after in zip(unpacked(files.EPUB).items(), unpacked(book).items(), strict=True):
        assert (before[0], declared.sub(b"", before[1])) == (after[0], declared.sub(b"", after[1]))
    document = through("a.docx", through("a.docx", files.DOCX), to="en")
    assert word_structure(document) == word_structure(files.DOCX)


def twice(module, source):
    data = source.encode()
    for _ in range(2):
        structure = module.parse(data)
        for line in (line for paragraph in structure.paragraphs for line in paragraph.lines):
            line.translation = reversible(line.source)
        data = structure.write(Pair("de", "en"))
    return data.decode()


def made_of(*parts):
    return st.lists(
        st.sampled_from(["night", "Train", " ", " ", ". ", "é", *parts]), max_size=40
    ).map("".join)


@given(
    made_of(
        *[
            "<b>",
            "</b>",
            "<i>",
            "</i>",
            "<p>",
            "</p>",
            "<br>",
            "<code>",
            "</code>",
            "<!--c-->",
            "&amp;",
            "&#233;",
            ">",
            '"',
            "<g1>",
        ],
        "\n  ",
        "<img alt='An owl'>",
        " & ",
        " < ",
    )
)
def test_any_html(body):
    page = f'<html lang="en"><meta charset="utf-8">{body}'
    assert twice(html, page) == page


@given(
    made_of(
        " *one* ",
        " **two _three_** ",
        " [four](u) ",
        " `five` ",
        "\n",
        "\n\n",
        "\n\n> ",
        "\n\n- ",
        "\n\n# ",
        "\\*",
        "&amp;",
        "  \n",
        " ![six](u) ",
    )
)
def test_any_markdown(source):
    assert twice(markdown, source) == source


@given(
    st.lists(
        made_of("<i>so</i>", "\n- ", "\nso", "{\\an8}", "...").filter(
            lambda cue: "\n" not in cue[:9]
        ),
        max_size=6,
    )
)
def test_any_subtitles(cues):
    source = "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(cues)
    )
    assert twice(subtitles, source) == source
