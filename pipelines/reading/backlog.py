"""All the documents of one attempt at a run, in SQLite, so that memory stays flat.

The input is read once, into this. That finds every fault in it before a model loads, gives the
progress bar its total, and lets the longest documents start first, which keeps the tail short.
"""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow as pa

from docmt.pipelines.reading.corpus import Entry
from docmt.schemas import arrow
from docmt.schemas.document import Document, Origin, Segment
from docmt.schemas.errors import DocmtError
from docmt.schemas.languages import Pair

_TABLES = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE names (name TEXT PRIMARY KEY, seen INTEGER) WITHOUT ROWID;
    CREATE TABLE bodies (position INTEGER PRIMARY KEY, path TEXT, format TEXT, json TEXT);
    CREATE TABLE files (digest TEXT PRIMARY KEY, skeleton BLOB);
    CREATE TABLE skeletons (position INTEGER PRIMARY KEY, digest TEXT);
    CREATE TABLE documents (
        position INTEGER PRIMARY KEY, key TEXT UNIQUE, digest TEXT,
        segments INTEGER,  -- still to translate
        weight INTEGER,    -- their characters
        batch INTEGER,
        stored INTEGER DEFAULT 0,
        claimed INTEGER DEFAULT 0
    );
"""
_SELECT = """
    SELECT key, digest, position, path, format, json FROM documents JOIN bodies USING (position)
"""
_PENDING, _ORDER = "NOT stored AND segments > 0", "batch, weight DESC"


class Work(NamedTuple):
    documents: int
    segments: int
    characters: int
    longest: int
    """The characters of the longest document."""


def _untranslated(segment: Segment) -> bool:
    return not segment.done


class Backlog:
    def __init__(self, path: Path, to_do: Callable[[Segment], bool] = _untranslated) -> None:
        path.unlink(missing_ok=True)
        self.path = path
        self._is_to_do = to_do
        self.pairs: set[Pair] = set()
        self.referenced: set[Pair] = set()
        """The pairs that have references."""
        self.lacking_context: set[str] = set()
        """The source languages of the segments to do that came without a `context`."""
        self.noted: set[str] = set()
        """The source languages of the documents with notes."""
        self.sectioned = False
        """Some segment has a section title."""
        self.has_markup = self.has_skeletons = False
        self._db = sqlite3.connect(path, isolation_level=None)
        self._db.executescript(_TABLES + "BEGIN")

    def fill(self, entries: Iterable[Entry]) -> None:
        """The documents of each call are started before those of the next."""
        batch = len(self)
        for position, entry in enumerate(entries, batch):
            document = entry.document
            if document.segments and document.target_lang not in (None, document.source_lang):
                self.pairs.add(document.pair)
                if any((segment.reference or "").strip() for segment in document.segments):
                    self.referenced.add(document.pair)
            lacking = (s.context is None and self._is_to_do(s) for s in document.segments)
            if document.source_lang and any(lacking):
                self.lacking_context.add(document.source_lang)
            if document.source_lang and any(segment.note for segment in document.segments):
                self.noted.add(document.source_lang)
            self.has_markup = self.has_markup or any(s.markup for s in document.segments)
            self.sectioned = self.sectioned or any(s.section for s in document.segments)
            body = document.model_dump_json(exclude_unset=True)
            digest = _hash(body + self._keep_skeleton(position, entry.skeleton))
            self._db.execute(
                "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, 0, 0)",
                (position, self._key(entry), digest, *self._to_do(document), batch),
            )
            self._db.execute(
                "INSERT INTO bodies VALUES (?, ?, ?, ?)", (position, entry.path, entry.format, body)
            )

    def _keep_skeleton(self, position: int, skeleton: bytes | None) -> str:
        """Apart from its document, since no replica needs it. Returns its hash."""
        if skeleton is None:
            return ""
        digest, self.has_skeletons = hashlib.blake2b(skeleton, digest_size=12).hexdigest(), True
        self._db.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (digest, skeleton))
        self._db.execute("INSERT INTO skeletons VALUES (?, ?)", (position, digest))
        return digest

    def skeleton(self, position: int) -> bytes | None:
        query = "SELECT skeleton FROM skeletons JOIN files USING (digest) WHERE position = ?"
        return next((bytes(row[0]) for row in self._db.execute(query, (position,))), None)

    def _key(self, entry: Entry) -> str:
        document = entry.document
        id_ = document.id
        if id_ is None:
            id_ = _hash("\n".join(segment.source for segment in document.segments))
        name = [entry.path, id_, document.target_lang]
        [occurrence] = self._db.execute(
            "INSERT INTO names VALUES (?, 0) "
            "ON CONFLICT (name) DO UPDATE SET seen = seen + 1 RETURNING seen",
            (json.dumps(name),),
        ).fetchone()
        return json.dumps([*name[:2], occurrence, name[2]], ensure_ascii=False)

    def _to_do(self, document: Document) -> tuple[int, int]:
        sizes = [len(segment.source) for segment in document.segments if self._is_to_do(segment)]
        return len(sizes), sum(sizes)

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM documents").fetchone()[0])

    def __contains__(self, key: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM documents WHERE key = ?", (key,)).fetchone())

    def __iter__(self) -> Iterator[Document]:
        return map(_document, self._db.execute(f"{_SELECT} ORDER BY position"))

    def mark_stored(self, key: str, digest: str) -> bool:
        """Note that the run holds this document, finished. False if it is not the current one."""
        query = "UPDATE documents SET stored = 1 WHERE key = ? AND digest = ?"
        return self._db.execute(query, (key, digest)).rowcount > 0

    def get(self, key: str) -> Document | None:
        """The document, unless it is unknown or stored."""
        row = self._db.execute(f"{_SELECT} WHERE key = ? AND NOT stored", (key,)).fetchone()
        return _document(row) if row else None

    def update(self, document: Document) -> None:
        position = document.origin.position
        self._db.execute(
            "UPDATE documents SET segments = ?, weight = ? WHERE position = ?",
            (*self._to_do(document), position),
        )
        self._db.execute(
            "UPDATE bodies SET json = ? WHERE position = ?",
            (document.model_dump_json(exclude_unset=True), position),
        )

    @contextmanager
    def revising(self) -> Iterator[Callable[[Iterable[Document]], None]]:
        """Replaces documents, but only at the end: `read_pending` may have the file until then."""

        def revise(documents: Iterable[Document]) -> None:
            rows = ((d.origin.position, d.model_dump_json(exclude_unset=True)) for d in documents)
            self._db.executemany("INSERT OR REPLACE INTO revised VALUES (?, ?)", rows)

        self._db.executescript(
            "CREATE TEMP TABLE revised (position INTEGER PRIMARY KEY, json TEXT); BEGIN"
        )
        yield revise
        self._db.executescript(
            "UPDATE bodies SET json = revised.json FROM revised "
            "WHERE bodies.position = revised.position; DROP TABLE revised"
        )

    def claim(self, key: str, digest: str) -> int | None:
        """The document's position, for the first row that is its current one."""
        row = self._db.execute(
            "UPDATE documents SET claimed = 1 WHERE key = ? AND digest = ? AND NOT claimed "
            "RETURNING position",
            (key, digest),
        ).fetchone()
        return int(row[0]) if row else None

    def unstored(self) -> Iterator[Document]:
        return map(_document, self._db.execute(f"{_SELECT} WHERE NOT stored"))

    def complete(self) -> Iterator[Document]:
        """The documents that are not stored yet, but need no engine."""
        return map(_document, self._db.execute(f"{_SELECT} WHERE NOT stored AND segments = 0"))

    def seal(self) -> Work:
        """Hand the file over to `read_pending`, and say how much it will find."""
        self._db.executescript(
            f"CREATE INDEX IF NOT EXISTS pending ON documents ({_ORDER}) WHERE {_PENDING}"
        )
        totals = self._db.execute(
            "SELECT count(*), total(segments), total(weight), ifnull(max(weight), 0) "
            f"FROM documents WHERE {_PENDING}"
        )
        return Work(*map(int, totals.fetchone()))

    def close(self) -> None:
        self._db.close()
        self.path.unlink(missing_ok=True)


@contextmanager
def temporary_backlog(to_do: Callable[[Segment], bool] = _untranslated) -> Iterator[Backlog]:
    try:
        with (
            TemporaryDirectory(prefix="docmt-") as scratch,
            closing(Backlog(Path(scratch, "backlog"), to_do)) as backlog,
        ):
            yield backlog
    except sqlite3.OperationalError as error:
        raise DocmtError(f"the input cannot be queued in TMPDIR: {error}") from error


def read_pending(path: Path, characters: int) -> Iterator[pa.Table]:
    """The documents to translate, longest first, in tables of about so many characters."""
    uri = f"{path.as_uri()}?immutable=1"
    with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as db:
        rows = db.execute(f"{_SELECT} WHERE {_PENDING} ORDER BY {_ORDER}")
        yield from arrow.to_tables(map(_document, rows), characters)


def _document(row: tuple[str, str, int, str, str, str]) -> Document:
    key, digest, position, path, format_, body = row
    origin = Origin(key=key, digest=digest, position=position, path=path, format=format_)
    return Document.model_validate_json(body).located(origin)


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
