"""Writes a run's documents as files, in the order of the input."""

import gzip
import logging
import os
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath
from typing import BinaryIO, Self, cast

from docmt.pipelines.formats import FORMATS, UNSUPPORTED, format_by_suffix, suffix
from docmt.pipelines.run_folder import RunFolder, read_rows
from docmt.pipelines.storage import Location
from docmt.schemas import arrow
from docmt.schemas.document import Document, Origin, Status
from docmt.schemas.errors import DocmtError, InputError
from docmt.schemas.run import Summary

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    location: Location | None
    """None for standard output."""
    format: str | None
    """None for a folder, in which each file has its input's name and format."""

    @classmethod
    def of(
        cls,
        output: str | os.PathLike[str] | None,
        is_tree: bool,
        formats: list[str],
        as_jsonl: bool,
    ) -> Self:
        """A suffix that names a format decides; otherwise the output is like the input."""
        name = os.fspath(output or "-")
        if name == "-":
            return cls(
                None, "text" if formats == ["text"] and not (is_tree or as_jsonl) else "jsonl"
            )
        location = Location.of(name)
        if name.endswith("/") or location.is_folder():
            return cls(location, None)
        if format_ := "jsonl" if suffix(name) == ".json" else format_by_suffix(name):
            return cls(location, format_)
        if is_tree:
            if location.exists():
                raise InputError(f"{location} is a file, but several inputs need a folder")
            return cls(location, None)
        if suffix(name) in UNSUPPORTED and formats != ["text"]:
            raise InputError(f"{location}: docmt writes .jsonl, .parquet and .txt files")
        return cls(location, formats[0])


def export(
    run: RunFolder, output: str | os.PathLike[str] | None, as_jsonl: bool = False
) -> Summary:
    manifest = run.read_manifest()
    if manifest is None:
        raise InputError(f"{run} is no run folder: it has no run.json")
    destination = Destination.of(output, manifest.is_tree, manifest.formats, as_jsonl)
    place = destination.location
    if place and any((run.location / own).holds(place) for own in ("parts", "run.json")):
        raise InputError(f"-o {place} would overwrite a part of the run; choose another place")
    summary = manifest.summary
    with closing(sqlite3.connect("")) as db:  # a temporary file, for sorting in flat memory
        try:
            stored = _gather(run, db)
        except sqlite3.OperationalError as error:
            raise DocmtError(f"{run} cannot be sorted in TMPDIR: {error}") from error
        if summary.finished and stored != summary.documents:
            raise DocmtError(
                f"{run} holds {stored} of its {summary.documents} documents; "
                "translate-corpus does the rest again"
            )
        statuses: Counter[Status | None] = Counter()
        documents = _in_order(db, statuses)
        if destination.format:
            write(documents, destination.format, place)
        else:
            assert place
            for (path, format_), own in groupby(
                documents, lambda d: (d.origin.path, d.origin.format)
            ):
                write(own, format_, _inside(place, path))
            for path, format_ in manifest.empty_files.items():
                write((), format_, _inside(place, path))
    if not summary.finished:
        log.warning(
            "%s is unfinished: only %d of %d documents are done.", run, stored, summary.documents
        )
    segments = {status: statuses[status] for status in Status}
    return summary.model_copy(update={"documents": stored, "segments": segments})


def _gather(run: RunFolder, db: sqlite3.Connection) -> int:
    db.execute("CREATE TABLE rows (key TEXT PRIMARY KEY, position INTEGER, origin TEXT, json TEXT)")
    for part in run.parts():  # newest first, and an unfinished run may hold a key twice
        for batch in read_rows(part).to_batches(256):
            db.executemany(
                "INSERT OR IGNORE INTO rows VALUES (?, ?, ?, ?)",
                (
                    (
                        d.origin.key,
                        d.origin.position,
                        d.origin.model_dump_json(),
                        d.model_dump_json(),
                    )
                    for d in arrow.from_table(batch)
                ),
            )
    db.execute("CREATE INDEX in_order ON rows (position)")
    return int(db.execute("SELECT count(*) FROM rows").fetchone()[0])


def _in_order(db: sqlite3.Connection, statuses: Counter[Status | None]) -> Iterator[Document]:
    for origin, body in db.execute("SELECT origin, json FROM rows ORDER BY position"):
        document = Document.model_validate_json(body).located(Origin.model_validate_json(origin))
        statuses.update(segment.status for segment in document.segments)
        yield document


def _inside(folder: Location, path: str) -> Location:
    """A run folder may come from anywhere, so its paths are not trusted."""
    if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
        raise InputError(f"the run names the file {path!r}, which lies outside {folder}")
    return folder / path


def write(documents: Iterable[Document], format_: str, place: Location | None) -> None:
    write_to = FORMATS[format_].write
    if place is None:
        write_to(documents, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return
    with place.create() as file:
        if place.name.endswith(".gz"):
            with gzip.GzipFile("", "wb", fileobj=file) as packed:
                write_to(documents, cast(BinaryIO, packed))
        else:
            write_to(documents, file)
