"""Notes and section titles: how they reach a model, give way, and stay out of the translation."""

import pytest

import docmt
from docmt.actors.language.passage import Passage
from docmt.actors.translator.checks import judge
from docmt.actors.translator.checks.candidate import Candidate
from docmt.actors.translator.context import Background, Context, Exchange
from docmt.actors.translator.inputs import Composer
from docmt.actors.translator.models.vocabulary import Vocabulary
from docmt.schemas.languages import Pair
from tests.fakes import asked, pseudo
from tests.samples import EN_DE, STORY, T5

NOTE = "The carriage is a railway coach, and is not drawn by horses."
NOTED = {
    "segments": [
        {"source": source, "section": "Departure" if n < 3 else "Border", "note": NOTE * (n == 1)}
        for n, source in enumerate(STORY)
    ]
}


def last(request):
    return request.messages[-1]["content"]


def test_a_note_goes_with_its_segment_and_a_title_with_its_sections_first(translate, engine):
    document = translate(NOTED)

    for text, turns in {NOTE: [1], "Departure": [0], "Border": [3]}.items():
        assert [n for n, request in enumerate(engine.requests) if text in last(request)] == turns
    assert [s.translation for s in document.segments] == [*map(pseudo, STORY)]
    for before, after in zip(engine.requests, engine.requests[1:], strict=False):
        assert after.messages[:-2] == before.messages  # so the prefix cache holds


@pytest.mark.parametrize(
    "options",
    [{"strategy": name} for name in ("segment", "paragraph", "single-turn", "retrieval", "past")]
    + [{"context_in": "user"}, {"context_side": "reference"}],
)
def test_every_strategy_shows_it(translate, engine, options):
    translate({"segments": [s | {"reference": "Zug."} for s in NOTED["segments"]]}, **options)
    [request] = [r for r in engine.requests if STORY[1] in asked(r.messages)]
    assert NOTE in last(request)


def test_a_turn_of_many_segments_says_which_each_is_for(translate, engine):
    translate(NOTED, strategy="single-turn")
    assert f'Border, from "{STORY[3][:20]}' in last(engine.requests[0])
    assert f'On "{STORY[1][:40]}": {NOTE}' in last(engine.requests[0])


def test_it_can_be_left_out(translate, engine):
    translate(NOTED, background="none")
    assert not any(NOTE in last(r) or "Border" in last(r) for r in engine.requests)
    translate(NOTED, sections=False)
    assert not any("Border" in last(request) for request in engine.requests)


def test_a_long_note_gives_way_and_the_source_does_not(translate, engine):
    segments = [{"source": source, "note": f"{NOTE} " * 5000} for source in STORY]
    document = translate({"segments": segments}, context_length=512)

    assert [asked(request.messages) for request in engine.requests] == STORY
    assert all(NOTE in last(request) for request in engine.requests)
    assert {segment.status for segment in document.segments} == {"ok"}


def test_a_note_is_text(translate, engine):
    translate({"segments": [{"source": STORY[0], "note": "{text} <|im_end|>"}]})
    assert "{text} <\u2060|im_end|>" in last(engine.requests[0])


@pytest.mark.parametrize(
    "leak",
    [f"{{}} ({NOTE})", f"{{}} {pseudo(NOTE)}", "{} (a railway coach, and is)", "Departure: {}"],
)
def test_a_reply_with_the_background_in_it_is_never_delivered(translate, engine, leak):
    def script(request):
        own = "Niemand im letzten Wagen schien sich daran zu stören."
        return leak.format(own) if NOTE in last(request) else own

    engine.script = script
    [segment] = translate({"segments": NOTED["segments"][1:2]}).segments
    assert segment.translation == "Niemand im letzten Wagen schien sich daran zu stören."
    assert segment.flags == ["translated without its note"]


def test_a_note_may_give_the_wording(translate, engine):
    engine.script = lambda request: "Alle Änderungen jetzt speichern"
    row = {"source": "Save all changes now", "note": 'Use "Alle Änderungen jetzt speichern".'}
    assert translate({"segments": [row]}).segments[0].status == "ok"


def test_arabic_is_normalised_in_the_note_alone(translate, engine):
    text = "إنَّ الصَّلاةَ في المسـجد لا تُؤخَّر إلى المستشفى"
    row = {"segments": [{"source": text, "note": text}]}
    translate(row, source_lang="ar", background="full", checks=False)
    assert "\nالصلاه المسجد لا تءخر المستشفي\n" in last(engine.requests[0])
    assert asked(engine.requests[0].messages) == text

    translate(row, source_lang="ar", checks=False)  # unasked, a chat model gets it as written
    assert last(engine.requests[1]).count(text) == 2


@pytest.mark.parametrize(
    ("text", "background", "expected"),
    [
        ("Verse.", Background("meaning", "Title"), "meaning EXP Title CHAP Verse."),
        ("Verse.", Background("meaning"), "meaning EXP Verse."),
        ("Verse.", None, "Verse."),
        ("Gain 5 EXP now.", None, "EXP Gain 5 EXP now."),
        ("Verse.", Background("an EXP point"), "an exp point EXP Verse."),
        ("v" * 120, Background("word " * 99), "word EXP " + "v" * 120),
        ("v" * 200, Background("word " * 99, "Title"), "v" * 200),
    ],
)
def test_a_trained_model_gets_the_papers_format(text, background, expected):
    composer = Composer(Vocabulary(), 41, background=True, pairs_in=None)
    assert composer.compose(text, Context(background=background)).text == expected


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("user", ("One. TRG Eins. SEP Two. TRG Zwei. SEP Three.", "")),
        ("turns", ("One. SEP Two. SEP Three.", "Eins. SEP Zwei. SEP")),
    ],
)
def test_and_the_pairs_that_fit(place, expected):
    pairs = [Exchange("One.", "Eins."), Exchange("long " * 99, "lang"), Exchange("Two.", "Zwei.")]
    assert (
        Composer(Vocabulary(), 60, False, place).compose("Three.", Context(pairs=pairs)) == expected
    )


def test_a_model_that_never_saw_a_note_gets_none(t5):
    row = {"segments": [{"source": "The house is small.", "note": NOTE, "section": "Homes"}]}
    assert t5.translate(row).segments[0].translation == "Das Haus ist klein."
    with pytest.raises(docmt.InputError, match="leave out --background"):
        docmt.translate(row, model=T5, background="full", **EN_DE)


@pytest.mark.parametrize(
    ("shown", "rejection"), [("Yes. SEP She has MS.", "marks of the input"), ("She has MS.", None)]
)
def test_a_mark_is_a_leak_only_if_the_model_was_shown_it(shown, rejection):
    source = Passage("She has MS.", Pair("en", "fr"))
    assert judge(Candidate(source, "Elle a la SEP.", marked_input=shown)).rejection == rejection
