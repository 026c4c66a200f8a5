"""Which language a text is in, by CLD2."""

from collections.abc import Iterable
from functools import cache
from itertools import islice

import pycld2
import regex

from docmt.actors.language.scripts import foreign_letters
from docmt.schemas.languages import Pair, base, script

_CLD2_CODES = {"iw": "he", "jw": "jv", "tl": "fil", "no": "nb"}
_AS_SOURCE = {"zh-Hant": "zh-Hant", "sco": "en"}  # in a large corpus, some English looks Scots
_UNREADABLE = regex.compile(r"\p{C}")  # CLD2 takes control characters for broken UTF-8
_ENGLISH_GRAMMAR = regex.compile(
    r"(?i)\b(?:the|of|and|to|is|are|it|that|this|you|your|we|they|she|with|for|at|by|from|be|been"
    r"|have|not|but|or|can|would|what|which|there|here|about|my|our|their|its|if|how|were)\b"
)

# Languages that CLD2 mistakes for each other.
_ALIKE = [
    set(group.split())
    for group in (
        "bs hr sr sl cnr",
        "id ms jv su",
        "nb nn no da sv",
        "cs sk",
        "es gl pt ca oc",
        "af nl fy",
        "hi mr ne bh sa",
        "bg mk ru sr uk be",
        "ja zh",
        "xh zu ss",
        "en sco",
    )
]


def _tag(code: str) -> str:
    return _CLD2_CODES.get(code, base(code))


@cache
def _known() -> dict[str, str]:
    detected = set(pycld2.DETECTED_LANGUAGES)
    return {_tag(code): code for name, code in pycld2.LANGUAGES if name in detected}


def identify(text: str, expected: str) -> str | None:
    """The language of nearly all of the text, if that is certain. Doubt favours `expected`."""
    hint = _known().get(_tag(expected))
    reliable, _, ((_, code, percent, _), *_) = pycld2.detect(
        _UNREADABLE.sub(" ", text), isPlainText=True, **({"hintLanguage": hint} if hint else {})
    )
    if not reliable or percent < 90 or code == "un":
        return None
    # CLD2 takes short French or Spanish that is full of cognates for English.
    if code == "en" and len(_ENGLISH_GRAMMAR.findall(text)) < max(2, len(text.split()) / 8):
        return None
    return _tag(code)


def main_language(texts: Iterable[str]) -> str | None:
    """The language of most of a corpus, by its opening, for a user who has not named it."""
    opening = " ".join(text[:200] for text in islice(texts, 500))
    _, _, ((_, code, _, _), *_) = pycld2.detect(_UNREADABLE.sub(" ", opening), isPlainText=True)
    return None if code == "un" or code.startswith("xx") else _tag(code)


def source_language(text: str, target: str | None) -> str | None:
    """The language to translate a text from. That is the target only if there is no other."""
    reliable, _, found = pycld2.detect(_UNREADABLE.sub(" ", text), isPlainText=True)
    shares = [(code, share) for _, code, share, _ in found if code != "un" and code[:2] != "xx"]
    if not (shares and (reliable or shares[1:])):
        return None
    tags = [_AS_SOURCE.get(code, _tag(code)) for code, share in shares if share >= 10]
    others = [
        tag
        for tag in tags
        if not target or (base(tag), script(tag)) != (base(target), script(target))
    ]
    if others or not tags:
        return next(iter(others), None)
    return tags[0] if identify(text, expected="und") == base(tags[0]) else None


def is_written_in(text: str, language: str) -> bool:
    """As far as its script tells, for a language that has several."""
    if base(language) != "zh":
        return not foreign_letters(Pair(language, language)).search(text) and (
            script(language) == "Latn" or not regex.search(r"^[\P{L}\p{Latin}]*$", text)
        )
    _, _, ((_, code, _, _), *_) = pycld2.detect(_UNREADABLE.sub(" ", text), isPlainText=True)
    return script(code) == script(language)


def distinguishes(found: str, language: str) -> bool:
    """Whether identifying a text as `found` shows that it is not in `language`."""
    language = _tag(language)
    if found == language or any({found, language} <= group for group in _ALIKE):
        return False
    # A language that CLD2 lacks is taken for a relative, but hardly for English.
    return language in _known() or found == "en"
