"""A text that is changed in places, and otherwise stays as it is to the last character."""

from bisect import bisect_left


class Splice:
    def __init__(self, text: str) -> None:
        self.text = text
        self._edits: list[tuple[int, int, str]] = []

    def _within(self, start: int, end: int) -> slice:
        return slice(bisect_left(self._edits, (start,)), bisect_left(self._edits, (end,)))

    def read(self, place: slice = slice(0, None)) -> str:
        """With the edits that lie inside."""
        at, end = place.start, len(self.text) + 1 if place.stop is None else place.stop
        parts = []
        for start, after, new in self._edits[self._within(at, end)]:
            parts += [self.text[at:start], new]
            at = after
        return "".join(parts) + self.text[at:end]

    def replace(self, start: int, end: int, new: str) -> None:
        """It takes the place of the edits that lie inside, so make those first."""
        self._edits[self._within(start, end)] = [(start, end, new)]
