"""The file formats. A new one is a module and a line in the table. Each is imported when needed.

A module has `read` and `write`, for documents; or `parse`, for a file with a structure that is to
be kept (see `structured`), and `decode` if such a file may declare its encoding.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from docmt.pipelines.formats.source import InputFile, Row
from docmt.schemas.document import Document
from docmt.schemas.settings.translation import Settings


@dataclass(frozen=True)
class Format:
    module: str
    suffixes: tuple[str, ...] = ()
    is_structured: bool = False
    is_text: bool = False
    """Of a structured one: it is read in `--encoding`."""
    is_archive: bool = False
    names_target: bool = False
    """A file may say what its target language is."""
    is_bilingual: bool = False
    """How it is read depends on the target language."""
    written_as: str | None = None
    """For one that is only read."""

    def _load(self) -> Any:
        return import_module(f"{__name__}.{self.module}")

    def read(self, file: InputFile, settings: Settings) -> Iterator[Row]:
        module = self._load()
        if not self.is_structured:
            rows: Iterator[Row] = module.read(file, settings)
            return rows
        from docmt.pipelines.formats import structured

        decode = getattr(module, "decode", structured.as_utf8) if self.is_text else None
        return structured.read(module.parse, file, settings, decode)

    def write(self, documents: Iterable[Document], file: BinaryIO) -> None:
        if self.is_structured:
            from docmt.pipelines.formats import structured

            structured.write(self._load().parse, documents, file)
        else:
            self._load().write(documents, file)


FORMATS = {
    "jsonl": Format("jsonl", (".jsonl", ".ndjson"), names_target=True),
    "parquet": Format("parquet", (".parquet",), names_target=True),
    "text": Format("text", (".txt", ".text")),
    "markdown": Format("markdown", (".md", ".markdown", ".mdx"), is_structured=True, is_text=True),
    "html": Format("html", (".html", ".htm", ".xhtml"), is_structured=True, is_text=True),
    "docx": Format("docx", (".docx", ".docm", ".dotx"), is_structured=True, is_archive=True),
    "epub": Format("epub", (".epub",), is_structured=True, is_archive=True),
    "srt": Format("subtitles", (".srt",), is_structured=True, is_text=True),
    "vtt": Format("subtitles", (".vtt",), is_structured=True, is_text=True),
    "xliff": Format(
        "xliff", (".xlf", ".xliff", ".sdlxliff", ".mqxliff"), is_structured=True, names_target=True
    ),
    "po": Format(
        "po",
        (".po", ".pot"),
        is_structured=True,
        is_text=True,
        names_target=True,
        is_bilingual=True,
    ),
    "tmx": Format("tmx", (".tmx",), names_target=True, is_bilingual=True),
    "wmt": Format("wmt", names_target=True, is_bilingual=True, written_as="jsonl"),
}
REVIEW = Format("review")
"""XLIFF, for documents that did not come as one such file."""

UNSUPPORTED = {
    *(".csv", ".doc", ".ods", ".odt", ".pdf", ".ppt", ".pptx", ".rtf", ".tsv", ".xls", ".xlsx"),
    *(".xml", ".yaml", ".zip", ".mobi", ".png", ".jpg", ".jpeg", ".gif", ".mo"),
}
"""Files that translating them as plain text would wreck."""


def suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def format_by_suffix(name: str) -> str | None:
    return next((key for key, known in FORMATS.items() if suffix(name) in known.suffixes), None)
