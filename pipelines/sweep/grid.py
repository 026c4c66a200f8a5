"""Reads a grid from YAML, and spells it out as cells."""

import hashlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from docmt.actors.metrics import metric_class
from docmt.actors.translator.strategies import unused_settings
from docmt.pipelines.configuration import load_settings, read_yaml, respelled, validated
from docmt.schemas.errors import InputError
from docmt.schemas.settings.evaluation import MetricSettings
from docmt.schemas.settings.translation import Settings

_MOST_CELLS = 10_000
# A reply that covers several segments would have them joined in every cell, and so move all scores.
_DEFAULTS: dict[str, Any] = {"retranslate": True, "aligned": True}
_MAPPINGS = ("engine_args", "template")  # for these, a mapping is a value and no set of settings


def _at_least_one(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _file_name(name: Any) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,59}", str(name)):
        raise ValueError("it names a folder, so use up to 60 letters, digits, dots and hyphens")
    return str(name)


_Name = Annotated[str, BeforeValidator(_file_name)]
_Axes = dict[str, Annotated[list[Any], BeforeValidator(_at_least_one), Field(min_length=1)]]


class _File(MetricSettings):
    test_sets: dict[_Name, str | dict[str, Any]] = Field(min_length=1)
    settings: dict[str, Any] = Field(default_factory=dict)
    grid: Annotated[list[_Axes], BeforeValidator(_at_least_one)] = Field(min_length=1)


@dataclass(frozen=True)
class Cell:
    test_set: str
    name: str
    """Made of its values in the grid. By this it is known in the next sweep."""
    source: str
    settings: Settings
    varies_endpoint: bool


def load_grid(path: Path, data: Path) -> tuple[list[Cell], MetricSettings]:
    """Test sets are relative to `data`, and all other files to the grid."""
    written = read_yaml(path)
    try:
        file = validated(_File, respelled(written, path.parent))
        for name in file.metrics:
            metric_class(name)
        cells: dict[tuple[str, str], Cell] = {}
        size = sum(math.prod(map(len, axes.values())) for axes in file.grid)
        if size * len(file.test_sets) > _MOST_CELLS:
            raise InputError(f"the grid has over {_MOST_CELLS:,} cells; divide it")
        for cell in _cells(file, path.parent, data):
            if cells.setdefault((cell.test_set, cell.name), cell) != cell:
                raise InputError(
                    f"two cells are named {cell.name!r}; make a value a mapping with a `name`"
                )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return list(cells.values()), file


def _cells(file: _File, folder: Path, data: Path) -> Iterator[Cell]:
    shared = _DEFAULTS | respelled(file.settings, folder)
    for test_set, entry in file.test_sets.items():
        reading = respelled(entry if isinstance(entry, dict) else {"source": entry}, data)
        if not isinstance(source := reading.pop("source", None), str):
            raise InputError(f"the test set {test_set} needs a `source`")
        for axes in file.grid:
            choices = [list(_choices(axis, values, folder)) for axis, values in axes.items()]
            for chosen in product(*choices):
                own = {name: value for _, values in chosen for name, value in values.items()}
                values = shared | reading | own
                if misplaced := values.keys() & {*MetricSettings.model_fields, "config"}:
                    raise InputError(f"`{min(misplaced)}` is no setting of a cell")
                # K means nothing to `segment`, so its cells for all K are one.
                unused = unused_settings(load_settings(**values))
                settings = load_settings(**{n: v for n, v in values.items() if n not in unused})
                parts = [part for part, values in chosen if not values.keys() <= unused]
                name = " ".join(filter(None, parts)) or "default"
                yield Cell(test_set, name, source, settings, "endpoint" in own)


def _choices(axis: str, values: list[Any], folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """For each value of an axis, its part of a cell's name and the settings that it makes."""
    [setting] = respelled({axis: None}, folder)
    for value in values:
        several = isinstance(value, dict) and setting not in _MAPPINGS
        written = {str(name): it for name, it in value.items()} if several else {axis: value}
        name = written.pop("name", None)
        made = respelled(written, folder)
        if name is None:
            shown = {setting: made[setting]} if setting in made else made
            name = " ".join(_part(*each) for each in shown.items() if each[1] is not None)
        yield str(name), made


def _part(setting: str, value: Any) -> str:
    """A value that is long, or may hold a key, is known by a hash."""
    if isinstance(value, dict) and all(isinstance(it, int | float) for it in value.values()):
        return " ".join(f"{name}={it}" for name, it in value.items())
    if setting == "fix" and isinstance(value, list):
        value = ",".join(map(str, value)) or "none"
    text = str(value) if setting == "instructions" else Path(str(value).partition("?")[0]).name
    if setting in ("model", "strategy", "scorer"):
        return text
    if setting == "endpoint" or isinstance(value, list | dict) or len(text) > 30:
        return f"{setting}#{hashlib.sha1(str(value).encode()).hexdigest()[:6]}"
    return f"{setting}={text}"
