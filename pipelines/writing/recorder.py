"""Saves work as it arrives: finished documents as parts, and the rest to the journal."""

import time

import pyarrow as pa
import pyarrow.compute as pc

from docmt.pipelines.evaluation import store
from docmt.pipelines.reading.backlog import Backlog
from docmt.pipelines.writing.run_folder import Journal, RunFolder
from docmt.schemas.run import Draft

SAVE_EVERY = 15  # seconds
_LARGEST_PART = 8 << 20  # bytes in memory


class Recorder:
    def __init__(self, run: RunFolder, journals: list[Journal], backlog: Backlog) -> None:
        self.run, self._backlog = run, backlog
        self._tables: list[pa.Table] = []
        self._statistics: dict[bytes, bytes] = {}
        self._size = 0
        self._drafts: list[Draft] = []
        self._journals = journals
        self._saved_at = time.monotonic()

    def add_documents(self, table: pa.Table) -> None:
        if "statistics" in table.column_names:
            entries = pc.list_flatten(table["statistics"]).to_pylist()
            self._statistics |= {entry["key"]: entry["rows"] for entry in entries}
            table = table.drop_columns("statistics")
        if not self._backlog.has_skeletons:
            self._add(table)
            return
        column = table.schema.get_field_index("skeleton")
        for row, position in enumerate(table["position"].to_pylist()):
            skeleton = pa.array([self._backlog.skeleton(position)], pa.binary())
            self._add(table.slice(row, 1).set_column(column, "skeleton", skeleton))
            if self._size > _LARGEST_PART:
                self.save()

    def _add(self, table: pa.Table) -> None:
        self._size += table.nbytes
        self._tables.append(table)

    def add_drafts(self, drafts: list[Draft]) -> None:
        self._drafts += drafts

    def save_if_due(self) -> None:
        if self._size > _LARGEST_PART or time.monotonic() - self._saved_at > SAVE_EVERY:
            self.save()

    def save(self) -> None:
        self._saved_at = time.monotonic()
        self.run.check_writer()
        stored: set[str] = set()
        if self._tables:
            table = pa.concat_tables(self._tables)
            self.run.add_part(table)
            self._tables, self._size, stored = [], 0, set(table["key"].to_pylist())
        if drafts := [draft for draft in self._drafts if draft.key not in stored]:
            self._journals.append(Journal(self.run.add_journal(drafts), {d.key for d in drafts}))
        self._drafts = []
        for file, keys in self._journals:
            keys -= stored
            if not keys:
                file.delete()
        self._journals = [journal for journal in self._journals if journal.keys]
        store.keep(self.run.statistics, self._statistics)
        self._statistics = {}
