"""A long note in three parts, so that what is kept of it comes from all over it."""

from itertools import pairwise

import regex

from docmt.actors.language.splitting import sentences

_GAP = regex.compile(r"\s+|[\p{Po}--\p{ASCII}]", regex.VERSION1)


def thirds(note: str, language: str) -> list[str]:
    """Cut at the end of a sentence where one is near, else between words."""
    ends = [end for _, end in sentences(note, language)]
    gaps = [found.end() for found in _GAP.finditer(note)]
    cuts = [0]
    for third in (len(note) // 3, 2 * len(note) // 3):
        near = ([cut for cut in own if abs(cut - third) < len(note) / 8] for own in (ends, gaps))
        cuts.append(min(next(filter(None, near), [third]), key=lambda cut: abs(cut - third)))
    return [note[start:end].strip() for start, end in pairwise([*cuts, len(note)])]
