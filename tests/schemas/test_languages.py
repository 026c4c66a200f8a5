import pytest

from docmt.schemas.languages import closest, english_name, normalise


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        ("DE", "de"),
        ("deu", "de"),
        ("German", "de"),
        ("Deutsch", "de"),
        (" fr ", "fr"),
        ("pt_BR", "pt-BR"),
        ("Brazilian Portuguese", "pt-BR"),
        ("zh-hant", "zh-Hant"),
        ("Chinese (Traditional)", "zh-Hant"),
        ("eng_Latn", "en"),
        ("krl", "krl"),
    ],
)
def test_a_language_may_be_typed_in_many_ways(typed, tag):
    assert normalise(typed) == tag


@pytest.mark.parametrize("typed", ["xx", "", "und", "auto", "jp", "de,fr", "German Austria"])
def test_what_is_no_language_or_would_lose_its_region_is_refused(typed):
    with pytest.raises(ValueError, match="is no language"):
        normalise(typed)


def test_names_keep_region_and_script():
    assert english_name("pt-BR") == "Portuguese (Brazil)"
    assert english_name("zh-Hant") == "Chinese (Traditional)"


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        ("de-AT", "deu_Latn"),
        ("zh", "zho_Hans"),
        ("zh-TW", "zho_Hant"),
        ("ko", "kor_Hang"),
        ("ar", "arb_Arab"),
        ("sr-Latn", None),
        ("gl", None),
    ],
)
def test_a_models_code_is_the_same_language_in_the_same_script(tag, code):
    offered = ["deu_Latn", "zho_Hans", "zho_Hant", "kor_Hang", "arb_Arab", "srp_Cyrl", "spa_Latn"]
    assert closest(tag, offered) == code
