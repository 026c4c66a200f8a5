"""The terms of a text, for matching: its words in lower case, stemmed, without stop words."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

import bm25s.stopwords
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
_INVISIBLE = regex.compile(r"[\u00ad\u2060]")


def terms(text: str, language: str) -> list[str]:
    language = _LISTED_AS.get(base(language), base(language))
    stop_words = _stop_words(language)
    words = _words(_INVISIBLE.sub("", _folded(text)), language, stop_words)
    return _stemmer(language)([word for word in words if word not in stop_words])


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _words(text: str, language: str, stop_words: frozenset[str]) -> Iterator[str]:
    for found in _WORDS.finditer(text):
        word = found[0]
        if found.lastgroup == "unspaced":  # NFKC takes Thai's and Lao's vowel AM apart
            yield from WordBreaker(word.replace("ํา", "ำ").replace("ໍາ", "ຳ"), language)
        elif found.lastgroup == "hangul" and word not in stop_words:
            # Particles are written onto the noun, so Korean is matched by pairs of syllables.
            yield from (word[at : at + 2] for at in range(max(1, len(word) - 1)))
        else:
            yield word


@cache
def _stop_words(language: str) -> frozenset[str]:
    """bm25s has short lists for 14 languages. Stopwords ISO has longer ones for 58."""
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
