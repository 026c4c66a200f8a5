"""A glossary in prompts, and its use verified. None of this needs a parser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import docmt
from docmt.actors.language.passage import Passage
from docmt.actors.postedit import passes
from docmt.actors.postedit.lines import paired
from docmt.schemas.languages import Pair
from tests.fakes import ENGINE, asked
from tests.samples import EN_DE, STORY, T5

TERMS = {"train": "Eisenbahn", "bee": "Biene", "Vienna": None}
LATE = "The train is late today."
WITH, WITHOUT = "Die Eisenbahn ist heute spät.", "Der Zug ist heute spät."


def prompt(request):
    return "\n".join(message["content"] for message in request.messages)


def test_only_the_entries_that_occur_reach_a_prompt(translate, engine):
    engine.script = lambda request: WITH
    translate({"segments": [LATE]}, glossary=TERMS)
    [request] = engine.requests
    assert "train = Eisenbahn" in request.messages[0]["content"]
    assert "Biene" not in prompt(request)


def test_a_conversation_keeps_one_glossary_so_that_its_prompt_only_grows(translate, engine):
    translate({"segments": STORY}, glossary=TERMS)
    first = [request for request in engine.requests if "like this" not in prompt(request)]
    assert len({request.messages[0]["content"] for request in first}) == 1
    assert all(term in first[0].messages[0]["content"] for term in ("Eisenbahn", "Biene", "Vienna"))


def test_a_miss_is_translated_again_and_recorded(translate, engine):
    engine.script = lambda request: WITH if WITHOUT in prompt(request) else WITHOUT
    [segment] = translate({"segments": [LATE]}, glossary=TERMS).segments
    assert (segment.translation, segment.status) == (WITH, "ok")
    why = "“train” is “Eisenbahn”"
    assert [*segment.edits[0].model_dump().values()] == ["glossary", WITHOUT, WITH, why]


def test_a_new_translation_is_spaced_around_its_markup_as_the_source_is(
    translate_files, engine, tmp_path
):
    def reply(request):
        again = "Der Zug" in prompt(request)
        return "Die Eisenbahn ist <g1> spät </g1>." if again else "Der Zug ist <g1>spät</g1>."

    engine.script = reply
    (tmp_path / "in.md").write_text("The train is [late](delays.md).\n")
    translate_files(tmp_path / "in.md", tmp_path / "out.md", glossary=TERMS)
    assert (tmp_path / "out.md").read_text() == "Die Eisenbahn ist [spät](delays.md).\n"


def test_a_miss_that_stays_is_flagged(translate, engine):
    engine.script = lambda request: WITHOUT
    [segment] = translate({"segments": [LATE]}, glossary=TERMS).segments
    assert (segment.translation, segment.status, segment.edits) == (WITHOUT, "flagged", [])
    assert segment.flags == ["glossary term unused: “train” is “Eisenbahn”"]
    assert len(engine.requests) == 3


@pytest.mark.parametrize(
    "reply",
    [f"Hinweis: {WITH}", WITH.replace("heute", "um 7"), WITH.replace("spät", "gar nicht spät")],
)
def test_a_new_translation_may_add_nothing_of_its_own(translate, engine, reply):
    engine.script = lambda request: reply if WITHOUT in prompt(request) else WITHOUT
    assert translate({"segments": [LATE]}, glossary=TERMS).segments[0].translation == WITHOUT


def test_only_the_sentence_with_the_miss_is_translated_again(translate, engine):
    engine.script = lambda r: WITH if asked(r.messages) == LATE else f"Es regnet.  {WITHOUT}"
    [segment] = translate({"segments": [f"It is raining. {LATE}"]}, glossary=TERMS).segments
    assert segment.translation == f"Es regnet.  {WITH}"


def test_a_kept_segment_is_changed_only_by_postedit(translate, engine):
    engine.script = lambda request: WITH
    row = {"segments": [{"source": LATE, "translation": WITHOUT}]}
    [kept] = translate(row, glossary=TERMS).segments
    assert (kept.translation, kept.status, kept.flags) == (WITHOUT, "kept", [])
    assert (
        docmt.postedit(row, glossary=TERMS, engine=ENGINE, **EN_DE).segments[0].translation == WITH
    )


def test_postediting_again_replaces_its_own_flags_and_keeps_the_others():
    flags = ["rather short", "glossary term unused: “train” is “Zug”"]
    row = {"segments": [{"source": LATE, "translation": WITH, "status": "flagged", "flags": flags}]}
    assert docmt.postedit(row, glossary=TERMS, **EN_DE).segments[0].flags == ["rather short"]


def test_a_fault_in_the_post_editor_costs_no_translation(translate, engine, monkeypatch):
    monkeypatch.setattr(passes, "met", lambda *_: 1 / 0)
    engine.script = lambda request: WITHOUT
    [segment] = translate({"segments": [LATE]}, glossary=TERMS).segments
    assert segment.translation == WITHOUT
    assert segment.flags[0].startswith("not post-edited: ZeroDivisionError")


@pytest.mark.parametrize(
    ("source", "terms", "wanted"),
    [
        ("The waves are very high today.", {"wave": "houle"}, "houles"),
        ("We bought a computer for the school.", {"Computer": "Calculateur"}, "calculateur"),
        ("He works for the Green Party in the city.", {"Green Party": None}, "Green Party"),
        ("The centre of the town is old.", {"centre": "cœur"}, "cœur"),
        ("The <b>file</b> was saved.", {"file": "dossier"}, "<b>dossier</b>"),
        ("Dashboard", {"dashboard": "console"}, "Console"),
    ],
)
def test_a_real_sentence_level_model_is_brought_to_use_a_term(
    t5, monkeypatch, source, terms, wanted
):
    monkeypatch.setenv("PATH", "")  # so that it has no lexicon
    options = {"model": T5, "source_lang": "en", "target_lang": "fr"}
    assert wanted not in docmt.translate(source, **options).translation
    document = docmt.translate(source, glossary=terms, **options)
    assert wanted in document.translation
    assert document.segments[0].edits[0].rule == "glossary"


SENTENCES = st.lists(st.sampled_from([*STORY, "Yes.", "* * *"]), min_size=1, max_size=9).map(
    " ".join
)


@given(SENTENCES, SENTENCES)
def test_pairing_sentences_loses_and_reorders_nothing(source, translation):
    pairs = list(paired(Passage(source, Pair("en", "en")), translation))
    for text, ranges in zip((source, translation), zip(*pairs, strict=True), strict=True):
        assert " ".join(text[start:end] for start, end in ranges) == text
