"""The files of a run.

    run.json             the manifest
    parts/*.parquet      finished documents; in a finished run, exactly one row for each
    journal/*.jsonl      segments of documents that are under way; gone when the run is finished
    removed/*.rows       Parquet: documents that have left the input, in case they come back
    statistics/*.rows    Parquet: what the metrics have measured, so that they need not again

Only the driver touches the folder, so the other nodes of a cluster need not see it.
"""

import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from docmt.pipelines.storage import Location
from docmt.schemas.errors import DocmtError, InputError, explain
from docmt.schemas.run import FORMAT_VERSION, Draft, Manifest

STATUSES = "segments.list.element.status"
FLAGS = "segments.list.element.flags"
EDITS = "segments.list.element.edits.list.element.rule"
"""These read one field of the `segments` column, without the text."""


class Journal(NamedTuple):
    file: Location
    keys: set[str]
    """The documents that have drafts in it, and are not stored yet."""


class RunFolder:
    def __init__(self, location: Location, lasting: bool = True, name: str = "") -> None:
        self.location = location
        self.name = name or location.name
        self.statistics = location / "statistics"
        self.lasting = lasting
        self.writer = secrets.token_hex(4)
        self._numbers: Iterator[int] | None = None

    def __str__(self) -> str:
        return str(self.location)

    @contextmanager
    def lock(self) -> Iterator[Path]:
        """Hold the folder for one attempt, and give it a local folder for scratch files."""
        place = self.location
        if (
            place.exists()
            and not (place / "run.json").exists()
            and (not place.is_folder() or place.files(recursive=True))
        ):
            raise InputError(f"{self} exists and is no run folder; choose another with -o")
        if not place.local:  # object stores have no locks: there, `check_writer` stops the older
            with TemporaryDirectory(prefix="docmt-") as scratch:
                yield Path(scratch)
            return
        with place.locked():
            try:
                for leftover in place.local.rglob(".*.partial"):
                    leftover.unlink()
                yield place.local
            finally:
                if not (place / "run.json").exists():  # nothing was begun
                    with suppress(OSError):
                        (place.local / ".lock").unlink()
                        place.local.rmdir()

    def read_manifest(self) -> Manifest | None:
        file = self.location / "run.json"
        if not file.exists():
            return None
        try:
            with file.open() as stream:
                fields = json.loads(stream.read())
            if fields["format_version"] > FORMAT_VERSION:
                raise InputError(f"{self} was written by a newer docmt; upgrade to open it")
            return Manifest.model_validate(fields)
        except (LookupError, TypeError):
            raise InputError(f"{file} is not docmt's: it has no format_version") from None
        except ValueError as error:
            raise InputError(f"{file} is damaged: {explain(error)}") from error

    def write_manifest(self, manifest: Manifest) -> None:
        with (self.location / "run.json").create() as file:
            file.write(manifest.model_dump_json(indent=2).encode() + b"\n")

    def check_writer(self) -> None:
        manifest = self.read_manifest()
        if manifest is None or manifest.writer != self.writer:
            raise DocmtError(f"another command has taken over {self}, or it was deleted")

    def parts(self) -> list[Location]:
        """Newest first."""
        return self._list("parts", ".parquet")

    def removed(self) -> list[Location]:
        return self._list("removed", ".rows")

    def journals(self) -> list[Location]:
        return self._list("journal", ".jsonl")

    def holds_work(self) -> bool:
        return bool(self.parts() or self.journals() or self.removed())

    def _list(self, folder: str, suffix: str) -> list[Location]:
        return [file for file in (self.location / folder).files() if file.name.endswith(suffix)][
            ::-1
        ]

    def _new(self, folder: str, suffix: str) -> Location:
        if self._numbers is None:
            names = (file.name[:8] for file in (*self.parts(), *self.removed()))
            self._numbers = count(1 + max(map(int, filter(str.isdecimal, names)), default=0))
        return self.location / folder / f"{next(self._numbers):08}-{self.writer}{suffix}"

    def add_part(self, table: pa.Table) -> None:
        write_rows(self._new("parts", ".parquet"), table)

    def set_aside(self, table: pa.Table) -> None:
        write_rows(self._new("removed", ".rows"), table)

    def add_journal(self, drafts: Iterable[Draft]) -> Location:
        journal = self._new("journal", ".jsonl")
        with journal.create() as file:
            file.write("".join(json.dumps(draft) + "\n" for draft in drafts).encode())
        return journal

    def clear_journal(self) -> None:
        (self.location / "journal").delete()

    def clear(self) -> None:
        for folder in ("parts", "journal", "removed", "statistics"):
            (self.location / folder).delete()


def read_rows(file: Location, columns: Sequence[str] | None = None) -> pa.Table:
    try:
        with file.open() as stream:
            return pq.ParquetFile(stream).read(columns, use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise DocmtError(
            f"{file} is damaged ({error}); delete it, and the same command translates its "
            "documents again"
        ) from error


def write_rows(file: Location, table: pa.Table) -> None:
    with file.create() as stream:
        pq.write_table(table, stream, compression="zstd")


def read_journal(file: Location) -> list[Draft]:
    with file.open() as stream:
        return [Draft(*json.loads(line)) for line in stream.read().splitlines()]
