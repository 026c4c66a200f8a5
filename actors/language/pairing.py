"""Divides the translation of running text among the sentences of its source."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

import regex

from docmt.actors.language.passage import Passage
from docmt.actors.language.scripts import expected_length, length
from docmt.actors.language.splitting import sentences

_STOP = r"[\p{Sentence_Terminal}…;]"  # the last is the Greek question mark
_CLOSERS = r"(?:\s?»|[\"'“”’«)\]」』）])*+"
_AFTER = rf"{_CLOSERS}(?:\s+|(?<=[^\x00-\xff…’”“]))"
_END = regex.compile(rf"{_STOP}++{_AFTER}")
_CUT = regex.compile(rf"(?:{_STOP}++|[:：]){_AFTER}")
_CLOSED = regex.compile(rf"(?r){_STOP}{_CLOSERS}\Z")
_ANCHOR = regex.compile(r"\d+|\p{L}{5}")  # a number, or the beginning of a name or a cognate

_BEAM = 12  # divisions that are kept at each sentence
_WORST_FIT = 3.3  # standard deviations of one part's length
_WORST_RECUT_FIT = 2  # the same, where the sentences do not all match one to one
_HOPELESS_FIT = 5
_MARGIN = 2  # the lead in cost that makes the best division certain
_UNSURE_END = 2.5  # the cost of cutting where the sentence splitter would not
_OTHER_COUNT = 1  # the cost of a sentence more or less
_STRAY_ANCHOR = 2


class _Division(NamedTuple):
    """Of the translation up to `end`."""

    cost: float
    end: int
    worst_fit: float = 0
    one_to_one: bool = True
    before: "_Division | None" = None

    @property
    def plausible(self) -> bool:
        return self.worst_fit <= (_WORST_FIT if self.one_to_one else _WORST_RECUT_FIT)


def ends_a_sentence(text: str) -> bool:
    """Headings and list items do not, and nothing would show where their translations end."""
    return _CLOSED.search(text) is not None


def stops(text: str) -> int:
    """The places inside a text where a sentence may end."""
    return sum(found.end() < len(text) for found in _END.finditer(text))


def divide(translation: str, sources: Sequence[Passage]) -> list[str] | None:
    """Each source's share of the translation, if that is certain.

    As with Gale and Church, lengths decide, helped by numbers and cognates. A lost sentence shows
    as too few ends, as a part of the wrong length, or as words that stand in a neighbour's part.
    """
    whole = [found.span() for found in sources[0].find_protected(translation)]
    hidden = {place for start, end in whole for place in range(start + 1, end)}
    ends = sorted(
        {found.end() for found in _CUT.finditer(translation)} - hidden | {len(translation)}
    )
    sure = {start for start, _ in sentences(translation, sources[0].pair.target, whole)}
    sure.add(len(translation))

    def longer(division: _Division, source: Passage, anchors: set[str]) -> Iterator[_Division]:
        expected, count = expected_length(source.text, source.pair), stops(source.text)
        for end in map(ends.__getitem__, range(bisect_right(ends, division.end), len(ends))):
            part = translation[division.end : end].strip()
            fit = (length(part) - expected) / math.sqrt(1.5 * expected + (0.1 * expected) ** 2)
            if fit > _HOPELESS_FIT:
                return
            at_home = len(anchors & _anchors(part))
            strays = max(0, len(anchors) - 2 * at_home)
            recut, unsure = abs(stops(part) - count), end not in sure
            cost = fit**2 / 2 + _STRAY_ANCHOR * strays + _OTHER_COUNT * recut + _UNSURE_END * unsure
            worst = max(division.worst_fit, abs(fit) if strays < 2 else math.inf)
            one_to_one = division.one_to_one and not (recut or unsure)
            yield _Division(division.cost + cost, end, worst, one_to_one, division)

    beam = [_Division(0, 0)]
    for number, own in enumerate(zip(sources, _telling(sources, translation), strict=True), 1):
        found = (each for division in beam for each in longer(division, *own))
        fitting = (d for d in found if (d.end == len(translation)) == (number == len(sources)))
        beam = nsmallest(_BEAM, fitting, key=lambda division: division.cost)
    if not beam or not beam[0].plausible or any(d.cost - beam[0].cost < _MARGIN for d in beam[1:]):
        return None
    parts, last = [], beam[0]
    while last.before:
        parts.append(translation[last.before.end : last.end].strip())
        last = last.before
    return parts[::-1]


def _anchors(text: str) -> set[str]:
    return {found.casefold() for found in _ANCHOR.findall(text)}


def _telling(sources: Sequence[Passage], translation: str) -> list[set[str]]:
    """For each source, the anchors that no other has, and that the translation has somewhere."""
    anchors = [_anchors(source.text) for source in sources]
    counts = Counter(anchor for own in anchors for anchor in own)
    shared = {anchor for anchor in _anchors(translation) if counts[anchor] == 1}
    return [own & shared for own in anchors]
