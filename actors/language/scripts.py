"""What writing systems mean for spacing and for the length of a translation."""

from functools import lru_cache

import regex

from docmt.schemas.languages import Pair, base, script

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
"""The inside of a character class: scripts that put no space between words."""

_UNICODE_SCRIPTS = {
    "Hans": ("Han",),
    "Hant": ("Han", "Bopomofo"),
    "Jpan": ("Han", "Hiragana", "Katakana"),
    "Kore": ("Hangul", "Han"),
}
_NO_SPACE_BETWEEN_SENTENCES = {"Hans", "Hant", "Jpan"}
_FULL_STOPS = {"Hans": "。", "Hant": "。", "Jpan": "。", "Deva": "।", "Beng": "।", "Thai": ""}

# Roughly how many Latin letters one character says as much as.
_DENSITY = [
    (regex.compile(r"\p{Han}"), 3.3),
    (regex.compile(r"[\p{Hiragana}\p{Katakana}]"), 1.5),
    (regex.compile(r"\p{Hangul}"), 2.4),
    (regex.compile(r"\p{Ethiopic}"), 1.7),
]

# Roughly how long a text is beside its English version. Other languages count as 1.05.
_VERBOSITY = {
    language: verbosity
    for verbosity, languages in {
        0.8: "he",
        0.9: "ar",
        1.0: "en zh ja ko cs sk sl et th ur fa hi bn",
        1.15: "de fr es it pt nl ro el ca ga kn ml sq",
        1.25: "ta my fil",
    }.items()
    for language in languages.split()
}


def length(text: str) -> float:
    """The length of a text in Latin letters, so that scripts can be compared."""
    if text.isascii():
        return len(text)
    return len(text) + sum((worth - 1) * len(chars.findall(text)) for chars, worth in _DENSITY)


def expected_length(source: str, pair: Pair) -> float:
    """The usual `length` of a translation."""
    theirs, ours = (_VERBOSITY.get(base(language), 1.05) for language in pair)
    return length(source) * ours / theirs


def sentence_gap(language: str) -> str:
    """What stands between two sentences of a paragraph."""
    return "" if script(language) in _NO_SPACE_BETWEEN_SENTENCES else " "


def full_stop(language: str) -> str:
    return _FULL_STOPS.get(script(language), ".")


@lru_cache(maxsize=256)
def foreign_letters(pair: Pair) -> regex.Pattern[str]:
    """Matches the letters of any script that neither language writes. All of them use Latin."""
    codes = {script(language) for language in pair} | {"Latn", "Zyyy", "Zinh"}
    names = (name for code in codes for name in _UNICODE_SCRIPTS.get(code, (code,)))
    native = "".join(rf"\p{{Script={name}}}" for name in names)
    return regex.compile(rf"[^\P{{L}}{native}]")
