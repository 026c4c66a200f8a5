"""What a file's structure means to the model, and what the output says of its language."""

import json
import re

import polib
import pytest
from lxml import etree

import docmt
from tests.fakes import asked, pseudo, reversible
from tests.pipelines.formats import files
from tests.pipelines.formats.files import FILES, packed, unpacked
from tests.samples import STORY, public, read_jsonl


@pytest.fixture
def segments(translate, tmp_path):
    def segments(name, data=None, **options):
        (tmp_path / name).write_bytes(data or FILES[name])
        return [s for document in translate(tmp_path / name, **options) for s in document.segments]

    return segments


def test_a_sentence_is_one_segment_whatever_its_runs_and_cues(segments):
    heading, first, *_ = segments("a.docx")
    assert (heading.source, first.section) == ("The night train",) * 2
    assert first.source == (
        "The train <g1>leaves Vienna</g1> at nine<m2/>, as the <g3>first page</g3> says. "
        "Run <x4/> on page <x5/> now."
    )
    assert [segment.source for segment in segments("a.srt")] == [
        "The night train to Vienna will leave from the second platform in twenty minutes.",
        "Is this seat free?",
        "Yes, it is.",
        "We are <g1>very</g1> late... ...because of the snow.",
    ]


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("a.html", "a bed on a train"),
        ("a.vtt", "the conductor speaks"),
        ("a.po", "a verb, on a button"),
        ("a.xlf", "A bed on a train"),
        ("b.xlf", "A bed on a train"),
    ],
)
def test_comments_for_translators_reach_the_model(segments, engine, name, note):
    segments(name)
    assert note in str(engine.requests)


@pytest.mark.parametrize("name", ["a.xlf", "b.xlf"])
def test_approved_targets_are_kept_and_are_context(through, engine, name):
    out = etree.fromstring(through(name, FILES[name], "FakeEngine", strategy="multi-turn"))
    assert "Zug" in str(engine.requests[0].messages)
    assert "Kept paragraph" not in str(engine.requests)
    first, second, *others = out.iter("{*}target")
    assert "".join(first.itertext()) == "Der Zug"
    assert [child.get("id") for child in second] in (["1", "1", "n"], ["1", "2"])
    assert second.text == pseudo("Book ")
    assert len(others) == (2 if name == "a.xlf" else 1)
    engine.requests.clear()
    through(name, etree.tostring(out), "FakeEngine")
    assert not engine.requests


def test_a_catalogue_gets_the_languages_plural_forms(through):
    catalogue = polib.pofile(through("a.po", files.PO, to="pl").decode())
    assert catalogue.metadata["Language"] == "pl"
    assert "nplurals=3" in catalogue.metadata["Plural-Forms"]
    assert catalogue[1].msgstr == "Gur genva gb %s vf %d zvahgrf yngr.\n"
    assert [form[:9] for form in catalogue[2].msgstr_plural.values()] == [
        "Gurer vf ",
        *["Gurer ner"] * 2,
    ]
    assert (catalogue[3].msgstr, catalogue[3].flags) == (
        'Jrypbzr, {name}!\nLbhe "frng" vf {seat}.',
        ["python-brace-format"],
    )
    assert catalogue[4].obsolete


@pytest.mark.parametrize(
    ("kind", "written", "is_fuzzy"), [("c", "%2$d 5%% %1$s", False), ("python", "%s 5%% %d", True)]
)
def test_placeholders_that_a_model_has_swapped_still_get_their_arguments(
    through, engine, kind, written, is_fuzzy
):
    engine.script = lambda request: "<x2/> 5% <x1/>"
    source = f'#, {kind}-format\nmsgid "%s is late by %d"\nmsgstr ""\n'
    [entry] = polib.pofile(through("a.po", source, "FakeEngine").decode())
    assert (entry.msgstr, entry.fuzzy) == (written, is_fuzzy)


def test_language_and_direction_are_updated(through):
    assert b'<html dir="rtl" lang="ar">' in through("a.html", files.HTML, to="ar")
    assert b"\nlang: ar\n" in through("a.md", files.MARKDOWN, to="ar")
    book = unpacked(through("a.epub", files.EPUB, to="he"))["b/book.opf"]
    assert b">he</dc:language>" in book
    assert b'page-progression-direction="rtl"' in book
    assert b'w:val="de-DE"' in unpacked(through("a.docx", files.DOCX))["word/styles.xml"]
    document = unpacked(through("a.docx", files.DOCX, to="ar"))["word/document.xml"]
    assert b'<w:pStyle w:val="Titre1"/><w:bidi/>' in document
    assert b"<w:b/><w:rtl/>" in document


def test_a_page_is_written_in_the_encoding_that_it_declares(through, engine):
    engine.script = lambda request: asked(request.messages) + " ü"
    old = '<meta charset="iso-8859-1"><p>Café</p>'.encode("cp1252")
    assert through("a.html", old, "FakeEngine").decode() == '<meta charset="utf-8"><p>Café ü</p>'
    assert through("a.html", "<p>Tea</p>", "FakeEngine") == b"<p>Tea &#252;</p>"


@pytest.mark.parametrize(
    "line",
    [
        'See [it]({{< ref "guide.md" >}}) see [it]({{ site.url }}/guide/){ .md-button } see',
        '??? tip "See"\n\n    See it.\n\n    === "See"\n\n        See it.\n',
        "!!! note\n    See it.\n\n        code\n",
        "{{< highlight go >}}\nfunc main() {\n\n}\n{{< /highlight >}}\n\nSee it.",
        'import {\n  Tabs,\n} from "theme";\n\n<Foo onClick={() => go()}>See it</Foo>',
        "See :material-check: it ++ctrl+del++ \\(x+y\\) [[Wiki]] [@smith] see\n{: .note }",
        '::: pkg.mod\n    options: none\n\n--8<-- "more.md"\n\n:::tip\nSee it.\n:::',
    ],
)
def test_what_site_generators_add_to_markdown_stays(through, line):
    expected = re.sub(r"\b(See|see|it)\b", lambda word: reversible(word[0]), line)
    assert through("a.md", line).decode() == expected


def test_flags_make_a_catalogue_that_can_be_read_again(through, engine):
    engine.script = lambda request: pseudo(asked(request.messages)).replace("1984", "Jahr")
    source = 'msgid "Good night"\nmsgstr ""\n\nmsgid "It was the winter of 1984."\nmsgstr ""\n'
    out = through("a.po", source, "FakeEngine", checks=True)
    assert b'"\n\n# docmt: number missing\n#, fuzzy\nmsgid "It was' in out
    assert through("a.po", out, "FakeEngine", checks=True) == out


def test_a_plural_form_that_also_serves_21_has_its_number(through):
    source = '#, c-format\nmsgid "One bed"\nmsgid_plural "%d beds"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    firsts = (polib.pofile(through("a.po", source, to=to).decode())[0] for to in ("ru", "fr"))
    assert [entry.msgstr_plural[0] for entry in firsts] == ["%d orqf", "Bar orq"]


def test_only_the_branches_of_an_icu_message_are_translated(through):
    message = '{COUNT, plural, =0 {none} other {<x id="n"/> beds}}'
    unit = f'<xliff><file><trans-unit id="1"><source>{message}</source></trans-unit></file></xliff>'
    assert b'>{COUNT, plural, =0 {abar} other {<x id="n"/> orqf}}</target>' in through(
        "a.xlf", unit
    )


def test_a_link_whose_text_is_its_label_still_leads_there(through):
    out = through("a.md", "See [the map] and [`code`][].\n\n[the map]: /m\n[`code`]: /c\n")
    assert out.startswith(b"Frr [gur znc][the map] naq [`code`][].")


@pytest.mark.parametrize(
    ("reply", "cues"), [("夜车二十分钟后，从二号站台开往维也纳。", 2), ("Ja", 1)]
)
def test_every_cue_has_text_in_any_script(through, engine, reply, cues):
    engine.script = lambda request: reply
    out = through("a.srt", files.SRT, "FakeEngine", to="zh")
    first, second = (cue.replace("\n", "") for cue in files.shown("a.srt", out)[:2])
    assert first + second == reply * (3 - cues)


def test_a_memory_is_written_and_read_as_references(translate_files, translate, tmp_path):
    (tmp_path / "a.md").write_text(f"Run `make <all>` **now**.\n\n{STORY[0]}\n")
    translate_files(tmp_path / "a.md", tmp_path / "a.tmx")
    [document] = docmt.translate(tmp_path / "a.tmx", engine="tests.fakes:FakeEngine")
    assert (document.id, document.pair) == ("a", ("en", "de"))
    assert document.segments[0].source == "Run `make <all>` now."
    assert document.segments[1].reference == pseudo(STORY[0])


def test_public_test_sets(translate_files, tmp_path):
    [memory] = public("data/mersenne").glob("*.tmx")
    translate_files(memory, tmp_path / "a.jsonl", source_lang=None, target_lang="en", checks=False)
    first = read_jsonl(tmp_path / "a.jsonl")[0]["segments"][0]
    assert (first["reference"], first["paragraph"]) == ("Science is not Fuzzy...", 1)
    test_set = public("data/wmt-xml/sample-src-ref.xml")
    translate_files(test_set, tmp_path / "b.jsonl", target_lang=None, checks=False)
    rows = read_jsonl(tmp_path / "b.jsonl")
    assert len(rows) == test_set.read_text().count("<doc ")
    assert all(segment["reference"] for segment in rows[0]["segments"])


ENTITY = '<!DOCTYPE xliff [<!ENTITY a SYSTEM "secret.txt">]><xliff>&a;</xliff>'
LOCKED = '<encryption><CipherReference URI="b/nav.xhtml"/></encryption>'
BAD = {
    "cut.docx": (files.DOCX[:900], "damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    "other.docx": (files.EPUB, "missing"),
    "deep.docx": (files.docx("<w:p>" * 300 + "</w:p>" * 300), "not valid XML"),
    "drm.epub": (packed(unpacked(files.EPUB) | {"META-INF/encryption.xml": LOCKED}), "DRM"),
    "entity.xlf": (ENTITY.encode(), "entities"),
    "empty.xlf": (b"", "not valid XML"),
    "deep.html": (b"<div>" * 3000, "nested"),
    "latin.md": ("café".encode("cp1252"), "--encoding"),
    "prose.srt": (b"No timings here.", "no subtitles"),
    "prose.po": (b"msgid\nNo entries here.", "line"),
}


def test_a_file_that_cannot_be_read_is_named_and_the_rest_are_translated(
    translate_files, tmp_path, monkeypatch
):
    monkeypatch.setattr("docmt.pipelines.formats.archive.MOST_PARSED", 10**6)
    bad = BAD | {"bomb.docx": (files.docx(" " * 10**6), "unpack to over")}
    (tmp_path / "in").mkdir()
    for name, data in {"z.md": b"Good night.", "scan.pdf": b"", "~$open.docx": b""}.items():
        (tmp_path / "in" / name).write_bytes(data)
    for name, (data, _) in bad.items():
        (tmp_path / "in" / name).write_bytes(data)

    summary = translate_files(tmp_path / "in", tmp_path / "out")

    assert [path.name for path in (tmp_path / "out").iterdir()] == ["z.md"]
    assert (summary.skipped, summary.flawless) == (["scan.pdf"], False)
    for (name, (_, cause)), problem in zip(sorted(bad.items()), summary.problems, strict=True):
        assert re.search(f"{name}: .*{cause}", problem)
    with pytest.raises(docmt.InputError, match="password"):
        translate_files(tmp_path / "in/locked.docx", None)


def test_without_an_output_a_word_file_is_written_beside_its_source(translate_files, tmp_path):
    (tmp_path / "a.docx").write_bytes(files.DOCX)
    translate_files(tmp_path / "a.docx", None)
    assert pseudo("Inside the box") in files.shown("a.docx", (tmp_path / "a.de.docx").read_bytes())
    with pytest.raises(docmt.InputError, match="exists"):
        translate_files(tmp_path / "a.docx", None)
    with pytest.raises(docmt.InputError, match="does not convert"):
        translate_files(tmp_path / "a.docx", tmp_path / "a.html")
    translate_files(tmp_path / "a.docx", tmp_path / "a.txt")
    assert "Kept paragraph." in (text := (tmp_path / "a.txt").read_text())
    assert "<g" not in text


def test_on_ray_a_folder_gives_the_same_tree_without_its_input(command, translate_files, tmp_path):
    (tmp_path / "in/more").mkdir(parents=True)
    for name, data in FILES.items():
        (tmp_path / "in/more" / name).write_bytes(data)
    options = ["--from", "en", "--to", "de", "--engine", "tests.fakes:FakeEngine", "--json"]
    summary = json.loads(command("translate-corpus", "in", "-o", "run", *options).stdout)
    translate_files(tmp_path / "in", tmp_path / "here")
    (tmp_path / "in").rename(tmp_path / "gone")
    command("export", "run", "-o", "there")
    assert summary["documents"] == len(FILES) + 1
    for name in FILES:
        here, there = (tmp_path / side / "more" / name for side in ("here", "there"))
        assert here.read_bytes() == there.read_bytes()
