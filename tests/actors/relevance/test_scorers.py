"""BM25 and cosine beside their libraries called directly, and what all rankings have in common."""

import math
import tracemalloc
from collections import Counter

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.actors import relevance
from docmt.actors.language.terms import terms
from docmt.actors.relevance import interface
from docmt.actors.relevance.bm25 import Bm25
from docmt.actors.relevance.card import ScorerCard, TermCounts
from docmt.actors.relevance.interface import Text, best
from docmt.schemas.settings.translation import Settings
from tests.samples import MINI_LM, STORY, sentences


def whole(sources, language="en"):
    return Text(sources, language, range(1, len(sources)))


def in_order(ranking):
    return ranking.scores[ranking.indices.argsort()]


@given(st.lists(st.integers(-2, 3), max_size=60), st.integers(0, 5))
def test_the_best_come_first_and_of_equals_the_nearer(scores, depth):
    ranking = best(np.arange(len(scores)), np.array(scores, np.float32), depth)

    expected = sorted(range(len(scores)), key=lambda i: (scores[i], i), reverse=True)[:depth]
    assert ranking.indices.tolist() == expected
    assert ranking.context(2, 0) == sorted(i for i in expected[:2] if scores[i] > 0)


def test_bm25_is_bm25l_less_its_floor():
    sources = [*sentences(300), "Unrelated entirely.", STORY[0]]
    index = bm25s.BM25(method="bm25l")
    index.index([terms(source, "en") for source in sources], show_progress=False)

    rankings = list(Bm25(ScorerCard("bm25")).rank([whole(sources)], 999))
    for query in (1, 150, 299, 301):
        theirs = index.get_scores(terms(sources[query], "en"))
        assert theirs[300] > 0
        assert in_order(rankings[query - 1]) == pytest.approx(
            (theirs - theirs[300])[:query], abs=1e-4
        )
    assert rankings[299].context(3, 0) == []


def test_a_background_replaces_the_idf_of_the_terms_that_it_has():
    text = whole(["Green things.", "Rare camels.", "Green camels."])
    background = {"en": TermCounts(1000, Counter(green=900))}
    [_, own], [_, other] = (
        Bm25(ScorerCard("bm25", background=each)).rank([text], 2) for each in ({}, background)
    )

    scale = math.log(1001 / 900.5) / math.log(4 / 2.5)
    assert in_order(other) == pytest.approx(in_order(own) * [scale, 1])


@pytest.mark.parametrize(
    ("language", "sources"),
    [
        ("zh", ["骆驼生活在沙漠里。", "今天的天气很好。", "我的朋友见过骆驼。"]),
        ("ja", ["ラクダは砂漠に住んでいます。", "今日は晴れています。", "私はラクダを見ました。"]),
        ("th", ["อูฐอาศัยอยู่ในทะเลทราย", "วันนี้อากาศดี", "ฉันเคยเห็นอูฐ"]),
    ],
)
def test_bm25_finds_words_where_there_are_no_spaces(language, sources):
    *_, last = Bm25(ScorerCard("bm25")).rank([whole(sources, language)], 3)
    assert last.context(3, 0) == [0]


def test_a_text_of_stop_words_alone_has_no_context():
    [ranking] = Bm25(ScorerCard("bm25")).rank([whole(["It is.", "It is not."])], 3)
    assert ranking.context(3, 0) == []


def test_nothing_is_retrieved_from_beyond_the_reach(monkeypatch):
    monkeypatch.setattr(interface, "REACH", 10)
    rankings = Bm25(ScorerCard("bm25")).rank([whole(sentences(300))], 99)
    assert [sorted(r.indices) for r in rankings] == [
        list(range(max(0, query - 10), query)) for query in range(1, 300)
    ]


def test_memory_grows_with_the_length_and_not_with_its_square():
    def peak(length):
        text = whole(sentences(length))
        tracemalloc.start()
        assert sum(1 for _ in Bm25(ScorerCard("bm25")).rank([text], 3)) == length - 1
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(4000) < 6 * peak(1000)


def test_cosine_is_that_of_sentence_transformers_and_embeds_a_sentence_once():
    from sentence_transformers import SentenceTransformer

    card = relevance.describe(
        Settings(scorer="cosine", encoder=MINI_LM, scorer_dtype="float32"), []
    )
    scorer, steps = relevance.load_scorer(card), []
    texts = [whole(STORY), whole(STORY[::-1])] * 20
    rankings = list(scorer.rank(texts, 9, steps.append))

    encoder = SentenceTransformer(MINI_LM, device="cpu")
    cosines = encoder.similarity(*[encoder.encode(STORY)] * 2).numpy()
    assert in_order(rankings[3]) == pytest.approx(cosines[4, :4], abs=1e-5)
    assert in_order(rankings[7]) == pytest.approx(cosines[0, :0:-1], abs=1e-5)
    assert steps == [1]
