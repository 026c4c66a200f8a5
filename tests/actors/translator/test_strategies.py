"""What each strategy shows the model, read off the requests that reach the engine."""

import asyncio
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import docmt
from docmt.actors.translator.strategies import STRATEGIES
from tests.fakes import asked, pseudo
from tests.samples import STORY, sentences

EXAMPLES = [{"source": f"Example {n}.", "translation": f"Beispiel {n}."} for n in range(4)]


def shown(request, sources):
    """The indices of the sources that a request shows as earlier turns."""
    earlier = [asked([m]) for m in request.messages[:-1] if m["role"] == "user"]
    return [sources.index(text) for text in earlier if text in sources]


def contexts(engine, sources):
    return {sources.index(asked(r.messages)): shown(r, sources) for r in engine.requests}


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("segment", [[], [], [], [], []]),
        ("multi-turn", [[], [0], [0, 1], [0, 1, 2], [0, 1, 2, 3]]),
        ("source-primed", [[], [0], [0, 1], [0, 1, 2], [0, 1, 2, 3]]),
        ("auto", [[], [0], [0, 1], [0, 1, 2], [0, 1, 2, 3]]),
        ("past", [[], [0], [0, 1], [1, 2], [2, 3]]),
    ],
)
def test_pairs_shown(translate, engine, strategy, expected):
    document = translate({"segments": STORY}, strategy=strategy, k=2)

    assert contexts(engine, STORY) == dict(enumerate(expected))
    assert [s.translation for s in document.segments] == [pseudo(source) for source in STORY]
    primed = "\n\n".join(STORY) in engine.requests[0].messages[1]["content"]
    assert primed == (strategy in ("source-primed", "auto"))


@pytest.mark.parametrize("strategy", ["multi-turn", "source-primed"])
def test_a_conversation_only_grows(translate, engine, strategy):
    translate({"segments": STORY}, strategy=strategy, examples=EXAMPLES, instructions="Be formal.")

    for before, after, source in zip(engine.requests, engine.requests[1:], STORY, strict=False):
        assert after.messages[:-1] == [
            *before.messages,
            {"role": "assistant", "content": pseudo(source)},
        ]


def test_random_context_is_earlier_in_order_and_seeded(translate, engine):
    sources = sentences(30)
    first, again, other = (
        [
            s.context or []
            for s in translate({"segments": sources}, strategy="random", seed=seed).segments
        ]
        for seed in (0, 0, 1)
    )

    assert first == again != other
    assert all(
        c == sorted(set(c) & set(range(i))) and len(c) == min(i, 3) for i, c in enumerate(first)
    )
    assert contexts(engine, sources) == dict(enumerate(other))


def test_independent_shows_the_first_k_examples_and_other_strategies_all(translate, engine):
    french = {"source": "Example 9.", "translation": "Exemple 9.", "target_lang": "fr"}
    for strategy, count in (("independent", 2), ("segment", 4)):
        translate("One more.", strategy=strategy, k=2, examples=[french, *EXAMPLES])
        answers = [m["content"] for m in engine.requests[-1].messages if m["role"] == "assistant"]
        assert answers == [example["translation"] for example in EXAMPLES[:count]]
    with pytest.raises(docmt.InputError, match="has 4 for en to de"):
        translate("One more.", strategy="independent", k=5, examples=EXAMPLES)


@pytest.mark.parametrize("strategy", ["single-turn", "multi-turn", "source-primed", "auto"])
def test_a_long_document_goes_in_windows_that_fit(translate, engine, strategy):
    sources = sentences(200)
    document = translate({"segments": sources}, strategy=strategy, context_length=1024)

    assert [s.translation for s in document.segments] == [pseudo(source) for source in sources]
    assert 1 < len(engine.requests) <= 200  # none had to be sent again with less
    assert max(sum(len(m["content"]) for m in r.messages) for r in engine.requests) < 1024 * 3.5


def test_auto_opens_a_window_with_the_pairs_that_hold_its_terms_and_the_last(translate, engine):
    sources = [f"Line {n} of the report says nothing that is new." for n in range(60)]
    sources[2:5] = ["Hemihedria is rare.", "Hemihedria is odd.", "A dromedary has one hump."]
    sources[-1] = "No dromedary knows of hemihedria."
    document = translate({"segments": sources}, window=200, k=2)

    seen = contexts(engine, sources)
    opening = max(i for i in range(1, 60) if len(seen[i]) <= len(seen[i - 1]))
    assert opening > 40
    assert seen[opening] == document.segments[-1].context == [3, 4, opening - 1]
    without = translate({"segments": sources}, window=200, k=0)
    assert {segment.context for segment in without.segments} == {None}


def test_what_auto_recalls_fits_beside_the_window(translate, engine):
    paragraphs = [" ".join(sentences(6, seed)) for seed in range(12)]
    document = translate({"segments": paragraphs}, context_length=1024, k=9)

    assert len(engine.requests) == 12  # none had to be sent again with less
    assert 0 < len(document.segments[-1].context) < 9


@pytest.mark.parametrize("strategy", ["past", "source-primed"])
def test_references_as_context_leave_nothing_to_wait_for(translate, engine, strategy):
    everyone = asyncio.Barrier(len(STORY))

    async def wait_for_the_others(request):
        await asyncio.wait_for(everyone.wait(), 5)
        return pseudo(asked(request.messages))

    engine.script = wait_for_the_others
    segments = [{"source": source, "reference": f"Referenz {n}"} for n, source in enumerate(STORY)]
    document = translate({"segments": segments}, strategy=strategy, context_side="reference")

    assert {s.status for s in document.segments} == {"ok"}
    assert engine.requests[-1].messages[-2]["content"] == "Referenz 3"


def test_given_translations_are_kept_and_shown(translate, engine):
    segments = [STORY[0], {"source": STORY[1], "translation": "Von außen."}, "www.a.org", STORY[2]]
    document = translate({"segments": segments}, strategy="multi-turn")

    assert [s.status for s in document.segments] == ["ok", "kept", "copied", "ok"]
    answers = [m["content"] for m in engine.requests[-1].messages if m["role"] == "assistant"]
    assert answers == [pseudo(STORY[0]), "Von außen."]
    assert len(engine.requests) == 2
    assert translate(document, retranslate=True).segments[1].translation == pseudo(STORY[1])


@pytest.mark.parametrize("strategy", ["past", "multi-turn"])
def test_a_failed_segment_blocks_nothing_and_is_never_shown(translate, engine, strategy):
    engine.script = lambda r: "" if asked(r.messages) == STORY[1] else pseudo(asked(r.messages))
    document = translate({"segments": STORY[:4]}, strategy=strategy)

    assert [s.status for s in document.segments] == ["ok", "failed", "ok", "ok"]
    assert shown(engine.requests[-1], STORY) == [0, 2]


@settings(max_examples=40)
@given(
    st.sampled_from(sorted(set(STRATEGIES) - {"single-turn", "independent"})),
    st.integers(1, 25),
    st.integers(0, 25),
    st.integers(0, 99),
)
def test_the_result_is_that_of_an_unbroken_run_in_order(
    translate, engine, strategy, size, stop, seed
):
    """Replies depend on the whole prompt, come back in any order, and the run is resumed."""
    chance = random.Random(seed)

    async def reply(request):
        for _ in range(chance.randint(0, 5)):
            await asyncio.sleep(0)
        return f"{hash(str(request.messages))}"

    engine.script = reply
    options = {"strategy": strategy, "window": 100, "checks": False}
    in_order = translate({"segments": sentences(size)}, concurrency=1, **options)
    broken = in_order.model_copy(deep=True)
    for segment in broken.segments[stop:]:
        segment.translation = None

    assert translate({"segments": sentences(size)}, **options).to_json() == in_order.to_json()
    assert translate(broken, **options).to_json() == in_order.to_json()
