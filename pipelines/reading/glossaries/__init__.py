"""Glossary files: the tables that spreadsheets save, and TBX."""

import logging
from pathlib import Path

from docmt.pipelines.reading.glossaries import table, tbx
from docmt.schemas.errors import InputError, explain
from docmt.schemas.glossary import Entry

log = logging.getLogger(__name__)

_LARGEST = 1 << 27  # bytes
_OTHERS = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".tmx", ".po", ".xlf", ".xliff", ".md")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read(path: Path) -> list[Entry]:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(data) > _LARGEST:
        raise InputError(
            f"{path}: a glossary may have {_LARGEST >> 20} MiB; keep the terms you need"
        )
    if data.startswith(_WORKBOOKS):
        raise InputError(f'{path} is a workbook; save the sheet as "CSV UTF-8"')
    if path.suffix.lower() in _OTHERS:
        raise InputError(f"{path}: a glossary is CSV, TSV or TBX, not {path.suffix}")
    reader = tbx if path.suffix.lower() in (".tbx", ".xml") else table
    entries, place = [], ""
    try:
        for place, terms in reader.read(data):
            entries.append(Entry(terms))
            place = ""
    except ValueError as error:
        raise InputError(f"{path}{place and f', {place}'}: {explain(error)}") from None
    if not (entries := [entry for entry in entries if entry.root]):
        raise InputError(f"{path} holds no terms")
    if alone := sum(len(entry.root) == 1 for entry in entries):
        log.info(
            "Terms of %s without a translation, which are to stay as they are: %d.", path, alone
        )
    return entries
