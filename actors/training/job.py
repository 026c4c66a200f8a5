"""A job of training: the facts that the driver settles once and hands to every worker."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.json

from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.errors import InputError
from docmt.schemas.settings.training import TrainingSettings
from docmt.schemas.training import Split

_WHOLE = "whole"
_COLUMNS = pa.schema(
    [
        *(
            (name, pa.string())
            for name in ("input", "forced", "target", "source_lang", "target_lang")
        ),
        ("tokens", pa.int64()),
    ]
)


@dataclass(frozen=True)
class Job:
    card: ModelCard
    """The base model, with the form that it is to learn."""
    new_characters: str
    data: Path
    folder: Path
    settings: TrainingSettings
    on_gpu: bool = False

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints"

    @property
    def log(self) -> Path:
        return self.folder / "training-log.jsonl"

    def mark_whole(self, step: int) -> None:
        (self.checkpoints / f"checkpoint-{step}" / _WHOLE).touch()

    def last_checkpoint(self) -> str | None:
        whole = (mark.parent for mark in self.checkpoints.glob(f"checkpoint-*/{_WHOLE}"))
        return max(map(str, whole), key=lambda name: int(name.rpartition("-")[2]), default=None)


def examples_file(split: Split) -> str:
    return f"examples/{split}.jsonl"


def read_examples(data: Path, split: Split) -> pa.Table:
    file = data / examples_file(split)
    options = pyarrow.json.ParseOptions(
        explicit_schema=_COLUMNS, unexpected_field_behavior="ignore"
    )
    try:
        table = pyarrow.json.read_json(file, parse_options=options) if file.stat().st_size else None
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{file} cannot be read: {error}") from error
    table = table or _COLUMNS.empty_table()
    if lacking := [name for name in table.column_names if table[name].null_count]:
        raise InputError(f"{file} has an example without `{lacking[0]}`")
    return table
