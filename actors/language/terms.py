"""The terms of a text, for matching: its words in lower case, stemmed, without stop words."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

import regex
import Stemmer
import stopwordsiso
from icu4py.breakers import WordBreaker

from docmt.actors.language.scripts import UNSPACED
from docmt.schemas.languages import base, english_name

_LISTED_AS = {"nb": "no", "nn": "no", "fil": "tl", "yue": "zh"}
_WORDS = regex.compile(
    rf"(?P<unspaced>[[{UNSPACED}ー]&&\w]+)|(?P<hangul>\p{{Hangul}}+)"
    rf"|[\w--[{UNSPACED}\p{{Hangul}}]]{{2,}}",
    regex.VERSION1,
)
_WORD_OR_SIGN = regex.compile(
    rf"(?P<unspaced>[[{UNSPACED}ー]&&\w]+)|[\w--[{UNSPACED}]]+|\S", regex.VERSION1
)
_INVISIBLE = regex.compile(r"[\u00ad\u2060]")


def terms(text: str, language: str) -> list[str]:
    language, stops = _listed(language), stop_words(language)
    found = _words(_INVISIBLE.sub("", _folded(text)), language, stops)
    return _stemmer(language)([word for word in found if word not in stops])


def words(text: str, language: str) -> tuple[str, ...]:
    """Every word and sign as it is written, for alignment."""
    found: list[str] = []
    for match in _WORD_OR_SIGN.finditer(_INVISIBLE.sub("", unicodedata.normalize("NFC", text))):
        found += WordBreaker(match[0], _listed(language)) if match.lastgroup else [match[0]]
    return tuple(found)


def stem(word: str, language: str) -> str:
    return _stemmer(_listed(language))([_folded(word)])[0]


def _listed(language: str) -> str:
    return _LISTED_AS.get(base(language), base(language))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _words(text: str, language: str, stops: frozenset[str]) -> Iterator[str]:
    for found in _WORDS.finditer(text):
        word = found[0]
        if found.lastgroup == "unspaced":  # NFKC takes Thai's and Lao's vowel AM apart
            yield from WordBreaker(word.replace("ํา", "ำ").replace("ໍາ", "ຳ"), language)
        elif found.lastgroup == "hangul" and word not in stops:
            # Particles are written onto the noun, so Korean is matched by pairs of syllables.
            yield from (word[at : at + 2] for at in range(max(1, len(word) - 1)))
        else:
            yield word


@cache
def stop_words(language: str) -> frozenset[str]:
    """bm25s has short lists for 14 languages. Stopwords ISO has longer ones for 58."""
    import bm25s.stopwords  # with SciPy, which takes a quarter of a second

    language = _listed(language)
    names = (f"STOPWORDS_{name.upper()}" for name in (language, english_name(language)))
    short = frozenset(word for name in names for word in getattr(bm25s.stopwords, name, ()))
    return short or frozenset(stopwordsiso.stopwords(language))


@cache
def _stemmer(language: str) -> Callable[[list[str]], list[str]]:
    try:
        stem: Callable[[list[str]], list[str]] = Stemmer.Stemmer(language).stemWords
    except KeyError:
        return list
    return stem
