"""Alsuhaibani et al., table VI: one spelling for each letter, and no stop words. For notes only."""

import tomllib
import unicodedata
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pkgutil import resolve_name

import regex

from docmt.schemas.languages import base

_RULES = tomllib.loads(files(__package__).joinpath("normalisation.toml").read_text("utf-8"))
_WORD = regex.compile(r"\w+")


def is_normalised(language: str) -> bool:
    return base(language) in _RULES


def normalised(note: str, language: str) -> str:
    """A note in a language without rules stays as it is."""
    return _normaliser(base(language))(note) if is_normalised(language) else note


@cache
def _normaliser(language: str) -> Callable[[str], str]:
    rules = _RULES[language]
    marks = regex.compile(rules["dropped"])
    letters = str.maketrans(rules["letters"])
    stops = set(resolve_name(rules["stop_words"])).difference(rules["kept"].split())

    def normalise(note: str) -> str:
        bare = marks.sub("", unicodedata.normalize("NFKC", note))
        kept = _WORD.sub(lambda word: "" if word[0] in stops else word[0], bare)
        return " ".join(kept.translate(letters).split())

    return normalise
