"""What a format's reader is given, and what it gives back."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from docmt.pipelines.storage import Location
from docmt.schemas.errors import InputError

LARGEST_DOCUMENT = 1 << 27
"""In characters. A document is held in memory whole, on one replica."""
LARGEST_FILE = 1 << 28
"""In bytes, for the formats that are read whole."""


class DamagedFile(InputError):
    """It cannot be opened, or unpacked."""


@dataclass(frozen=True, slots=True)
class Row:
    """A document in its JSONL form, or the error that stands in its place."""

    where: str
    content: Any
    skeleton: bytes | None = None


class Paragraphs(dict[str, Any]):
    """A row whose segments are a file's paragraphs, which may be cut further."""

    declared: str | None = None
    """The language that the file claims."""


@dataclass(frozen=True)
class InputFile:
    location: Location | None
    """None for standard input."""
    path: str
    """Its name in the run: relative to the folder that was given, or its bare name."""

    def __str__(self) -> str:
        return str(self.location or "standard input")

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        try:
            if self.location is None:
                yield sys.stdin.buffer
                return
            with self.location.open() as file:
                packed = self.location.name.endswith(".gz")
                yield cast(BinaryIO, gzip.open(file)) if packed else file  # noqa: SIM115
        except (OSError, EOFError, zlib.error) as error:
            raise DamagedFile(f"{self}: {getattr(error, 'strerror', None) or error}") from error

    def read_whole(self) -> bytes:
        with self.open() as file:
            chunks, size = [], 0
            while chunk := file.read(1 << 20):
                chunks.append(chunk)
                if (size := size + len(chunk)) > LARGEST_FILE:
                    raise InputError(f"{self} is over {LARGEST_FILE >> 20} MiB; divide it")
        return b"".join(chunks)

    def lines(self, encoding: str) -> Iterator[str]:
        """Each line with its line end. Only a line feed ends one."""
        parts: list[str] = []
        size = 0
        for chunk in self._decoded(encoding):
            *whole, rest = chunk.split("\n")
            for line in whole:
                yield "".join(parts) + line + "\n"
                parts, size = [], 0
            parts.append(rest)
            size = self.check_size(size + len(rest))
        if size:
            yield "".join(parts)

    def check_size(self, characters: int) -> int:
        if characters > LARGEST_DOCUMENT:
            raise InputError(
                f"{self}: a document has over {LARGEST_DOCUMENT:,} characters; divide it into "
                "several files or lines, or name each line's document with --documents"
            )
        return characters

    def check_line_ends(self, text: str) -> None:
        if "\n" not in text and text.endswith("\r") and text.count("\r") > 1:
            raise InputError(
                f"{self}: its lines end in CR alone; save it with LF or CRLF line ends"
            )

    def _decoded(self, encoding: str) -> Iterator[str]:
        advice = "name its encoding with --encoding, such as cp1252 or utf-16"
        try:
            b"\0\0\0\0".decode(encoding)
        except (LookupError, ValueError):
            raise InputError(f"--encoding {encoding} is no text encoding") from None
        decoder, offset, begun = codecs.getincrementaldecoder(encoding)(), 0, False
        with self.open() as file:
            while True:
                chunk = file.read(1 << 20)
                offset += len(chunk)
                try:
                    text = decoder.decode(chunk, final=not chunk)
                except UnicodeError as error:
                    offset -= len(getattr(error, "object", chunk)) - getattr(error, "start", 0)
                    raise InputError(
                        f"{self}: offset {offset} is not {encoding}; {advice}"
                    ) from None
                if not begun and "\0" in text[:4]:  # UTF-16 without a BOM passes for UTF-8
                    raise InputError(f"{self}: offset {chunk.find(0)} is a NUL byte; {advice}")
                yield text if begun else text.removeprefix("\ufeff")
                begun = True
                if not chunk:
                    return
