"""A document while it is being post-edited: its lines, and the edits and flags so far."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from docmt.actors.language import tags
from docmt.actors.language.glossary import Glossary
from docmt.actors.language.passage import Passage, rebuild
from docmt.actors.language.splitting import Range
from docmt.actors.postedit.demands import TOO_LONG
from docmt.actors.postedit.lines import LONGEST_LINE, Line, composed, paired
from docmt.schemas.document import Document, Edit, Segment, Status
from docmt.schemas.languages import Pair


class Change(NamedTuple):
    text: str
    whys: Sequence[str]


class Unit(NamedTuple):
    """A segment, with those that its translation covers."""

    first: int
    source: Passage
    translation: str
    is_open: bool


def is_open(segment: Segment, edits_kept: bool) -> bool:
    """docmt's own translations always are. One from outside is only in `docmt postedit`."""
    statuses = (Status.OK, Status.FLAGGED, *[Status.KEPT] * edits_kept)
    return segment.status in statuses and bool((segment.translation or "").strip())


def units(document: Document, edits_kept: bool) -> Iterator[Unit]:
    for index, segment in enumerate(document.segments):
        if segment.translation and is_open(segment, edits_kept=True):
            covered = document.segments[index : index + (segment.covers or 1)]
            source = Passage.joining([Passage.of(each, document.pair) for each in covered], "\n\n")
            source = Passage(composed(source.text), source.pair, source.literals)
            yield Unit(index, source, composed(segment.translation), is_open(segment, edits_kept))


class Sheet:
    """It leaves the document as it is, since that may yet be saved as a draft."""

    def __init__(self, document: Document, chosen: Sequence[Unit], glossary: Glossary) -> None:
        self._document, self.pair = document, document.pair
        self._translations = {unit.first: unit.translation for unit in chosen}
        self.lines: list[Line] = []
        self.passages: list[Passage] = []
        self.segment_of: list[int] = []
        self._places: dict[int, dict[int, Range]] = defaultdict(dict)
        self._edits: dict[int, list[Edit]] = defaultdict(list)
        self._flags: dict[int, list[str]] = defaultdict(list)
        for unit in chosen:
            for source, (start, end) in paired(unit.source, unit.translation):
                passage = unit.source.part(*source)
                if max(len(passage.text), end - start) > LONGEST_LINE:
                    self._flags[unit.first] += [TOO_LONG] * unit.is_open
                    continue
                reserved = [each for own in glossary.find(passage.text).values() for each in own]
                self._places[unit.first][len(self.lines)] = start, end
                self.lines.append(
                    Line(passage.text, unit.translation[start:end], unit.is_open, reserved)
                )
                self.passages.append(passage)
                self.segment_of.append(unit.first)
        marks = [sum(unit.translation.count(mark) for unit in chosen) for mark in "’'"]
        self._is_curly = marks[0] > marks[1]

    def translation(self, index: int) -> str:
        places = self._places[index]
        texts = [self.lines[line].translation for line in places]
        same = Pair(self.pair.target, self.pair.target)
        return rebuild(self._translations[index], [*places.values()], texts, same)

    def apply(self, rule: str, changes: Mapping[int, Change]) -> None:
        """Changes lines, and records one edit for each of their segments."""
        whys: dict[int, list[str]] = defaultdict(list)
        for line, (text, reasons) in sorted(changes.items()):
            old, passage = self.lines[line].translation, self.passages[line]
            if self._document.segments[self.segment_of[line]].markup:
                text = tags.tidied(passage.text, text)
            if "'" not in old and ("’" in old or self._is_curly):
                text = _curled(text, passage)
            self.lines[line] = self.lines[line]._replace(translation=text)
            whys[self.segment_of[line]] += reasons
        for index, own in whys.items():
            edits = self._edits[index]
            before = edits[-1].after if edits else self._document.segments[index].translation
            why = "; ".join(dict.fromkeys(own))
            edits.append(Edit(rule=rule, before=before, after=self.translation(index), why=why))

    def flag(self, index: int, flag: str) -> None:
        self._flags[index].append(flag)

    def finished(self, judged: Iterable[int], stale: tuple[str, ...]) -> Document:
        """A copy, with the edits and flags. The `stale` flags of an earlier post-edit go."""
        segments = list(self._document.segments)
        for index in judged:
            segment, edits = segments[index], self._edits[index]
            flags = [flag for flag in segment.flags if not flag.startswith(stale)]
            flags = list(dict.fromkeys(flags + self._flags[index]))
            if edits or flags != segment.flags:
                changed = {
                    "translation": edits[-1].after if edits else segment.translation,
                    "edits": segment.edits + edits,
                    "flags": flags,
                    "status": Status.FLAGGED if flags else Status.OK,
                }
                segments[index] = segment.model_copy(update=changed)
        return self._document.model_copy(update={"segments": segments})


def _curled(text: str, source: Passage) -> str:
    """Lexicons and models write straight apostrophes. Those of code must stay so."""
    in_code = any("'" in found[0] for found in source.find_protected(text))
    return text if in_code else text.replace("'", "’")
