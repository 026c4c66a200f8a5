"""The input of a run: finds its files, and reads their documents in order."""

import logging
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import BufferedReader
from typing import cast

from docmt.actors.translator.strategies import follows_context
from docmt.pipelines import layout
from docmt.pipelines.formats import FORMATS, UNSUPPORTED, format_by_suffix, suffix
from docmt.pipelines.formats.source import InputFile
from docmt.pipelines.intake import Admit, admit
from docmt.pipelines.notes import Notes
from docmt.pipelines.storage import Location
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError, explain
from docmt.schemas.settings import Settings

log = logging.getLogger(__name__)

_MOST_REPORTED = 100
_STARTS_AS_JSON = re.compile(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"')


@dataclass(frozen=True)
class Entry:
    document: Document
    path: str
    format: str


class Corpus:
    def __init__(
        self,
        inputs: Sequence[str | os.PathLike[str]],
        settings: Settings,
        output: Location | None = None,
        admit: Admit = admit,
    ) -> None:
        """An `output` folder is left out of the input, should it lie inside."""
        self._settings = settings
        self._output = output
        self._admit = admit
        self.is_tree = len(inputs) > 1
        self.files = [found for name in inputs for found in self._find(os.fspath(name))]
        self.unreadable: list[str] = []
        """The first rows that are no documents, each with its place and cause."""
        self.unreadable_count = 0
        self.given_context = 0
        """The segments that are to be translated in a `context` that they bring."""
        self.empty_files: dict[str, str] = {}
        self._check()
        self._notes = Notes(settings.notes) if settings.notes else None

    def _find(self, name: str) -> Iterator[tuple[InputFile, str]]:
        if name == "-":
            yield (file := InputFile(None, "stdin")), self._format(file)
            return
        location = Location.of(name)
        if not location.exists():
            raise InputError(f"{location}: no such file or folder")
        if self._output and self._output.identity == location.identity:
            raise InputError(f"-o {self._output} would overwrite the input; choose another place")
        if not location.is_folder():
            yield (file := InputFile(location, location.name)), self._format(file)
            return
        self.is_tree, skipped, taken = True, [], 0
        holds_output = self._output and location.holds(self._output) and self._output.identity
        for each in location.files(recursive=True):
            if holds_output and each.identity.startswith(f"{holds_output}/"):
                continue
            if format_ := self._settings.format or format_by_suffix(each.name):
                taken += 1
                yield InputFile(each, each.path[len(location.path) + 1 :]), format_
            else:
                skipped.append(each.name)
        if not taken:
            raise InputError(f"{location} holds no .txt, .jsonl or .parquet file (see --format)")
        if skipped:
            log.warning(
                "%s: skipped %d files of other formats, such as %s.",
                location,
                len(skipped),
                skipped[0],
            )

    def _format(self, file: InputFile) -> str:
        if known := self._settings.format or format_by_suffix(file.path):
            return known
        if suffix(file.path) in UNSUPPORTED:
            raise InputError(
                f"{file}: docmt reads text, JSONL and Parquet, not {suffix(file.path)} files; "
                "--format text translates it line by line"
            )
        # Corpora are named corpus.en or train.json, and pipes have no name.
        if file.location is None:
            start = cast(BufferedReader, sys.stdin.buffer).peek(256)
        elif file.location.is_stream():
            return "text"  # a named pipe can be opened only once
        else:
            with file.open() as stream:
                start = stream.read(256)
        return "jsonl" if _STARTS_AS_JSON.match(start) else "text"

    def _check(self) -> None:
        formats = [format_ for _, format_ in self.files]
        if unknown := set(formats) - set(FORMATS):
            raise InputError(f"no format {unknown.pop()!r}; choose {', '.join(FORMATS)}")
        if (beside := self._settings.side_files) and formats != ["text"]:
            raise InputError(f"--{next(iter(beside))} goes with one text file")
        for name in self._settings.files:
            if self._output and self._output.identity == Location.of(name).identity:
                raise InputError(f"-o would overwrite {name}; choose another place")
        for path, count in Counter(file.path for file, _ in self.files).items():
            if count > 1:
                raise InputError(f"{count} inputs are named {path}; give a folder that holds them")

    def __iter__(self) -> Iterator[Entry]:
        for file, format_ in self.files:
            before, documents = self.unreadable_count, 0
            for document in self._read(file, format_):
                documents += 1
                yield Entry(document, file.path, format_)
            if not documents:
                self.empty_files[file.path] = format_
                if self.unreadable_count > before and len(self.files) == 1:
                    raise InputError(f"{file} holds no document. {self.unreadable[0]}")
        if self._notes:
            self._notes.check_use()
        for problem in self.unreadable:
            log.warning("Skipped %s", problem)

    def spare(self, outputs: Iterable[Location]) -> None:
        """Raises `InputError` if one of the outputs is one of the files."""
        sources = {file.location.identity for file, _ in self.files if file.location}
        if clash := next((output for output in outputs if output.identity in sources), None):
            raise InputError(f"the output would overwrite the input {clash}; choose another -o")

    def all_documents(self) -> list[Document]:
        """For callers that have no exit status to tell them of unreadable rows."""
        documents = [entry.document for entry in self]
        if self.unreadable:
            raise InputError(self.unreadable[0])
        return documents

    def _read(self, file: InputFile, format_: str) -> Iterator[Document]:
        settings, may_warn = self._settings, not self._settings.reflow
        for row in FORMATS[format_].read(file, settings):
            try:
                if isinstance(row.content, ValueError):
                    raise row.content
                document = self._admit(row.content, settings, row.where)
            except ValueError as error:
                self.unreadable_count += 1
                if len(self.unreadable) < _MOST_REPORTED:
                    self.unreadable.append(f"{row.where}: {explain(error)}")
                continue
            if self._notes:
                self._notes.join(document)
            if follows_context(document, settings):
                open_ = (segment for segment in document.segments if not segment.done)
                self.given_context += sum(segment.context is not None for segment in open_)
            raw = may_warn and not row.content.get("segments") and document.text
            if raw and layout.looks_hard_wrapped(raw):
                may_warn = False
                log.warning(
                    "%s looks hard-wrapped. Each line is translated as a paragraph; --reflow "
                    "joins the lines first.",
                    row.where,
                )
            yield document
