"""One attempt at a job. It has a process to itself, so that reading files delays no request."""

import shutil
import time
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from docmt.pipelines.formats.source import DamagedFile, InputFile
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.serving.engines import Engines
from docmt.pipelines.serving.job_folder import Attempt, JobFolder
from docmt.pipelines.serving.served_pool import ServedPool
from docmt.pipelines.translation.run import translate_corpus
from docmt.pipelines.writing.export import export
from docmt.pipelines.writing.run_folder import RunFolder
from docmt.schemas.document import Document
from docmt.schemas.errors import DocmtError, TooLarge
from docmt.schemas.run import Summary
from docmt.schemas.settings.server import ServerSettings

MOST_SEGMENTS = 5_000_000
UNPACKED = 10
"""How many times the largest upload a job may be once it is decompressed."""


def run_job(folder: JobFolder, settings: ServerSettings, engines: Engines) -> Summary | DocmtError:
    """An error is returned, since Ray would bury its message in a traceback."""
    try:
        return _JobRun(folder, settings).finish(engines)
    except DocmtError as error:
        return error


class _JobRun:
    def __init__(self, folder: JobFolder, settings: ServerSettings) -> None:
        self._folder, self._job, self._upload = folder, folder.read_job(), folder.read_upload()
        self._settings = settings.changed(**self._upload.given())
        self._most = int(UNPACKED * settings.max_upload * 2**20)
        self._segments = self._characters = 0
        self._looked_at = 0.0

    def finish(self, engines: Engines) -> Summary:
        folder, settings, run = self._folder, self._settings, RunFolder(self._folder.run)
        corpus = Corpus([folder.input(self._job)], settings, watch=self._count)
        size = 0
        for file, format_ in corpus.files:
            size = self._with_size_of(file, format_, size)
        options = self._upload.options.model_dump_json(exclude_none=True)
        pool = ServedPool(engines, options, self._watch, settings.replicas or 1)
        summary = translate_corpus(corpus, run, settings, pool, start_over=True)
        (folder.path / "result").mkdir(exist_ok=True)
        export(run, f"{folder.path}/result/")
        export(run, folder.result(as_jsonl=True))
        if len(folder.translated()) != 1:
            shutil.make_archive(str(folder.path / "result"), "zip", folder.path / "result")
        return summary

    def _with_size_of(self, file: InputFile, format_: str, size: int) -> int:
        with suppress(DamagedFile), file.open() as stream:
            if format_ == "parquet":
                return self._within_limit(size + _parquet_size(stream))
            for chunk in iter(partial(stream.read, 1 << 20), b""):
                size = self._within_limit(size + len(chunk))
        return size

    def _within_limit(self, size: int) -> int:
        if size > self._most:
            raise TooLarge(f"the files unpack to over {self._most / 2**20:g} MiB; divide them")
        return size

    def _count(self, document: Document) -> None:
        self._watch(None)
        self._characters = self._within_limit(self._characters + document.characters)
        self._segments += max(1, len(document.segments))
        if self._segments > MOST_SEGMENTS:
            raise TooLarge(f"the files have over {MOST_SEGMENTS:,} segments; divide them")

    def _watch(self, attempt: Attempt | None) -> None:
        if attempt:
            self._folder.write_attempt(attempt)
        if time.monotonic() - self._looked_at > 0.25:
            self._looked_at = time.monotonic()
            if not (self._folder.path / "job.json").exists() or not self._folder.read_job().is_open:
                raise DocmtError("the job was cancelled")


def _parquet_size(stream: Any) -> int:
    try:
        facts = pq.read_metadata(stream)
    except pa.ArrowException:
        return 0  # the reader will say what is wrong with it
    groups = map(facts.row_group, range(facts.num_row_groups))
    return sum(group.total_byte_size + group.num_rows for group in groups)
