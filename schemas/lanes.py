"""In a server, small work goes before large. Elsewhere everything is in the first lane."""

from bisect import bisect_left
from contextvars import ContextVar

_LARGEST = (4_000, 200_000)  # characters: a page or two; a long manual
LANES = len(_LARGEST) + 1

current_lane = ContextVar("lane", default=0)
"""Set for the task that translates a document, and inherited by all the tasks that it starts."""


def lane_for(characters: int) -> int:
    return bisect_left(_LARGEST, characters)
