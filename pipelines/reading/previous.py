"""`--previous`: the translations of an earlier version, for the segments that have not changed."""

import sqlite3
import weakref
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from docmt.actors.language import pairing, tags
from docmt.actors.language.passage import Passage
from docmt.pipelines.reading import layout
from docmt.schemas.document import Document, Segment, Status
from docmt.schemas.languages import Pair, base, script

NOTE_CHANGED = "translated for another note"
_MOST_VOTERS, _MOST_CANDIDATES = 200, 20


@dataclass(frozen=True)
class _Known:
    source: str
    translation: str
    note: str | None = None
    flags: list[str] = field(default_factory=list)
    covers: Sequence[str] = ()
    """The gists of the later segments that the translation includes."""


def _numbering(source: str) -> dict[str, str]:
    """Its tags as they would be if the segment stood alone, and came back from XLIFF."""
    names: dict[str, str] = {}
    for tag in tags.TAG.findall(source):
        if tag.startswith("<g"):
            names[tag], names[tags.closing(tag)] = f"<g{len(names)}>", f"</g{len(names)}>"
        elif not tag.startswith("</"):
            names[tag] = f"<x{len(names)}/>"
    return names


def _gist(source: str) -> str:
    return " ".join((tags.renamed(source, _numbering(source)) if "<" in source else source).split())


def _keys(gists: Sequence[str], at: int, note: str | None) -> list[tuple[str | None, ...]]:
    """The surest first. One sentence may have had several translations, each for its place."""
    before, after = gists[at - 1] if at else "", gists[at + 1] if at + 1 < len(gists) else ""
    neighbours = (before, after), (before, None), (None, after), (None, None)
    return [(gists[at], " ".join((note or "").split()), *around) for around in neighbours]


class _Memory:
    """Of one earlier document, for one new one."""

    def __init__(self, old: Document, new: Document) -> None:
        self._pair, segments = new.pair, old.segments
        gists = [_gist(segment.source) for segment in segments]
        current = {(_gist(s.source), " ".join((s.note or "").split())) for s in new.segments}
        self._known: dict[tuple[str | None, ...], deque[_Known]] = defaultdict(deque)
        self._moved_on: dict[str, _Known] = {}
        """Those that are no segment any more, or are one with another note."""
        for at, own in enumerate(segments):
            if own.translation and own.translation.strip() and own.status is not Status.COPIED:
                covers = gists[at + 1 : at + (own.covers or 1)]
                known = _Known(own.source, own.translation, own.note, own.flags, covers)
                for key in _keys(gists, at, own.note):
                    self._known[key].append(known)
                if key[:2] not in current:
                    self._moved_on[gists[at]] = known

    def find(self, gists: Sequence[str], at: int, note: str | None) -> _Known | None:
        for key in _keys(gists, at, note):
            if same := self._known.get(key):
                return same.popleft() if len(same) > 1 else same[0]
        return self._moved_on.get(gists[at]) or self._sentences.get(gists[at])

    @cached_property
    def _sentences(self) -> dict[str, _Known]:
        """Of paragraphs that have changed, wherever their translations divide with certainty."""
        return {
            _gist(s.source): s for k in self._moved_on.values() for s in _divided(k, self._pair)
        }


def _divided(known: _Known, pair: Pair) -> Iterator[_Known]:
    parts = layout.sentence_ranges(known.source, pair.source)
    if parts[1:] and not known.covers:
        sources = [Passage(known.source[a:b], pair) for a, b in parts]
        shares = pairing.divide(known.translation.strip(), sources) or ()
        for source, share in zip(sources, shares, strict=False):
            if tags.are_sound(source.text, share):
                yield _Known(source.text, share, known.note, known.flags)


class Previous:
    """Its documents are in a temporary file, so that memory stays flat."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._db = db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, db.close)
        db.execute("CREATE TABLE documents (number INTEGER PRIMARY KEY, name INTEGER, json TEXT)")
        db.execute("CREATE TABLE gists (gist INTEGER, number INTEGER)")
        for number, document in enumerate(documents):
            if any(segment.translation for segment in document.segments):
                body = document.model_dump_json(exclude={"text", "translation"}, exclude_unset=True)
                db.execute(
                    "INSERT INTO documents VALUES (?, ?, ?)", (number, _name(document), body)
                )
                db.executemany(
                    "INSERT INTO gists VALUES (?, ?)", ((m, number) for m in _marks(document))
                )
        db.execute("CREATE INDEX by_name ON documents (name)")
        db.execute("CREATE INDEX by_gist ON gists (gist, number)")
        self.is_empty = not db.execute("SELECT 1 FROM documents").fetchone()
        self.reused = 0

    def _earlier(self, document: Document) -> Document | None:
        """One of its name, and of several the likest. Else one that has half of its text."""
        query = "SELECT number FROM documents WHERE name = ? LIMIT 1000"
        rows = self._db.execute(query, (_name(document),)) if document.id is not None else ()
        named = [number for [number] in rows]
        best = named[0] if len(named) == 1 else self._likest(document, named)
        row = self._db.execute("SELECT json FROM documents WHERE number = ?", (best,)).fetchone()
        return Document.model_validate_json(row[0]) if row else None

    def _likest(self, document: Document, named: Sequence[int]) -> int | None:
        marks = list(_marks(document))
        marks = marks[:: 1 + len(marks) // _MOST_VOTERS]
        query = f"SELECT number FROM gists WHERE gist = ? LIMIT {_MOST_CANDIDATES}"
        votes = Counter(number for mark in marks for [number] in self._db.execute(query, (mark,)))
        best = max(named or votes, key=votes.__getitem__, default=None)
        return best if named or (best is not None and 2 * votes[best] >= len(marks)) else None

    def fill(self, document: Document, may_cut: bool) -> None:
        """With `may_cut`, a paragraph that has changed in part is cut into its sentences."""
        if all(s.done for s in document.segments) or not (old := self._earlier(document)):
            return
        memory, segments = _Memory(old, document), list[Segment]()
        self._take(document.segments, memory, document.laid_out)
        for number, segment in enumerate(document.segments):
            sentences = layout.by_sentence(segment, document, number) if may_cut else []
            is_cut = sentences[1:] and self._take(sentences, memory, aligned=True)
            segments += sentences if is_cut else [segment]
        document.segments = segments

    def _take(self, segments: Sequence[Segment], memory: _Memory, aligned: bool) -> bool:
        gists, before = [_gist(segment.source) for segment in segments], self.reused
        for at, segment in enumerate(segments):
            if segment.done or not (known := memory.find(gists, at, segment.note)):
                continue
            covered = segments[at + 1 : at + 1 + len(known.covers)]
            if known.covers and (aligned or gists[at + 1 : at + 1 + len(covered)] != known.covers):
                continue
            ours = {name: tag for tag, name in _numbering(segment.source).items()}
            names = {tag: ours.get(name, tag) for tag, name in _numbering(known.source).items()}
            segment.translation = tags.renamed(known.translation, names)
            segment.status, segment.flags = Status.KEPT, list(known.flags)
            if known.note and segment.note and known.note.split() != segment.note.split():
                segment.flags.append(NOTE_CHANGED)
            segment.covers = len(covered) + 1 if covered else None
            for later in covered:
                later.translation, later.status = "", Status.KEPT
            self.reused += 1 + len(covered)
        return self.reused > before


def _language(document: Document) -> tuple[str, str]:
    target = document.target_lang or "und"
    return base(target), script(target)


def _name(document: Document) -> int:
    return hash((str(document.id), _language(document)))


def _marks(document: Document) -> dict[int, None]:
    """The beginnings of its segments, which outlast most edits."""
    gists = (_gist(segment.source)[:60] for segment in islice(document.segments, 20_000))
    return dict.fromkeys(hash((gist, _language(document))) for gist in gists if gist)
