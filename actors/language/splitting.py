"""Cutting text into sentences, and into pieces that fit a model. Nothing is ever dropped."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from docmt.schemas.languages import base

Range = tuple[int, int]

_STRETCH = 4000  # characters given to the splitter at once, whose time grows faster than its input
_WEAKER_BOUNDARIES = [
    regex.compile(r"[.!?]\s+|[。！？]"),  # the splitter leaves quotations whole
    regex.compile(r"[;:,]\s+|[，、；：]"),
    regex.compile(r"\s+"),
    regex.compile(r"\X"),
]


def trim(text: str, start: int, end: int) -> Range:
    """The range without the white space at its ends."""
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def sentences(text: str, language: str, whole: Sequence[Range] = ()) -> list[Range]:
    """The ranges of a text's sentences. No cut falls inside a range of `whole`."""
    inside = {place for start, end in whole for place in range(start + 1, end)}
    cuts = [0, *(cut for cut in _sentence_ends(text, language) if cut not in inside), len(text)]
    return [(a, b) for a, b in (trim(text, *ends) for ends in pairwise(cuts)) if a < b]


def _sentence_ends(text: str, language: str) -> Iterator[int]:
    start = 0
    while start < len(text):
        found = sentencex.get_sentence_boundaries(base(language), text[start : start + _STRETCH])
        ends = [start + sentence["end_index"] for sentence in found[:-1]]
        yield from ends
        if start + _STRETCH >= len(text):
            return
        start = ends[-1] if ends and ends[-1] > start else start + _STRETCH


def halve_until(
    text: str, part: Range, fits: Callable[[str], bool], whole: Sequence[Range] = ()
) -> Iterator[Range]:
    """Halve an over-long sentence at a clause, else a word, else a character, until it fits."""
    start, end = part
    whole = [(a, b) for a, b in whole if a < end and b > start]
    cut = None if fits(text[start:end]) else _middle_cut(text, part, whole)
    if cut is None:
        yield part
    else:
        yield from halve_until(text, trim(text, start, cut), fits, whole)
        yield from halve_until(text, trim(text, cut, end), fits, whole)


def _middle_cut(text: str, part: Range, whole: Sequence[Range]) -> int | None:
    start, end = part
    middle, reach = (start + end) // 2, min((end - start) // 4, 200)
    near = [(a, b) for a, b in whole if a <= middle + reach and b >= middle - reach]
    choices = [
        [found.end() for found in boundary.finditer(text, middle - reach, middle + reach)]
        for boundary in _WEAKER_BOUNDARIES
    ]
    for cuts in (*choices, [edge for edges in near for edge in edges]):
        free = [cut for cut in cuts if start < cut < end and not any(a < cut < b for a, b in near)]
        if free:
            return min(free, key=lambda cut: abs(cut - middle))
    return None
