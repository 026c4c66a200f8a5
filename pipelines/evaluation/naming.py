"""Finds the systems that a user means, and gives each a name."""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import Any

from docmt.pipelines.evaluation.reading import Given
from docmt.pipelines.storage import Location
from docmt.schemas.document import Document
from docmt.schemas.settings.evaluation import EvaluationSettings


def named(systems: Given | Mapping[str, Given], settings: EvaluationSettings) -> dict[str, Given]:
    """A file is named by its stem, and by as much more of its path as tells it from the others."""
    if isinstance(systems, Mapping) and "segments" not in systems:
        return dict(systems)
    one = isinstance(systems, str | os.PathLike | Mapping | Document)
    given: list[Any] = [systems] if one else list(systems)  # type: ignore[arg-type]
    if not all(isinstance(each, str | os.PathLike) for each in given):
        return {"system": given}
    test_set = filter(None, (settings.source, settings.reference, settings.documents))
    others = {Location.of(path).identity for path in test_set}
    paths = [path for each in given for path in _each_text(os.fspath(each), others)]
    choices = [_names(path) for path in paths]
    holders = Counter(name for names in choices for name in set(names))
    found: dict[str, Given] = {}
    for path, names in zip(paths, choices, strict=True):
        name = next((name for name in names if holders[name] == 1), names[0])
        found[f"{name} ({len(found) + 1})" if name in found else name] = path
    return found


def _each_text(path: str, others: Collection[str]) -> list[str]:
    """A folder of text files holds a system in each, besides the `others` of the test set."""
    files = Location.of(path).files() if Location.of(path).is_folder() else []
    files = [file for file in files if file.identity not in others]
    files.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name))
    texts = bool(files) and all(file.name.endswith(".txt") for file in files)
    return [f"{path.rstrip('/')}/{file.name}" for file in files] if texts else [path]


def _names(path: str) -> list[str]:
    if path == "-":
        return ["stdin"]
    place = Location.of(path)
    whole = PurePosixPath(place.path.removesuffix(".gz"))
    short = whole if place.is_folder() else whole.parent / whole.stem
    lengths = range(1, max(2, len(whole.parts)))
    return ["/".join(each.parts[-n:]) for n in lengths for each in (short, whole)]
