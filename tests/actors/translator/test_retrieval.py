"""The `retrieval` strategy, read off the requests that reach the engine."""

import asyncio
import random
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docmt
from docmt.schemas.settings.prompts import Template
from tests.actors.translator.test_strategies import contexts
from tests.fakes import asked, pseudo
from tests.samples import T5, TWO_TOPICS, sentences

RETRIEVED = [[], [], [], [], [0], [1]]


@pytest.mark.parametrize("options", [{"strategy": "retrieval"}, {"scorer": "bm25"}])
def test_a_sentence_is_shown_the_earlier_ones_that_share_its_terms(translate, engine, options):
    document = translate(" ".join(TWO_TOPICS).replace("* * * ", "\n* * *\n"), **options)

    assert [segment.context for segment in document.segments] == RETRIEVED
    assert contexts(engine, TWO_TOPICS) == {0: [], 1: [], 3: [], 4: [0], 5: [1]}
    assert engine.requests[-1].messages[2]["content"] == pseudo(TWO_TOPICS[1])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"k": 0}, []),
        ({"k": 1}, [1]),
        ({"k": 9}, [0, 1]),
        ({"threshold": 99}, []),
        ({"threshold": -1}, [0, 1, 2]),
    ],
)
def test_k_and_the_threshold(translate, options, expected):
    sources = ["Camels spit.", "Camels store fat.", "Nobody came.", "Do camels store fat?"]
    document = translate({"segments": sources}, strategy="retrieval", **options)
    assert document.segments[-1].context == expected


def test_a_turn_waits_for_its_own_context_and_no_other(translate, engine):
    last_is_asked = asyncio.Event()

    async def hold_the_first(request):
        if (text := asked(request.messages)) == TWO_TOPICS[0]:
            await asyncio.wait_for(last_is_asked.wait(), 5)
        if text == TWO_TOPICS[5]:
            last_is_asked.set()
        return pseudo(text)

    engine.script = hold_the_first
    translate({"segments": TWO_TOPICS}, strategy="retrieval")
    assert [TWO_TOPICS.index(asked(r.messages)) for r in engine.requests] == [0, 1, 3, 5, 4]


def test_references_take_the_place_of_translations(translate, engine):
    segments = [{"source": s, "reference": f"Referenz {n}"} for n, s in enumerate(TWO_TOPICS)]
    translate({"segments": segments}, strategy="retrieval", context_side="reference")
    assert engine.requests[-1].messages[2]["content"] == "Referenz 1"


@pytest.mark.parametrize("strategy", ["retrieval", "auto"])
def test_given_context_is_used_as_it_stands(translate, engine, strategy):
    given = [[], [0], [], [1, 0, 1], [2], [0, 1, 3, 4]]
    segments = [{"source": s, "context": c} for s, c in zip(TWO_TOPICS, given, strict=True)]
    document = translate({"segments": segments}, strategy=strategy, k=1, retranslate=True)

    assert [segment.context for segment in document.segments] == given
    assert contexts(engine, TWO_TOPICS) == {0: [], 1: [0], 3: [0, 1], 4: [], 5: [0, 1, 3, 4]}


def test_context_is_retrieved_for_the_segments_that_bring_none(translate):
    segments = [*TWO_TOPICS[:5], {"source": TWO_TOPICS[5], "context": [3]}]
    document = translate({"segments": segments}, strategy="retrieval")
    assert [segment.context for segment in document.segments[4:]] == [[0], [3]]


def test_retranslating_forgets_the_context_of_the_last_time(translate):
    earlier = translate({"segments": TWO_TOPICS}, strategy="past")
    again = translate(earlier, strategy="retrieval", retranslate=True)
    assert [segment.context for segment in again.segments] == RETRIEVED


@pytest.mark.parametrize("context", [[1], [0, 7]])
def test_context_that_is_not_earlier_is_refused(translate, context):
    segments = ["One.", {"source": "Two.", "context": context}]
    with pytest.raises(docmt.InputError, match=r"segments\.1\.context: only earlier"):
        translate({"segments": segments}, strategy="retrieval")


def test_a_segment_too_long_to_show_is_left_out(translate, engine):
    sources = [" ".join([TWO_TOPICS[0], *sentences(40)]), TWO_TOPICS[4]]
    translate({"segments": sources}, strategy="retrieval", context_length=1024)
    assert [len(r.messages) for r in engine.requests if asked(r.messages) == sources[1]] == [2]


@settings(max_examples=60)
@given(
    st.sampled_from(["auto", "retrieval"]),
    st.lists(
        st.sampled_from(["It is.", "42", "", "骆驼。", TWO_TOPICS[0], "Word " * 40]), max_size=12
    ),
)
def test_any_mixture_of_segments_is_translated(translate, strategy, sources):
    document = translate({"segments": sources}, strategy=strategy, window=16, checks=False)

    assert all(segment.status in ("ok", "copied") for segment in document.segments)
    assert all(max(s.context or [-1]) < i for i, s in enumerate(document.segments))


def test_a_scorer_that_cannot_be_had_is_refused_before_the_model_loads(
    translate, engine, monkeypatch
):
    monkeypatch.setattr(engine, "__init__", None)
    with pytest.raises(docmt.InputError, match="no/such/model is no folder"):
        translate("Hello.", scorer="cosine", encoder="no/such/model")


def test_a_sentence_level_model_is_given_no_context(t5):
    with pytest.raises(docmt.InputError, match="leave out --scorer"):
        docmt.translate("Hello.", source_lang="en", target_lang="de", model=T5, scorer="pmi")


@settings(max_examples=60)
@given(st.integers(1, 30), st.integers(0, 5), st.sets(st.integers(0, 29)), st.integers(0, 999))
def test_the_prompts_are_those_of_a_loop_over_the_turns_in_order(
    translate, engine, size, k, failing, seed
):
    """Replies depend on the whole prompt and come in any order, and some segments fail."""
    chance, sources, template = random.Random(seed), sentences(size, seed), Template()

    def answer(messages):
        failed = sources.index(asked(messages)) in failing
        return "" if failed else f"Antwort {zlib.crc32(str(messages).encode())}"

    async def reply(request):
        for _ in range(chance.randint(0, 9)):
            await asyncio.sleep(0)
        return answer(request.messages)

    engine.script, engine.requests[:] = reply, []
    document = translate({"segments": sources}, strategy="retrieval", k=k, checks=False)

    def message(role, wording, **slots):
        filled = wording.format(source_lang="English", target_lang="German", **slots)
        return {"role": role, "content": filled}

    prompts, translations = [], []
    for source, segment in zip(sources, document.segments, strict=True):
        prompt = [message("system", template.system)]
        for index in filter(translations.__getitem__, segment.context):
            prompt += [message("user", template.user, text=sources[index])]
            prompt += [message("assistant", translations[index])]
        prompts.append([*prompt, message("user", template.user, text=source)])
        translations.append(answer(prompts[-1]))
    sent = {asked(r.messages): r.messages for r in reversed(engine.requests)}
    assert [sent[source] for source in sources] == prompts
    assert [segment.translation or "" for segment in document.segments] == translations
