"""Checks that a reply holds nothing of the background, or of the marks that set context apart."""

from collections import Counter

import regex

from docmt.actors.language.pairing import stops
from docmt.actors.language.scripts import UNSPACED
from docmt.actors.translator.checks.candidate import Candidate
from docmt.actors.translator.inputs import MARK

_WORD = regex.compile(rf"[{UNSPACED}]|\w+")
_ASIDE = regex.compile(r"[(（\[:：\n]|\s[-–—]\s")
_RUN = 4  # words in a row that are no coincidence


def _runs(text: str, size: int) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.casefold())
    return set(zip(*(words[start:] for start in range(size)), strict=False))


def _quotes(reply: Candidate, shown: str) -> bool:
    size = min(_RUN, len(_WORD.findall(shown)))
    return bool(_runs(shown, size) & _runs(reply.text, size) - _runs(reply.source.text, size))


def _says_more(reply: Candidate) -> bool:
    """It has a sentence, a bracket or a label that the source lacks."""
    ours, theirs = reply.text, reply.source.text
    return stops(ours) > stops(theirs) or len(_ASIDE.findall(ours)) > len(_ASIDE.findall(theirs))


def marks(reply: Candidate) -> bool:
    if not reply.marked_input:
        return False
    shown, own = (Counter(MARK.findall(text)) for text in (reply.marked_input, reply.source.text))
    return any(shown[mark] > own[mark] < n for mark, n in Counter(MARK.findall(reply.text)).items())


def background(reply: Candidate) -> bool:
    """A note may rightly give the wording, so what tells is a reply that has grown."""
    if not reply.background:
        return False
    extra = reply.length - reply.expected_length
    quotes = any(_quotes(reply, shown) for shown in reply.background if shown)
    if _says_more(reply):
        return extra > (4 if quotes else 0.3 * reply.expected_length + 10)
    return quotes and extra > 0.5 * reply.expected_length + 15
