"""A folder of prepared data."""

from collections.abc import Iterator
from contextlib import contextmanager

from docmt.pipelines.storage import Location
from docmt.schemas.errors import InputError, explain
from docmt.schemas.training import Prepared

MANIFEST = "prepared.json"
_MARK = ".docmt-data"


@contextmanager
def holding(folder: Location) -> Iterator[None]:
    """What an earlier command prepared there is replaced, and nothing else is."""
    mark = folder / _MARK
    taken = folder.exists() and (not folder.is_folder() or folder.files(recursive=True))
    if taken and not mark.exists():
        raise InputError(f"{folder} exists and is no folder of prepared data; choose another -o")
    with mark.create() as file:
        file.write(b"docmt prepare may replace what is in this folder.\n")
    with folder.locked():
        yield


def write_prepared(folder: Location, prepared: Prepared) -> None:
    with (folder / MANIFEST).create() as file:
        file.write(prepared.model_dump_json(indent=2).encode() + b"\n")


def read_prepared(folder: Location) -> Prepared:
    if not (manifest := folder / MANIFEST).exists():
        raise InputError(f"{folder} has no {MANIFEST}; make the data with docmt prepare")
    try:
        with manifest.open() as file:
            return Prepared.model_validate_json(file.read())
    except ValueError as error:
        raise InputError(f"{manifest} cannot be read: {explain(error)}") from None
