"""Sees to it that a translation has its source's tags, around the right words."""

from collections.abc import Sequence

from docmt.actors.language import tags
from docmt.actors.language.retagging import Retagging
from docmt.actors.postedit.desk import Desk, Job
from docmt.schemas.document import Document, Segment, Status

GUESSED = "markup placed by position"


async def restore(document: Document, desk: Desk) -> None:
    """In place. The aligner is loaded only if some segment needs it."""
    muddled: list[tuple[Segment, Retagging]] = []
    for segment in document.segments:
        is_own = segment.status in (Status.OK, Status.FLAGGED) and not segment.covers
        if is_own and segment.translation and _is_tagged(segment):
            if tags.are_sound(segment.source, segment.translation):
                segment.translation = tags.tidied(segment.source, segment.translation)
            else:
                muddled.append((segment, Retagging(segment.source, segment.translation)))
    if not muddled:
        return
    words = [retagging.words for _, retagging in muddled]
    found: Sequence[list[tuple[int, int]]] = await desk.ask(Job("align", document.pair, words))
    for (segment, retagging), links in zip(muddled, found, strict=True):
        segment.translation = tags.tidied(segment.source, retagging.by(links))
        if retagging.is_a_guess:
            segment.status, segment.flags = Status.FLAGGED, [*segment.flags, GUESSED]


def _is_tagged(segment: Segment) -> bool:
    return any(tags.TAG.fullmatch(each.tag) for each in segment.markup or ())
