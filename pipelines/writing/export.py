"""Writes a run's documents as files, in the order of the input."""

import gzip
import logging
import os
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from typing import BinaryIO, cast

from docmt.pipelines.formats import Format
from docmt.pipelines.storage import Location
from docmt.pipelines.writing.destination import Destination
from docmt.pipelines.writing.run_folder import RunFolder, read_rows
from docmt.schemas import arrow
from docmt.schemas.document import Document, Origin, Status
from docmt.schemas.errors import DocmtError, InputError
from docmt.schemas.run import Summary

log = logging.getLogger(__name__)


def export(
    run: RunFolder, output: str | os.PathLike[str] | Destination | None, as_jsonl: bool = False
) -> Summary:
    manifest = run.read_manifest()
    if manifest is None:
        raise InputError(f"{run} is no run folder: it has no run.json")
    if isinstance(output, Destination):
        destination = output
    else:
        facts = manifest.is_tree, manifest.formats, as_jsonl, manifest.targets
        destination = Destination.of(output, *facts)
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
        documents = _in_order(db, statuses, destination.by_language)
        if destination.format and not (destination.by_language or destination.format.is_structured):
            write(documents, destination.format, place)
        else:
            for (file, format_), own in groupby(documents, destination.place_of):
                write(own, format_, file)
        for path, name in manifest.empty_files.items() if not destination.format else ():
            for target in manifest.targets or [""]:
                file, format_ = destination.place(path, name, target)
                write((), format_, file)
    if not summary.finished:
        log.warning(
            "%s is unfinished: only %d of %d documents are done.", run, stored, summary.documents
        )
    segments = {status: statuses[status] for status in Status}
    return summary.model_copy(update={"documents": stored, "segments": segments})


def _gather(run: RunFolder, db: sqlite3.Connection) -> int:
    db.execute(
        "CREATE TABLE rows (key TEXT PRIMARY KEY, position INTEGER, target TEXT, origin TEXT, "
        "json TEXT, skeleton BLOB)"
    )
    for part in run.parts():  # newest first, and an unfinished run may hold a key twice
        for batch in read_rows(part).to_batches(256):
            rows = map(_row, arrow.from_table(batch))
            db.executemany("INSERT OR IGNORE INTO rows VALUES (?, ?, ?, ?, ?, ?)", rows)
    return int(db.execute("SELECT count(*) FROM rows").fetchone()[0])


def _row(document: Document) -> tuple[object, ...]:
    origin, body = document.origin, document.model_dump_json()
    facts = origin.model_dump_json(exclude={"skeleton"})
    return origin.key, origin.position, document.target_lang, facts, body, origin.skeleton


def _in_order(
    db: sqlite3.Connection, statuses: Counter[Status | None], by_language: bool
) -> Iterator[Document]:
    order = "target, position" if by_language else "position"
    db.execute(f"CREATE INDEX in_order ON rows ({order})")
    for facts, body, skeleton in db.execute(
        f"SELECT origin, json, skeleton FROM rows ORDER BY {order}"
    ):
        origin = Origin.model_validate_json(facts)
        origin.skeleton = skeleton
        document = Document.model_validate_json(body).located(origin)
        statuses.update(segment.status for segment in document.segments)
        yield document


def write(documents: Iterable[Document], format_: Format, place: Location | None) -> None:
    write_to = format_.write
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
