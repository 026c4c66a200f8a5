"""Checks that a reply is in the target language."""

import regex

from docmt.actors.language.identification import distinguishes, identify
from docmt.actors.language.scripts import foreign_letters
from docmt.actors.translator.checks.candidate import Candidate
from docmt.schemas.languages import base

_WORD = regex.compile(r"(?<![#\w])\p{L}[\p{L}\p{M}'’]*")
_COMMON_WORD = regex.compile(r"(?<!\S)(?:\p{Ll}[\p{Ll}\p{M}'’]+(?=[.,;:!?]*(?!\S)))|\p{Lo}{2}")
_SYMBOL = regex.compile(r"(?<!\p{Greek})\p{Greek}(?!\p{Greek})")  # µm, π: symbols in any language


def _unchanged(reply: Candidate) -> bool:
    source, target = reply.source.pair
    if base(source) == base(target):
        return False
    words = _WORD.findall(reply.prose.casefold())
    return words == _WORD.findall(reply.source.prose.casefold()) and (
        identify(reply.prose, expected=source) != base(target)
    )


def echoes(reply: Candidate) -> bool:
    """Names stay as they are; a sentence does not."""
    return _unchanged(reply) and len(_COMMON_WORD.findall(reply.prose)) >= 4


def maybe_untranslated(reply: Candidate) -> bool:
    return _unchanged(reply) and (
        _COMMON_WORD.search(reply.prose) is not None or len(_WORD.findall(reply.prose)) > 4
    )


def foreign_script(reply: Candidate) -> bool:
    if reply.text.isascii():
        return False
    foreign = foreign_letters(reply.source.pair).findall(_SYMBOL.sub("", reply.text))
    return any(letter not in reply.source.text for letter in foreign)


def wrong_language(reply: Candidate) -> bool:
    if reply.length < 40:
        return False
    target = reply.source.pair.target
    found = identify(reply.prose, expected=target)
    if found is None or not distinguishes(found, target):
        return False
    # Titles and names are rightly kept, in any language: only common or new words tell.
    words = set(_WORD.findall(reply.prose))
    new = words - set(_WORD.findall(reply.source.text))
    return len(_COMMON_WORD.findall(reply.prose)) >= 4 or len(new) > 0.8 * len(words)


def unwritable(reply: Candidate) -> bool:
    """Engines put U+FFFD where the model wanted a character that it does not have."""
    return "\ufffd" in reply.text and "\ufffd" not in reply.source.text
