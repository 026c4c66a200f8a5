"""Where a run's documents are written, and in which format."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from docmt.pipelines.formats import FORMATS, REVIEW, UNSUPPORTED, Format, format_by_suffix, suffix
from docmt.pipelines.storage import Location
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError

_JSONL, _TEXT = FORMATS["jsonl"], FORMATS["text"]


@dataclass(frozen=True)
class Destination:
    location: Location | None
    """None for standard output."""
    format: Format | None
    """None for a folder, in which each file has its input's name and format."""
    by_language: bool = False
    """Each target language has a folder, or a file, of its own."""

    @classmethod
    def of(
        cls,
        output: str | os.PathLike[str] | None,
        is_tree: bool,
        formats: list[str],
        as_jsonl: bool,
        targets: Sequence[str] = (),
    ) -> Self:
        """A suffix that names a format decides; otherwise the output is like the input."""
        name, own = os.fspath(output or "-"), None if is_tree else FORMATS[formats[0]]
        if name == "-":
            is_shown = own and is_in_one_language(own) and not own.is_archive
            return cls(None, own if is_shown and not (as_jsonl or targets) else _JSONL)
        location = Location.of(name)
        if name.endswith("/") or location.is_folder():
            return cls(location, None, bool(targets))
        named = "jsonl" if suffix(name) == ".json" else format_by_suffix(name)
        if not (named or own):
            if location.exists():
                raise InputError(f"{location} is a file, but several inputs need a folder")
            return cls(location, None, bool(targets))
        format_ = _chosen(location, named, own, formats)
        return cls(location, format_, bool(targets) and is_in_one_language(format_))

    def place(self, path: str, format_: str, target: str | None) -> tuple[Location | None, Format]:
        """For the documents of one input file."""
        location, language = self.location, target if self.by_language else None
        if location and self.format and language:
            stem = location.name[: len(location.name) - len(_ending(location.name))]
            location = location.parent / f"{stem}.{language}{_ending(location.name)}"
        if self.format:
            return location, self.format
        assert location
        if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
            raise InputError(f"the run names the file {path!r}, which lies outside {location}")
        if other := FORMATS[format_].written_as:
            path, format_ = path + FORMATS[other].suffixes[0], other
        return (location / language if language else location) / path, FORMATS[format_]

    def place_of(self, document: Document) -> tuple[Location | None, Format]:
        return self.place(document.origin.path, document.origin.format, document.target_lang)


def is_in_one_language(format_: Format) -> bool:
    return format_.is_structured or format_ is _TEXT


def _ending(name: str) -> str:
    return name[len(name) - len(suffix(name)) - 3 * name.lower().endswith(".gz") :]


def _chosen(
    location: Location, named: str | None, own: Format | None, formats: list[str]
) -> Format:
    if named == "xliff" and own is not FORMATS["xliff"]:
        return REVIEW
    if named and (FORMATS[named] is own or not FORMATS[named].is_structured):
        return FORMATS[named]
    is_foreign = named or (suffix(location.name) in UNSUPPORTED and formats != ["xliff"])
    if own is None or (is_foreign and own is not _TEXT) or (named and FORMATS[named].is_archive):
        raise InputError(
            f"{location}: docmt does not convert files. Write them in their own format, or as "
            ".jsonl, .parquet, .txt, .xlf or .tmx"
        )
    return FORMATS[own.written_as] if own.written_as else own
