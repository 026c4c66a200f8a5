"""Checks that a reply says all of the source, and says it once."""

import re
from difflib import SequenceMatcher

from docmt.actors.language.protection import has_letters
from docmt.actors.language.scripts import length
from docmt.actors.language.splitting import sentences
from docmt.actors.translator.checks.candidate import Candidate

_LONG_ENOUGH = 40  # under this many letters, lengths and repeats say little
_FIVE_TIMES = re.compile(r"(.{1,80}?)\1{4,}", re.DOTALL)
_THREE_TIMES = re.compile(r"(.{1,80}?)\1{2,}", re.DOTALL | re.IGNORECASE)


def cut_off(reply: Candidate) -> bool:
    return reply.cut_off


def empty(reply: Candidate) -> bool:
    return reply.source.has_words and not any(map(str.isalnum, reply.prose))


def too_long(reply: Candidate) -> bool:
    return reply.length > 2 * reply.expected_length + 20


def _shorter_than(share: float, reply: Candidate) -> bool:
    long_source = length(reply.source.prose) >= _LONG_ENOUGH
    return long_source and reply.length < share * reply.expected_length


def too_short(reply: Candidate) -> bool:
    return _shorter_than(0.4, reply)


def rather_short(reply: Candidate) -> bool:
    return _shorter_than(0.6, reply)


def fewer_sentences(reply: Candidate) -> bool:
    """Translators join sentences freely, so this counts only where the reply is also short."""
    if not _shorter_than(0.85, reply):
        return False
    return len(sentences(reply.text, reply.source.pair.target)) < len(reply.source.sentences())


def _longest_repeat(pattern: re.Pattern[str], text: str) -> float:
    repeats = (found[0] for found in pattern.finditer(text))
    return max((length(repeat) for repeat in repeats if has_letters(repeat)), default=0)


def _may_loop(text: str) -> bool:
    """A quick test that spares most replies the search, which would take half the checks' time."""
    size = 6 if length(text) == len(text) else 2
    return any(text.count(text[i : i + size], i, i + 420) > 3 for i in range(0, len(text), size))


def loops(reply: Candidate) -> bool:
    if not _may_loop(reply.prose):
        return False
    repeated = _longest_repeat(_FIVE_TIMES, reply.prose + " ")
    if repeated < _LONG_ENOUGH:
        return False
    return repeated > 4 * _longest_repeat(_THREE_TIMES, reply.source.prose + " ")


def repeats_previous(reply: Candidate) -> bool:
    if reply.previous is None or reply.text != reply.previous[1] or reply.length < 25:
        return False
    return SequenceMatcher(None, reply.previous[0], reply.source.text).ratio() < 0.5
