import pytest
from hypothesis import given
from hypothesis import strategies as st

from docmt.actors.language import protection


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See https://a.org/x?y=1&z=2, then go.", ["https://a.org/x?y=1&z=2"]),
        ("(www.a.org/b)", ["www.a.org/b"]),
        ("At https://a.org/wiki/Bee_(insect).", ["https://a.org/wiki/Bee_(insect)"]),
        ("请访问https://a.org/help获取帮助。", ["https://a.org/help"]),
        ("Write to first.last@mail.example.org.", ["first.last@mail.example.org"]),
        ("Run `make all` now", ["`make all`"]),
        (
            "Hi {name}, {{ n }} of ${all}: %d, %(x)s, %1$s",
            ["{name}", "{{ n }}", "${all}", "%d", "%(x)s", "%1$s"],
        ),
        ('A <a href="x y">link</a><br/> &amp; more', ['<a href="x y">', "</a>", "<br/>", "&amp;"]),
        ("Thanks @kim_7", ["@kim_7"]),
        ("<|im_start|> or </s>", ["<|im_start|>", "</s>"]),
        ("It is 50% done, 20%faster, and costs $5 {or so they say}", []),
        ("If a <b and c> d, R&D; we meet @ 5", []),
    ],
)
def test_what_is_protected(text, found):
    assert [match[0] for match in protection.find(text)] == found


PARTS = st.sampled_from(["word", " ", "[X1]", "[2]", "Z1X", "1", "{a}", "<b>", " www.a.org "])


@given(st.lists(PARTS).map("".join), st.sampled_from(protection.MARKERS))
def test_masking_hides_all_and_is_undone(text, style):
    masked = protection.mask(text, [match.span() for match in protection.find(text)], style)
    assert protection.find(masked.text) == []
    assert masked.restore(masked.text) == text


def test_markers_may_move_and_gain_spaces_but_not_vanish_or_double():
    masked = protection.mask("{a} beats {b}", [(0, 3), (10, 13)], "[X{}]")
    assert masked.restore("[X2] verliert gegen [ X 1 ]") == "{b} verliert gegen {a}"
    assert masked.restore("[X1] gewinnt") is None
    assert masked.restore("[X1] [X1] [X2]") is None
