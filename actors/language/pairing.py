"""Divides the translation of running text among the sentences of its source."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise, product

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

_NEAREST = 3  # ends that are tried for each cut
_WORST_FIT = 3.3  # standard deviations of one part's length
_WORST_RECUT_FIT = 2  # the same, where sentences do not match one to one
_MARGIN = 2  # the lead in cost that makes the best division certain
_UNSURE_END = 2.5  # the cost of cutting where the sentence splitter would not
_STRAY_ANCHOR = 2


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
    pair = sources[0].pair
    expected = [expected_length(source.text, pair) for source in sources]
    whole = [found.span() for found in sources[0].find_protected(translation)]
    sure = {start for start, _ in sentences(translation, pair.target, whole)}
    ends = [
        found.end()
        for found in _CUT.finditer(translation)
        if found.end() < len(translation) and not any(a < found.end() < b for a, b in whole)
    ]
    places = [len(translation) * share / sum(expected) for share in accumulate(expected[:-1])]
    choices = [sorted(ends, key=lambda end: abs(end - place))[:_NEAREST] for place in places]
    anchors = [_anchors(source.text) for source in sources]

    counts = [stops(source.text) for source in sources]
    divisions = []
    for cuts in product(*choices):
        if all(a < b for a, b in pairwise(cuts)):
            parts = [translation[a:b].strip() for a, b in pairwise((0, *cuts, len(translation)))]
            fits = list(map(_deviation, map(length, parts), expected))
            strays = _strays(parts, anchors)
            cost = sum(fit**2 / 2 for fit in fits) + _STRAY_ANCHOR * sum(strays)
            cost += _UNSURE_END * len(set(cuts) - sure)
            recut = list(map(stops, parts)) != counts or not sure.issuperset(cuts)
            worst = _WORST_RECUT_FIT if recut else _WORST_FIT
            divisions.append((cost, max(fits) <= worst and max(strays) < 2, parts))
    if not divisions:
        return None
    (cost, plausible, parts), *others = sorted(divisions)
    return parts if plausible and all(other[0] - cost >= _MARGIN for other in others) else None


def _deviation(found: float, expected: float) -> float:
    return abs(found - expected) / math.sqrt(1.5 * expected + (0.1 * expected) ** 2)


def _anchors(text: str) -> set[str]:
    return {found.casefold() for found in _ANCHOR.findall(text)}


def _strays(parts: Sequence[str], anchors: Sequence[set[str]]) -> list[int]:
    """For each source, its anchors that only other parts have, less those that its own part has."""
    written = [_anchors(part) for part in parts]
    strays = []
    for index, own in enumerate(anchors):
        only = own.difference(*anchors[:index], *anchors[index + 1 :])
        at_home = only & written[index]
        strays.append(max(0, len((only - at_home) & set().union(*written)) - len(at_home)))
    return strays
