"""Opens what `--previous` names: a run folder, or files that hold translations."""

from collections.abc import Iterator

from docmt.pipelines.formats import FORMATS, format_by_suffix
from docmt.pipelines.formats.source import InputFile
from docmt.pipelines.reading.intake import admit_translated
from docmt.pipelines.reading.previous import Previous
from docmt.pipelines.storage import Location
from docmt.pipelines.writing.run_folder import RunFolder, read_rows
from docmt.schemas import arrow
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError, explain
from docmt.schemas.settings.translation import Settings

_WITH_TRANSLATIONS = ("jsonl", "parquet", "xliff", "po")


def open_previous(settings: Settings) -> Previous | None:
    if not settings.previous:
        return None
    place = Location.of(settings.previous)
    if not place.exists():
        raise InputError(f"--previous {place}: no such file or folder")
    previous = Previous(_of_run(place) if (place / "run.json").exists() else _of_files(place))
    if previous.is_empty:
        raise InputError(
            f"--previous {place} holds no translation beside its source; name a run folder, or "
            "JSONL, Parquet or XLIFF that docmt has written"
        )
    return previous


def _of_run(place: Location) -> Iterator[Document]:
    run, seen = RunFolder(place), set()
    run.read_manifest()
    for part in run.parts():  # newest first
        for document in arrow.from_table(read_rows(part)):
            if (key := hash(document.origin.key)) not in seen:
                seen.add(key)
                yield document


def _of_files(place: Location) -> Iterator[Document]:
    """A row that cannot be read is an error, since a reviewer's work would be lost with it."""
    settings = Settings()
    for file in place.files(recursive=True) if place.is_folder() else [place]:
        format_ = format_by_suffix(file.name) or ("" if place.is_folder() else "jsonl")
        if format_ not in _WITH_TRANSLATIONS:
            continue
        for row in FORMATS[format_].read(InputFile(file, file.name), settings):
            try:
                if isinstance(row.content, ValueError):
                    raise row.content
                yield admit_translated(row.content, settings, row.where)
            except ValueError as error:
                raise InputError(f"--previous {row.where}: {explain(error)}") from None
