"""Alsuhaibani et al.: the notes and section titles of a turn, in the room that is left for them."""

from collections.abc import Callable, Sequence
from itertools import groupby

import regex

from docmt.actors.background import condenses
from docmt.actors.background.normalisation import normalised
from docmt.actors.language.scripts import UNSPACED
from docmt.actors.translator.context import Background
from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.document import CONDENSED_NOTE, Segment
from docmt.schemas.settings.translation import BackgroundSettings

_WORD_END = regex.compile(rf"\S(?=\s|\Z)|[{UNSPACED}]")
_LONGEST_TOKEN = 32  # characters
_QUOTED = 40  # characters of a segment that say which one a note is about


def shows_background(settings: BackgroundSettings, card: ModelCard) -> bool:
    """Unasked, only a chat model gets any: it harms a sentence-level model that never saw it."""
    return settings.background != "none" if settings.background else card.chat


def background_of(
    segments: Sequence[Segment],
    language: str,
    settings: BackgroundSettings,
    count: Callable[[str], int],
    most: int,
) -> Background | None:
    """In at most so many tokens. Where a turn has several notes, each names its segment."""
    noted = {_note(s, language, settings): s for s in segments if s.note}
    noted.pop("", None)
    if len({segment.note for segment in segments}) > 1:
        notes = [f"On {_quoted(s)}: {note}" for note, s in noted.items()]
    else:
        notes = list(noted)
    section = shortened(_titles(segments), count, most // 4) if settings.sections else ""
    share = (most - count(section)) // max(1, len(notes))
    note = "\n".join(filter(None, (shortened(note, count, share) for note in notes)))
    return Background(note, section) if note or section else None


def _note(segment: Segment, language: str, settings: BackgroundSettings) -> str:
    condensed = condenses(settings) and getattr(segment, CONDENSED_NOTE, None)
    note = _one_line(condensed if isinstance(condensed, str) else segment.note or "")
    return normalised(note, language) if settings.background else note


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _quoted(segment: Segment) -> str:
    return f'"{_one_line(segment.source)[:_QUOTED]}"'


def _titles(segments: Sequence[Segment]) -> str:
    runs = [
        (title, next(run)) for title, run in groupby(segments, lambda s: _one_line(s.section or ""))
    ]
    if len(runs) == 1:
        return runs[0][0]
    return "; ".join(f"{title}, from {_quoted(first)}" for title, first in runs if title)


def shortened(text: str, count: Callable[[str], int], most: int) -> str:
    """As many of its first words as fit."""
    text = text[: max(0, most) * _LONGEST_TOKEN]
    while text and (tokens := count(text)) > most:
        room = min(len(text) * most // tokens, len(text) - 1)
        ends = (found.end() for found in _WORD_END.finditer(text) if found.end() <= room)
        text = text[: max(ends, default=0)]
    return text
