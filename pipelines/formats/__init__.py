"""The file formats. A new one is a module with `read` and `write`, and a line in the table."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import BinaryIO

from docmt.pipelines.formats import jsonl, parquet, text
from docmt.pipelines.formats.source import InputFile, Row
from docmt.schemas.document import Document
from docmt.schemas.settings import Settings


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    read: Callable[[InputFile, Settings], Iterator[Row]]
    write: Callable[[Iterable[Document], BinaryIO], None]


FORMATS = {
    "jsonl": Format((".jsonl", ".ndjson"), jsonl.read, jsonl.write),
    "parquet": Format((".parquet",), parquet.read, parquet.write),
    "text": Format((".txt", ".text"), text.read, text.write),
}

UNSUPPORTED = {
    *(".csv", ".doc", ".docx", ".epub", ".htm", ".html", ".md", ".odt", ".pdf", ".po", ".pptx"),
    *(".rtf", ".srt", ".tmx", ".tsv", ".vtt", ".xlf", ".xliff", ".xlsx", ".xml", ".yaml", ".zip"),
}
"""Files with a structure that translating them as plain text would wreck."""


def suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def format_by_suffix(name: str) -> str | None:
    return next((key for key, known in FORMATS.items() if suffix(name) in known.suffixes), None)
