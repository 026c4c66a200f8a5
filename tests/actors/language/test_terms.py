import unicodedata

import pytest

from docmt.actors.language.terms import terms


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en-GB", "The Crystals are rotating, in 1848.", ["crystal", "rotat", "1848"]),
        ("fr", "L’hémiédrie qu'on voit dans les cristaux", ["hémiedr", "voit", "cristal"]),
        ("de", "Die Häuser und das Haus", ["haus", "haus"]),
        ("nb", "Bilene og bilen", ["bil", "bil"]),
        ("pl", "oraz domami", ["dom"]),
        ("zh-Hans", "这是骆驼的DNA。", ["骆驼", "dna"]),
        ("ja", "ラクダは砂漠のスーパーにいます。", ["ラクダ", "砂漠", "スーパー"]),
        ("th", "อูฐและน้ำในทะเล", ["อูฐ", "น้ำ", "ทะเล"]),
        ("krl", "Karjalan kieli", ["karjalan", "kieli"]),
    ],
)
def test_terms(language, text, expected):
    assert terms(text, language) == expected


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("ko", "낙타는", "낙타가"),
        ("hi", "किताब", "किताबों"),
        ("fr", "hémiédrie", unicodedata.normalize("NFD", "HÉMIÉDRIE")),
        ("en", "finding", "ﬁnd\u00ading"),
        ("ja", "ラクダ", "ﾗｸﾀﾞ"),
    ],
)
def test_two_spellings_of_a_word_share_a_term(language, one, other):
    assert set(terms(one, language)) & set(terms(other, language))
