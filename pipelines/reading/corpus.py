"""The input of a run: finds its files, and reads their documents in order."""

import logging
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedReader
from typing import cast

from docmt.actors.translator.strategies import follows_context
from docmt.pipelines.formats import FORMATS, UNSUPPORTED, format_by_suffix, suffix
from docmt.pipelines.formats.source import InputFile, Row
from docmt.pipelines.reading import layout
from docmt.pipelines.reading.earlier import open_previous
from docmt.pipelines.reading.intake import Admit, admit
from docmt.pipelines.reading.reception import Reception
from docmt.pipelines.storage import Location
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError, explain
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)

_MOST_REPORTED = 100
_MOST_NAMED = 10
_XML_ROOTS = {b"dataset": "wmt", b"xliff": "xliff", b"tmx": "tmx"}
_XML_ROOT = re.compile(rb"<(\w+)")
_STARTS_AS_JSON = re.compile(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"')


@dataclass(frozen=True)
class Entry:
    document: Document
    path: str
    format: str
    skeleton: bytes | None = None


class Corpus:
    def __init__(
        self,
        inputs: Sequence[str | os.PathLike[str]],
        settings: Settings,
        output: Location | None = None,
        admit: Admit = admit,
        watch: Callable[[Document], None] = lambda document: None,
    ) -> None:
        """An `output` folder is left out of the input, should it lie inside."""
        self._settings = settings
        self._output = output
        self._watch = watch
        self.is_tree = len(inputs) > 1
        self.unreadable: list[str] = []
        """The first rows and files that are no documents, each with its place and cause."""
        self.unreadable_count = 0
        self.skipped: list[str] = []
        self.files = [found for name in inputs for found in self._find(os.fspath(name))]
        if not self.files:
            raise InputError(self.unreadable[0])
        self.given_context = 0
        """The segments that are to be translated in a `context` that they bring."""
        self.empty_files: dict[str, str] = {}
        self._check()
        self._reception = Reception(settings, admit, open_previous(settings))

    def _find(self, name: str) -> Iterator[tuple[InputFile, str]]:
        if name == "-":
            yield (file := InputFile(None, "stdin")), self._format(file)
            return
        location = Location.of(name)
        if not location.exists():
            raise InputError(f"{location}: no such file or folder")
        if self._output and self._output.identity == location.identity:
            raise InputError(f"-o {self._output} would overwrite the input; choose another place")
        if location.is_folder():
            yield from self._in_folder(location)
            return
        try:
            yield (file := InputFile(location, location.name)), self._format(file)
        except InputError as error:
            self._cannot_read(str(error))

    def _in_folder(self, folder: Location) -> Iterator[tuple[InputFile, str]]:
        self.is_tree, skipped, taken = True, [], 0
        holds_output = self._output and folder.holds(self._output) and self._output.identity
        for each in folder.files(recursive=True):
            is_output = holds_output and each.identity.startswith(f"{holds_output}/")
            if is_output or each.name.startswith("~$"):  # Word's lock on a file that is open
                continue
            file = InputFile(each, each.path[len(folder.path) + 1 :])
            if format_ := self._known_format(file):
                taken += 1
                yield file, format_
            else:
                skipped.append(file.path)
        if not taken:
            raise InputError(f"{folder} holds no file in a format that docmt reads (see --format)")
        if skipped:
            more = f" and {len(skipped) - _MOST_NAMED:,} more" if skipped[_MOST_NAMED:] else ""
            named = ", ".join(skipped[:_MOST_NAMED]) + more
            log.warning("%s: skipped files of other formats: %s.", folder, named)
            self.skipped = [*self.skipped, *skipped][:_MOST_REPORTED]

    def _known_format(self, file: InputFile) -> str | None:
        known = self._settings.format or format_by_suffix(file.path)
        if known or suffix(file.path) != ".xml":
            return known
        with suppress(InputError), file.open() as stream:
            if root := _XML_ROOT.search(stream.read(4096)):
                return _XML_ROOTS.get(root[1])
        return None

    def _format(self, file: InputFile) -> str:
        if known := self._known_format(file):
            return known
        if suffix(file.path) in UNSUPPORTED:
            raise InputError(
                f"{file}: docmt does not read {suffix(file.path)} files; if it is plain text, "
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
            for document, skeleton in self._read(file, format_):
                documents += 1
                self._watch(document)
                yield Entry(document, file.path, format_, skeleton)
            is_broken = self.unreadable_count > before
            if not documents and is_broken and len(self.files) == 1:
                raise InputError(f"{file} holds no document. {self.unreadable[-1]}")
            if not (documents or is_broken):
                self.empty_files[file.path] = format_
        if notes := self._reception.notes:
            notes.check_use()
        self._reception.report()
        for problem in self.unreadable:
            log.warning("Skipped %s", problem)

    def _cannot_read(self, problem: str) -> None:
        self.unreadable_count += 1
        if len(self.unreadable) < _MOST_REPORTED:
            self.unreadable.append(problem)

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

    def _rows(self, file: InputFile, format_: str) -> Iterator[tuple[Row, list[Settings]]]:
        """Each with its targets' settings. Among several files, a broken one is passed over."""
        targets, reader = self._reception.by_target, FORMATS[format_]
        try:
            for own in [[each] for each in targets] if reader.is_bilingual else [targets]:
                yield from ((row, own) for row in reader.read(file, own[0]))
        except InputError as error:
            if not self.is_tree:
                raise
            self._cannot_read(str(error))

    def _read(self, file: InputFile, format_: str) -> Iterator[tuple[Document, bytes | None]]:
        settings, may_warn = self._settings, not self._settings.reflow
        for row, targets in self._rows(file, format_):
            try:
                if isinstance(row.content, ValueError):
                    raise row.content
                documents = self._reception.documents(row.content, row.where, targets)
            except ValueError as error:
                self._cannot_read(f"{row.where}: {explain(error)}")
                continue
            raw = may_warn and not row.content.get("segments") and documents[0].text
            if raw and layout.looks_hard_wrapped(raw):
                may_warn = False
                log.warning(
                    "%s looks hard-wrapped. Each line is translated as a paragraph; --reflow "
                    "joins the lines first.",
                    row.where,
                )
            for document in documents:
                if follows_context(document, settings):
                    open_ = (segment for segment in document.segments if not segment.done)
                    self.given_context += sum(segment.context is not None for segment in open_)
                yield document, row.skeleton
