import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.actors.language import tags
from docmt.actors.language.retagging import Retagging
from tests.fakes import asked
from tests.samples import MINI_LM

SOURCES = [
    "Book <g1>a <g2>warm</g2> bed</g1> for <x3/> nights<m4/>, or <g5>call <x6/></g5>.",
    "One<m1/> two <g2>three<m3/> four</g2> five<m4/> six",
    "un<g1>believ</g1>able <x2/>",
]
TAGS = sorted({tag for source in SOURCES for tag in tags.TAG.findall(source)} | {"<g9>"})


@given(
    st.sampled_from(SOURCES),
    st.lists(st.sampled_from(["Bett ", "für ", "夜", ", ", *TAGS]), max_size=20),
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 30))),
)
def test_any_reply_and_any_links_give_sound_tags_and_the_same_words(source, parts, links):
    reply = "Ein warmes Bett " + "".join(parts)
    retagging = Retagging(source, reply)
    theirs, ours = map(len, retagging.words)
    result = retagging.by((i % theirs, j % ours) for i, j in links)
    assert tags.are_sound(source, result)
    assert tags.are_sound(source, tags.tidied(source, result))
    assert "".join(tags.TAG.sub("", result).split()) == "".join(tags.TAG.sub("", reply).split())


def test_tags_follow_their_words():
    retagging = Retagging("The <g1>red</g1> car<m2/> stops.", "La voiture rouge s'arrête.")
    assert retagging.by([(0, 0), (1, 2), (2, 1)]) == "La voiture<m2/> <g1>rouge</g1> s'arrête."


@pytest.mark.parametrize("reply", ["Auf <g1> Los </g1> .", "Auf<g1>Los</g1>.", "Auf <g1>Los</g1>."])
def test_tags_are_spaced_as_the_sources(reply):
    assert tags.tidied("On <g1>Go</g1>.", reply) == "Auf <g1>Los</g1>."


def test_a_model_that_loses_tags_is_asked_without_them(translate, engine, tmp_path):
    (tmp_path / "a.md").write_text("The train to **Berlin** is late.\n\nIt is *very* late.")
    engine.script = lambda request: {
        "T": "Nach Berlin hat der Zug Verspätung.",
        "I": "Er ist <g1>sehr</g1> spät.",
    }[asked(request.messages)[0]]
    [document] = translate(tmp_path / "a.md", aligner=MINI_LM)
    assert document.segments[0].translation == "Nach <g1>Berlin</g1> hat der Zug Verspätung."
    assert [asked(request.messages) for request in engine.requests] == [
        "The train to <g1>Berlin</g1> is late.",
        "The train to Berlin is late.",
        "It is <g1>very</g1> late.",
    ]
