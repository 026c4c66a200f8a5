import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.actors.language.splitting import halve_until, sentences

TEXT = st.lists(st.sampled_from([*"ab Z.!?,\"'(\n。中😀", "Dr. ", "3.5", "  "])).map("".join)


def cut(text, ranges):
    return [text[start:end] for start, end in ranges]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["Mr. Lee paid 3.5 euros.", "Was it enough?"]),
        ("zh-Hant", ["下雨了。", "我們回家吧！"]),
    ],
)
def test_sentences(language, expected):
    text = " ".join(expected)
    assert cut(text, sentences(text, language)) == expected


def test_a_long_text_is_split_as_a_short_one_is():
    text = "The cat sat down. " * 2000
    assert cut(text, sentences(text, "en")) == ["The cat sat down."] * 2000


@given(TEXT | st.text(), st.integers(1, 12))
def test_splitting_loses_nothing_and_makes_all_fit(text, most):
    pieces = [
        piece
        for sentence in sentences(text, "en")
        for piece in cut(text, halve_until(text, sentence, lambda part: len(part) <= most))
    ]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) <= max(most, 3) for piece in pieces)


def test_halving_prefers_a_clause_and_spares_what_must_stay_whole():
    text = "one two three four, five six seven eight"
    assert cut(text, halve_until(text, (0, 40), lambda t: len(t) < 30)) == text.replace(
        ", ", ",|"
    ).split("|")
    assert cut(text, halve_until(text, (0, 40), lambda t: len(t) < 30, [(8, 40)]))[-1] == text[8:]
