"""Finds the document that crashes its process, among all those that were there when it died.

A document's crashes are those since its last progress. One is what any lost machine costs. After
two it is tried in a small group, then alone, and it is given up once it has twice crashed alone.
"""

import sys
from contextlib import AbstractAsyncContextManager

from docmt.actors.postedit.demands import FAULT
from docmt.actors.postedit.sheet import is_open
from docmt.actors.translator.admission import Admission, Need
from docmt.pipelines.reading import layout
from docmt.schemas.document import Document, Status
from docmt.schemas.settings.translation import Settings

CRASHED = "its document crashes the process"
SUSPECT, GUILTY = 2, 5
_GROUP = 32


class Quarantine:
    def __init__(self) -> None:
        self._room = Admission(sys.maxsize, _GROUP)

    def admit(self, crashes: int) -> AbstractAsyncContextManager[None]:
        """The most suspect go first, and the rest wait for them."""
        space = 0 if crashes < SUSPECT else 1 if crashes == SUSPECT else _GROUP + 1
        return self._room.room_for(Need(space), -crashes)


def give_up(document: Document, settings: Settings) -> Document:
    """What has been translated of it is kept."""
    for segment in document.segments:
        if not (segment.done or settings.edits_kept):
            segment.status, segment.flags = Status.FAILED, [CRASHED]
        elif settings.post_edits and is_open(segment, settings.edits_kept):
            segment.status, segment.flags = Status.FLAGGED, [*segment.flags, f"{FAULT}: {CRASHED}"]
    return layout.finish(document)


def is_given_up(document: Document) -> bool:
    return any(segment.flags == [CRASHED] for segment in document.segments)
