"""Parquet, one document a row, with the columns of JSONL."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import to_jsonable_python

from docmt.pipelines.formats.source import InputFile, Row
from docmt.schemas import arrow
from docmt.schemas.document import Document, Origin
from docmt.schemas.errors import InputError
from docmt.schemas.settings.translation import Settings


def read(file: InputFile, settings: Settings) -> Iterator[Row]:
    with file.open() as stream:
        try:
            parquet = pq.ParquetFile(stream if file.location else pa.BufferReader(stream.read()))
            own = set(arrow.SCHEMA.names) <= set(parquet.schema_arrow.names)
            records = (
                record for batch in parquet.iter_batches(256) for record in batch.to_pylist()
            )
            for number, record in enumerate(records, 1):
                yield Row(f"{file}, row {number}", _own(record) if own else _foreign(record))
        except pa.ArrowException as error:
            raise InputError(f"{file} cannot be read as Parquet: {error}") from error


def _own(record: dict[str, Any]) -> dict[str, Any]:
    return arrow.unfold({name: v for name, v in record.items() if name not in Origin.model_fields})


def _foreign(record: dict[str, Any]) -> Any:
    """Dates, decimals and bytes pass through as JSON strings."""
    return to_jsonable_python(record, bytes_mode="base64", serialize_unknown=True)


def write(documents: Iterable[Document], file: BinaryIO) -> None:
    with pq.ParquetWriter(file, arrow.SCHEMA, compression="zstd") as writer:
        for table in arrow.to_tables(documents, characters=4_000_000):
            writer.write_table(table)
