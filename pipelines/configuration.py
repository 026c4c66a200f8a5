"""Builds settings from a YAML file and options, reading the files that they name."""

import json
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel

from docmt.actors.relevance import scorer_name, uses
from docmt.actors.translator.models.lookup import learned_form
from docmt.pipelines.reading import glossaries
from docmt.schemas.errors import InputError, explain
from docmt.schemas.settings.evaluation import EvaluationSettings, TermSettings
from docmt.schemas.settings.server import ServerSettings
from docmt.schemas.settings.training import PreparationSettings, TrainingSettings
from docmt.schemas.settings.translation import OutsideSettings, Settings

_FILES = (
    "examples",
    "template",
    "source",
    "documents",
    "reference",
    "idf",
    "glossary",
    "notes",
    "previous",
    "exclude",
    "monolingual",
    "back_config",
    "jobs",
)
_STAGES = ("prepare", "train")

Model = TypeVar("Model", bound=BaseModel)
Translating = TypeVar("Translating", bound=Settings)


def load_settings(config: str | Path | None = None, **options: Any) -> Settings:
    """Options win over the file. `examples`, `template` and `glossary` may be given as paths."""
    return _with_files(Settings, _merged(config, options))


def load_outside_settings(config: str | Path | None = None, **options: Any) -> OutsideSettings:
    return _with_files(OutsideSettings, _merged(config, options))


def load_server_settings(config: str | Path | None = None, **options: Any) -> ServerSettings:
    return _with_files(ServerSettings, _merged(config, options))


def load_preparation_settings(
    config: str | Path | None = None, **options: Any
) -> PreparationSettings:
    settings = _with_files(PreparationSettings, _merged(config, options, "prepare"))
    implied = settings.notes and not settings.background
    return settings.model_copy(update={"background": "full"}) if implied else settings


def load_training_settings(config: str | Path | None = None, **options: Any) -> TrainingSettings:
    values = _merged(config, options, "train")
    if options.get("epochs") and not options.get("steps"):
        values.pop("steps", None)  # else the file's would win over the option
    if isinstance(arguments := values.get("trainer_args"), str):
        values["trainer_args"] = _mapping(arguments, "--trainer-args")
    return validated(TrainingSettings, values)


def _with_files(kind: type[Translating], values: dict[str, Any]) -> Translating:
    files = [p for n in ("glossary", "examples", "template") if isinstance(p := values.get(n), str)]
    if isinstance(path := values.get("glossary"), str):
        values["glossary"] = glossaries.read(Path(path))
    if isinstance(path := values.get("examples"), str):
        values["examples"] = _read_examples(Path(path))
    if isinstance(path := values.get("template"), str):
        text = _read(Path(path))
        whole = {"system": "", "user": text.rstrip("\n")}
        values["template"] = _mapping(text, path) if path.endswith((".yaml", ".yml")) else whole
    if isinstance(arguments := values.get("engine_args"), str):
        values["engine_args"] = _mapping(arguments, "--engine-args")
    settings = validated(kind, values)
    own_model = not settings.endpoint and settings.engine in (None, "ctranslate2")
    if settings.model and own_model and (form := learned_form(settings.model, settings.revision)):
        only = form.directions[0].pair if len(form.directions) == 1 else None
        settings = validated(kind, _over(form.settings, values)).for_one_pair(only)
    scorer_name(settings)
    return settings.read_from(files)


def _over(learned: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The given settings, and for the others those that a model was trained with."""
    values = learned | given
    if given.get("strategy", "auto") == "auto":
        values["strategy"] = "auto" if given.get("scorer") else learned.get("strategy", "auto")
    if values.get("background") != learned.get("background"):
        values["condenser"] = given.get("condenser")
    return values


def load_evaluation_settings(
    config: str | Path | None = None, **options: Any
) -> EvaluationSettings:
    return validated(EvaluationSettings, _merged(config, options))


def load_term_settings(config: str | Path | None = None, **options: Any) -> TermSettings:
    return validated(TermSettings, _merged(config, options))


def _merged(config: str | Path | None, options: dict[str, Any], stage: str = "") -> dict[str, Any]:
    """A recipe has what its stages share, and then a mapping for each."""
    written = read_yaml(Path(config)) if config else {}
    if stage:
        if not isinstance(own := written.get(stage) or {}, dict):
            raise InputError(f"{config}: `{stage}` must be a mapping of settings")
        written = {name: it for name, it in written.items() if name not in _STAGES}
        written |= {str(name): it for name, it in own.items()}
    given = {name: _as_text(value) for name, value in options.items() if value is not None}
    return respelled(written, Path(config or "").parent) | given


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple) and any(isinstance(each, Path) for each in value):
        return list(map(_as_text, value))
    return str(value) if isinstance(value, Path) else value


def validated(kind: type[Model], values: dict[str, Any]) -> Model:
    try:
        return kind(**values)
    except ValueError as error:
        raise InputError(f"bad setting: {explain(error)}") from None


def load_scoring_settings(model: str | Path | None = None, **options: Any) -> Settings:
    """For commands that do not translate. The option `model` names the scorer's own."""
    settings = load_settings(**options)
    if model is None:
        return settings
    if role := next((role for role in ("lm", "encoder") if role in uses(settings)), None):
        return load_settings(**options | {role: model})
    raise InputError(f"{scorer_name(settings)} has no model; leave out --model, or choose --scorer")


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from None


class _Loader(yaml.SafeLoader):
    """PyYAML would keep the last of two entries with one name, and lose the other unseen."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping, names = super().compose_mapping_node(anchor), set()
        for name in (key for key, _ in mapping.value if isinstance(key, yaml.ScalarNode)):
            if name.value in names:
                raise yaml.MarkedYAMLError(
                    None, None, f"{name.value} is given twice", name.start_mark
                )
            names.add(name.value)
        return mapping


def _mapping(text: str, origin: str) -> dict[str, Any]:
    try:
        values = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:  # its own message would quote the line, key and all
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{origin}, line {line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{origin}: not valid YAML") from None
    if not isinstance(values, dict | None):
        raise InputError(f"{origin}: expected a mapping, such as {{name: value}}")
    return {str(name): value for name, value in (values or {}).items()}


def read_yaml(path: Path) -> dict[str, Any]:
    return _mapping(_read(path), str(path))


def respelled(written: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Names may be spelled as on the command line. Paths are relative to the folder."""
    spellings = {"from": "source_lang", "to": "target_lang"}
    values = {spellings.get(name, name.replace("-", "_")): it for name, it in written.items()}
    for name, value in values.items():
        if name in spellings.values() and value is False:
            values[name] = "no"  # Norwegian, which YAML takes for a boolean
        elif name in _FILES:
            values[name] = _beside(folder, value)
    return values


def _beside(folder: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_beside(folder, each) for each in value]
    is_path = isinstance(value, str) and "://" not in value
    return str(folder / Path(value).expanduser()) if is_path else value


def _read_examples(path: Path) -> list[dict[str, Any]]:
    text = _read(path)
    try:
        pairs = _jsonl_pairs(text) if text.lstrip().startswith("{") else _tsv_pairs(text)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path}: {error}. Examples are lines of a source, a tab and a translation, or JSONL "
            "with `source` and `translation`"
        ) from None
    if not pairs:
        raise InputError(f"{path} holds no examples")
    return pairs


def _jsonl_pairs(text: str) -> list[dict[str, Any]]:
    """A line is a pair, or a document whose segments are."""
    return [
        {
            "source": pair["source"],
            "translation": pair.get("reference") or pair.get("target") or pair["translation"],
            "source_lang": row.get("source_lang"),
            "target_lang": row.get("target_lang"),
        }
        for row in (json.loads(line) for line in text.split("\n") if line.strip())
        for pair in row.get("segments", [row])
    ]


def _tsv_pairs(text: str) -> list[dict[str, Any]]:
    """People type quotes bare. Spreadsheets quote every cell, or those whose quotes they double."""
    rows = [[cell.strip() for cell in line.strip().split("\t")] for line in text.split("\n")]
    quoted = {
        cell: len(cell) > 1 and cell[0] == cell[-1] == '"' for row in rows for cell in row if cell
    }
    all_quoted, pairs = all(quoted.values()), []
    for number, row in enumerate(rows, 1):
        if len(row) == 2 and all(row):
            source, translation = (
                cell[1:-1].replace('""', '"')
                if quoted[cell] and (all_quoted or '""' in cell)
                else cell
                for cell in row
            )
            pairs.append({"source": source, "translation": translation})
        elif any(row):
            raise ValueError(f"line {number} does not have two columns")
    return pairs[1:] if pairs and pairs[0]["source"].casefold() == "source" else pairs
