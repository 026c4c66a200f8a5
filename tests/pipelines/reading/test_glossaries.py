"""Glossary files, as people save them."""

import json

import pytest

import docmt
from docmt.pipelines.reading import glossaries
from docmt.schemas.languages import Pair
from tests.fakes import ENGINE
from tests.samples import EN_DE, read_jsonl, write_jsonl

TERMS = [("wave", "Welle"), ("size, in all", "Größe"), ("Ray", "Ray")]
TBX = """<?xml version="1.0" encoding="UTF-8"?>
<martif type="TBX" xml:lang="en"><text><body>
<termEntry><langSet xml:lang="en-US"><tig><term>wave</term></tig></langSet>
  <langSet xml:lang="fr"><tig><term>vague</term></tig></langSet>
  <langSet xml:lang="de-DE">
    <tig><term>Woge</term>
      <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
    <ntig><termGrp><term>Welle</term></termGrp></ntig></langSet></termEntry>
<termEntry><langSet xml:lang="en"><tig><term>size, <hi>in all</hi></term></tig></langSet>
  <langSet xml:lang="de"><tig><term>Größe</term></tig></langSet></termEntry>
<termEntry><langSet xml:lang="en"><tig><term>unfinished</term></tig></langSet></termEntry>
<termEntry><descrip type="translatable">no</descrip>
  <langSet xml:lang="en"><tig><term>Ray</term></tig></langSet></termEntry>
</body></text></martif>"""
TBX_3 = (
    TBX.replace("<martif", '<tbx xmlns="urn:iso:std:iso:30042:ed-2"')
    .replace("</martif", "</tbx")
    .replace("termEntry", "conceptEntry")
    .replace("langSet", "langSec")
    .replace("ntig>", "termSec>")
    .replace("tig>", "termSec>")
)


def read(tmp_path, name, data):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return [pair for e in glossaries.read(tmp_path / name) for pair in e.pairs(Pair("en", "de"))]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("g.csv", 'wave,Welle\n"size, in all",Größe\nRay,Ray'),
        ("g.csv", 'wave, Welle\n\n"size, in all", Größe\nRay\n'),
        (
            "g.csv",
            '\ufeffSource,Target,Note\r\nwave,Welle,"two\nlines"\r\n'
            '"size, in all",Größe,\r\nRay,,\r\n,,\r\n',
        ),
        ("g.csv", "sep=;\nen;de\nwave;Welle\nsize, in all;Größe\nRay;DNT"),
        (
            "g.csv",
            "ID;German;English;POS;French\n1;Welle;wave;noun;vague\n"
            "2;Größe;size, in all;;\n3;;Ray;;",
        ),
        (
            "g.csv",
            'Term,Translation,Do not translate\nwave,Welle,no\n"size, in all",Größe,\nRay,Strahl,x',
        ),
        ("g.csv", "Source (en);Target (de)\rwave;Welle\rsize,\xa0in all ;Gro\u0308ße\rRay;"),
        ("g.tsv", "wave\tWelle\t\nsize, in all\tGröße\t\nRay\t\t"),
        (
            "g.txt",
            'Englisch\tDeutsch\r\nwave\tWelle\r\n"size, in all"\tGröße\r\nRay\t\r\n'.encode(
                "utf-16"
            ),
        ),
        ("g.csv", 'wave,Welle,EN,DE\nwave,vague,EN,FR\n"size, in all",Größe,EN,DE\nRay,Ray,EN,DE'),
        (
            "g.csv",
            "Term [en];Description [en];Term [de];Status;DNT\nwave;Of water;Welle;approved;FAUX\n"
            "wave;;Woge;forbidden;\nsize, in all;;Größe;;\nRay;A library;;;VRAI",
        ),
        ("g.tbx", TBX),
        (
            "g.tbx",
            TBX.replace('"administrativeStatus">deprecatedTerm-admn-sts', '"forbidden">true'),
        ),
        ("g.TBX", TBX_3.replace("UTF-8", "UTF-16").encode("utf-16")),
    ],
)
def test_every_spelling_of_a_glossary_gives_the_same_terms(tmp_path, name, data):
    assert read(tmp_path, name, data) == TERMS


@pytest.mark.parametrize(
    "first",
    [("bus", "Bus"), ("car", "Auto"), ("term", "Begriff"), ("German", "Deutsch"), ("man", "Mann")],
)
def test_a_first_row_of_terms_is_not_taken_for_headings(tmp_path, first):
    assert read(tmp_path, "g.csv", ",".join(first)) == [first]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("g.csv", "size,Größe".encode("cp1252"), "byte 7 is not UTF-8"),
        ("g.csv", "wave,Welle\nsize, in all,Größe", "line 2 has more columns"),
        ("g.csv", 'wave,"Welle\nsize,Größe', "quotation marks"),
        ("g.csv", "wave,Welle\n,Größe", "line 2 has a translation, but no term"),
        ("g.csv", f"wave,Welle\n{'x' * 201},y", "line 2: a term has over 200"),
        ("g.csv", "en,de\n", "holds no terms"),
        ("g.xlsx", b"PK\x03\x04", "is a workbook"),
        ("g.json", '{"wave": "Welle"}', "CSV, TSV or TBX, not .json"),
        ("g.xml", "<mtf/>", "not TBX"),
        ("g.tbx", "<martif><text>", "not valid XML"),
    ],
)
def test_a_glossary_that_cannot_be_read_names_the_cause(tmp_path, name, data, cause):
    with pytest.raises(docmt.InputError, match=cause):
        read(tmp_path, name, data)


def test_a_glossary_must_be_for_the_documents_languages(translate, tmp_path):
    (tmp_path / "g.csv").write_text("en,fr\nwave,vague")
    with pytest.raises(docmt.InputError, match="no terms for en to de"):
        translate("A wave.", glossary=tmp_path / "g.csv")
    rows = [{"text": "A wave.", "source_lang": "en", "target_lang": to} for to in ("de", "fr")]
    with pytest.raises(docmt.InputError, match="several target languages"):
        docmt.translate(rows, glossary={"wave": "Welle"}, engine=ENGINE)


def test_the_output_never_replaces_the_glossary(translate_files, tmp_path):
    (tmp_path / "g.csv").write_text("wave,Welle")
    (tmp_path / "in.txt").write_text("A wave.")
    with pytest.raises(docmt.InputError, match="would overwrite"):
        translate_files(tmp_path / "in.txt", tmp_path / "g.csv", glossary=tmp_path / "g.csv")


def test_lines_of_another_system_are_postedited_line_for_line(tmp_path, engine):
    engine.script = lambda request: "Die Welle ist hoch."
    (tmp_path / "source").write_text("The wave is high.\nLost.\n\nGood.\n")
    (tmp_path / "system").write_text("  Die Woge ist hoch.\r\n\r\n\r\nGut. ")
    options = {"glossary": {"wave": "Welle"}, "engine": ENGINE, **EN_DE}
    summary = docmt.postedit_files(
        tmp_path / "system", tmp_path / "out", source=tmp_path / "source", **options
    )
    assert (tmp_path / "out").read_bytes() == b"  Die Welle ist hoch.\r\n\r\n\r\nGut. "
    assert (summary.edits, summary.flags) == ({"glossary": 1}, {"empty": 1})
    with pytest.raises(docmt.InputError, match="give --source"):
        docmt.postedit_files(tmp_path / "system", tmp_path / "out", **options)


def test_a_run_that_is_stopped_while_it_post_edits_ends_like_an_unbroken_one(
    translate_files, engine, tmp_path
):
    path = write_jsonl(tmp_path / "in.jsonl", [{"segments": ["The wave is high.", "Good."]}])
    replies = {"The wave is high.": "Die Woge ist hoch.", "Good.": "Gut."}

    def script(request):
        *_, last = request.messages[-1]["content"].split("\n")
        if "like this" not in request.messages[-1]["content"]:
            return replies.pop(last)
        if stopping:
            raise docmt.EngineError("down")
        return "Die Welle ist hoch."

    engine.script, stopping = script, True
    with pytest.raises(docmt.EngineError):
        translate_files(path, tmp_path / "out.jsonl", glossary={"wave": "Welle"})
    assert "Welle" not in json.dumps(
        json.loads((tmp_path / ".out.jsonl.docmt/run.json").read_text())
    )
    stopping = False
    translate_files(path, tmp_path / "out.jsonl", glossary={"wave": "Welle"})
    [edit] = read_jsonl(tmp_path / "out.jsonl")[0]["segments"][0]["edits"]
    assert (edit["before"], edit["after"]) == ("Die Woge ist hoch.", "Die Welle ist hoch.")


def test_what_a_fix_lacks_is_named_before_any_model_loads(translate, monkeypatch):
    with pytest.raises(docmt.InputError, match="rules for French and Spanish, not German"):
        translate("A wave.", fix="agreement")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(docmt.InputError, match="apt-get install apertium-fra-cat"):
        translate("A wave.", fix="agreement", target_lang="fr")
