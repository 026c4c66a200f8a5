"""The `paragraph` strategy: its groups, and how their replies get back to the segments."""

import re
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import docmt
from docmt.actors.language.pairing import divide
from docmt.actors.language.passage import Passage
from docmt.actors.translator.paragraphs import grouped
from docmt.schemas.languages import Pair
from tests.fakes import asked, pseudo
from tests.samples import EN_DE, STORY, T5, sentences


def texts(engine):
    return [asked(request.messages) for request in engine.requests]


@given(st.lists(st.tuples(st.integers(1, 300), st.integers(1, 7)), max_size=40))
def test_grouping_loses_and_reorders_nothing(sizes):
    groups = list(grouped(range(len(sizes)), lambda i: sizes[i][0], 256, lambda i: sizes[i][1]))

    assert [index for group in groups for index in group] == list(range(len(sizes)))
    for group in (group for group in groups if len(group) != 1):
        assert 0 < sum(sizes[index][0] for index in group) <= 256
        assert sum(sizes[index][1] for index in group) <= 5


def test_groups_are_of_five_and_a_remainder_and_are_halved_when_long():
    assert [*map(len, grouped([10] * 12, int, 256))] == [5, 5, 2]
    assert [*map(len, grouped([60] * 5 + [200] * 3, int, 256))] == [2, 3, 1, 1, 1]


@given(
    st.lists(st.tuples(st.integers(0, 7), st.booleans(), st.booleans()), min_size=1, max_size=14),
    st.integers(0, 3),
)
def test_every_segment_gets_its_own_translation_whatever_the_model_loses(
    translate, engine, shapes, loses
):
    """A segment has so many sentences, may open a paragraph, and may be translated already."""

    def forgetful(request):
        parts = re.split(r"(?<=\.) ", asked(request.messages))
        luck = zlib.crc32("".join(parts).encode())
        if parts[1:] and luck % 4 < loses:
            del parts[luck // 4 % len(parts)]
        return pseudo(" ".join(parts))

    engine.script = forgetful
    segments, paragraph = [], 0
    for number, (size, opens, kept) in enumerate(shapes):
        paragraph += opens
        own = sentences(size if size > 5 else min(size, 1), seed=number)
        source = " ".join(own).replace(" a.", " bee.") or "***"  # `a.` passes for an initial
        segments.append({"source": source, "paragraph": paragraph})
        segments[-1] |= {"translation": pseudo(source)} if kept and opens else {}
    document = translate({"segments": segments}, strategy="paragraph")

    assert [s.translation for s in document.segments] == [pseudo(s["source"]) for s in segments]


def test_a_group_stays_within_its_paragraph_and_ends_at_a_heading(translate, engine):
    document = translate(
        f"The journey\n{' '.join(STORY[:3])}\n{' '.join(STORY[3:])}", strategy="paragraph"
    )
    assert sorted(texts(engine)) == sorted(
        ["The journey", " ".join(STORY[:3]), " ".join(STORY[3:])]
    )
    assert [s.translation for s in document.segments] == [*map(pseudo, ["The journey", *STORY])]

    engine.requests.clear()
    translate({"segments": [STORY[0], "The journey", *STORY[1:3]]}, strategy="paragraph")
    assert texts(engine) == [f"{STORY[0]} The journey", " ".join(STORY[1:3])]


@pytest.mark.parametrize("lost", range(5))
def test_a_group_that_loses_a_sentence_is_halved(translate, engine, lost):
    def script(request):
        whole = asked(request.messages) == " ".join(STORY)
        return pseudo(
            " ".join(STORY[:lost] + STORY[lost + 1 :]) if whole else asked(request.messages)
        )

    engine.script = script
    document = translate({"segments": STORY}, strategy="paragraph")

    assert texts(engine) == [" ".join(part) for part in (STORY, STORY[:2], STORY[2:])]
    assert [(s.translation, s.status) for s in document.segments] == [
        (pseudo(s), "ok") for s in STORY
    ]


@pytest.mark.parametrize(
    ("target", "sources", "parts"),
    [
        (  # one sentence has become two
            "de",
            ["It rained all day, and the match was put off until Monday.", "Nobody was surprised."],
            [
                "Es regnete den ganzen Tag. Das Spiel wurde auf Montag verlegt.",
                "Niemand war überrascht.",
            ],
        ),
        (
            "de",
            ["Dr. Weber came on 3 May.", '"Who is it?"', "Nobody answered her."],
            ["Dr. Weber kam am 3. Mai.", "„Wer ist da?“", "Niemand antwortete ihr."],
        ),
        ("fr", ['"Is it far?"', "It is very far."], ["« Est-ce loin ? »", "C'est très loin."]),
        (
            "zh",
            ["The train left late.", "Nobody seemed to mind."],
            ["火车晚点了。", "似乎没有人在意。"],
        ),
        (
            "vep",
            ["The woman came home.", "Her car stayed in the garage."],
            ["Naine tuli kodihe.", "Hänen mašin jäi garažas."],
        ),
    ],
)
def test_running_text_is_divided_among_its_sources(target, sources, parts):
    passages = [Passage(source, Pair("en", target)) for source in sources]
    assert divide(("" if target == "zh" else " ").join(parts), passages) == parts


@pytest.mark.parametrize(
    "reply",
    [
        "Anna kaufte 12 Äpfel und Boris verkaufte 30 Birnen, worauf Clara 45 Pflaumen aß.",
        "Boris verkaufte 30 Birnen. Clara aß 45 Pflaumen. Das war alles für heute.",
    ],
)
def test_sentences_that_are_merged_or_shifted_are_not_divided(reply):
    sources = ["Anna bought 12 apples.", "Boris sold 30 pears.", "Clara ate 45 plums."]
    assert divide(reply, [Passage(source, Pair("en", "de")) for source in sources]) is None


def test_t5_translates_every_sentence_of_a_paragraph():
    with docmt.Translator(model=T5, strategy="paragraph", **EN_DE) as translator:
        document = translator.translate(" ".join(STORY))
        assert translator.usage.requests - translator.usage.retries == 1
    words = ["Wien", "Niemand", "Frau", "Grenze", "Frühstück"]
    assert [[w for w in words if w in s.translation] for s in document.segments] == [
        [w] for w in words
    ]
