"""Documents as Arrow batches. This schema is also that of a run's Parquet parts."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pydantic_core import from_json, to_json

from docmt.schemas.document import Document, Origin


def _strings(*names: str) -> list[tuple[str, pa.DataType]]:
    return [(name, pa.string()) for name in names]


_SPAN = pa.struct([("start", pa.int64()), ("end", pa.int64())])

_SEGMENT = pa.struct(
    [
        *_strings("source", "reference"),
        ("paragraph", pa.int64()),
        *_strings("section", "note"),
        ("span", _SPAN),
        ("protected", pa.list_(_SPAN)),
        ("markup", pa.list_(pa.struct(_strings("tag", "original")))),
        *_strings("translation", "status"),
        ("flags", pa.list_(pa.string())),
        ("covers", pa.int64()),
        ("context", pa.list_(pa.int64())),
        ("edits", pa.list_(pa.struct(_strings("rule", "before", "after", "why")))),
        *_strings("extra"),
    ]
)

SCHEMA = pa.schema(
    [
        *_strings("key", "digest"),
        ("position", pa.int64()),
        *_strings("path", "format"),
        ("skeleton", pa.binary()),
        *_strings("id", "source_lang", "target_lang", "title", "domain", "text", "translation"),
        ("segments", pa.list_(_SEGMENT)),
        *_strings("extra"),
    ],
    metadata={"docmt": "documents"},
)


def to_table(documents: Iterable[Document]) -> pa.Table:
    return pa.Table.from_pylist([_to_row(document) for document in documents], SCHEMA)


def to_tables(documents: Iterable[Document], characters: int) -> Iterator[pa.Table]:
    """Tables of about so many characters of source."""
    batch: list[Document] = []
    filled = 0
    for document in documents:
        batch.append(document)
        filled += sum(len(segment.source) + 20 for segment in document.segments) + 50
        if filled >= characters:
            yield to_table(batch)
            batch, filled = [], 0
    if batch:
        yield to_table(batch)


def from_table(table: pa.Table | pa.RecordBatch) -> list[Document]:
    documents = []
    for row in table.to_pylist():
        origin = Origin(**{name: row.pop(name) for name in Origin.model_fields})
        documents.append(Document.model_validate(unfold(row)).located(origin))
    return documents


def unfold(row: dict[str, Any]) -> dict[str, Any]:
    """A stored row in the JSONL form: each `extra` column spread out again."""
    for record in (row, *row["segments"]):
        if extra := record.pop("extra"):
            record.update(from_json(extra))
    return row


def _to_row(document: Document) -> dict[str, Any]:
    row = document.model_dump()
    unknown = list(document.model_extra or ())
    if not isinstance(document.id, str | None):
        unknown.append("id")  # the column holds it as text; `extra` remembers that it was a number
    _fold(row, unknown)
    row["id"] = None if document.id is None else str(document.id)
    for segment, record in zip(document.segments, row["segments"], strict=True):
        _fold(record, segment.model_extra or ())
    return row | vars(document.origin)


def _fold(record: dict[str, Any], unknown: Iterable[str]) -> None:
    if extra := {name: record.pop(name) for name in unknown}:
        record["extra"] = to_json(extra).decode()
