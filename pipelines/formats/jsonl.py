"""JSONL, one document a line: the reference form."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from pydantic_core import from_json

from docmt.pipelines.formats.source import InputFile, Row
from docmt.schemas.document import Document
from docmt.schemas.settings.translation import Settings


def read(file: InputFile, settings: Settings) -> Iterator[Row]:
    return rows(file.lines(settings.encoding), str(file))


def rows(lines: Iterable[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if text := line.lstrip("\ufeff").strip():  # files that were joined keep their BOMs
            try:
                content = from_json(text)
            except ValueError as error:
                cause = str(error).replace("at line 1 column", "at column")
                content = ValueError(f"not one whole JSON document on a line ({cause})")
            yield Row(f"{name}, line {number}", content)


def write(documents: Iterable[Document], file: BinaryIO) -> None:
    for document in documents:
        file.write(document.to_json().encode() + b"\n")
