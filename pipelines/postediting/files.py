"""`docmt postedit`: any system's output, through the same run as `docmt translate`."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.storage import Location
from docmt.pipelines.translation.files import translate_files
from docmt.pipelines.writing.export import export
from docmt.pipelines.writing.run_folder import RunFolder
from docmt.schemas.errors import InputError
from docmt.schemas.run import Summary
from docmt.schemas.settings.translation import OutsideSettings

Name = str | os.PathLike[str]


def postedit_files(
    inputs: Sequence[Name],
    output: Name | None,
    settings: OutsideSettings,
    pool: Pool,
    as_jsonl: bool = False,
) -> Summary:
    with TemporaryDirectory(prefix="docmt-") as scratch:
        files = [_readable(given, output, Path(scratch)) for given in inputs]
        return translate_files(files, output, settings, as_jsonl, pool)


def _readable(given: Name, output: Name | None, scratch: Path) -> Name:
    """A run folder is read as its export in JSONL."""
    place = Location.of(given)
    if given == "-" or not (place.is_folder() and (place / "run.json").exists()):
        return given
    if output and place.holds(Location.of(output)):
        raise InputError(f"-o {output} lies in the run; choose another place")
    exported = scratch / f"{place.name}.jsonl"
    if not export(RunFolder(place), exported).finished:
        raise InputError(f"{place} is unfinished; the command that began it goes on")
    return exported
