"""Checks and repairs for what a translation must carry over exactly."""

import re
import unicodedata
from collections import Counter, defaultdict

import regex

from docmt.actors.language.passage import Passage
from docmt.actors.translator.checks.candidate import Candidate

_DIGITS = re.compile(r"\d+")
_GROUPED = re.compile(r"(?<!\d)[1-9]\d{0,2}(?:[.,'’٬ \xa0\u202f\u2009]\d{3}(?!\d))+|\d+")


def _unmatched(
    ours: list[regex.Match[str]], theirs: list[regex.Match[str]]
) -> list[regex.Match[str]]:
    available = Counter(found[0] for found in theirs)
    left = []
    for found in ours:
        available[found[0]] -= 1
        if available[found[0]] < 0:
            left.append(found)
    return left


def with_protected_text(text: str, source: Passage) -> str:
    """Put back a link or placeholder that the model rewrote, where only one can be meant."""
    if not source.protected:
        return text
    wanted, written = source.find_protected(source.text), source.find_protected(text)
    lost, invented = defaultdict(list), defaultdict(list)
    for found in _unmatched(wanted, written):
        lost[found.lastgroup].append(found[0])
    for found in _unmatched(written, wanted):
        invented[found.lastgroup].append(found)
    swaps = [
        (found[0], lost[kind][0])
        for kind, found in invented.items()
        if len(found) == len(lost[kind]) == 1
    ]
    for found, original in sorted(swaps, key=lambda swap: -swap[0].start()):
        text = text[: found.start()] + original + text[found.end() :]
    return text


def protected_text_changed(reply: Candidate) -> bool:
    source = reply.source
    wanted = Counter(source.text[start:end] for start, end in source.protected)
    return wanted != Counter(found[0] for found in source.find_protected(reply.text))


def _numbers(pattern: re.Pattern[str], text: str) -> set[str]:
    return {
        "".join(str(unicodedata.decimal(char)) for char in number if char.isdecimal())
        for number in pattern.findall(text)
    }


def number_missing(reply: Candidate) -> bool:
    """`1,250.50` equals `1.250,50` and `1250,50`, but `1.5` does not equal `15`."""
    source = reply.source.prose
    return not any(_numbers(p, source) <= _numbers(p, reply.prose) for p in (_GROUPED, _DIGITS))
