"""Keeps statistics under a hash of the metric and the texts, so that nothing is measured twice."""

import hashlib
import logging
import secrets
from collections.abc import Collection, Iterator, Mapping
from importlib.metadata import version

import pyarrow as pa

from docmt.actors.metrics.interface import Metric
from docmt.actors.metrics.sample import Sample
from docmt.pipelines.storage import Location
from docmt.pipelines.writing.run_folder import read_rows, write_rows
from docmt.schemas.errors import DocmtError

log = logging.getLogger(__name__)

ENTRY = pa.struct([("key", pa.binary()), ("rows", pa.binary())])
"""A document's rows for one metric, as float64."""

_VERSION = version("docmt")


def key(metric: Metric, sample: Sample) -> bytes:
    facts = f"{_VERSION} {metric.name} {metric.signature}".encode()
    return hashlib.blake2b(facts + sample.digest, digest_size=16).digest()


def recall(folder: Location, keys: Collection[bytes]) -> Iterator[tuple[bytes, bytes]]:
    for file in folder.files():
        try:
            entries = read_rows(file).to_pydict()
        except DocmtError:
            log.warning("%s is damaged, so its documents are measured again.", file)
            continue
        yield from (e for e in zip(entries["key"], entries["rows"], strict=True) if e[0] in keys)


def keep(folder: Location, entries: Mapping[bytes, bytes]) -> None:
    if entries:
        table = pa.table([list(entries), list(entries.values())], pa.schema(ENTRY))
        write_rows(folder / f"{secrets.token_hex(8)}.rows", table)
