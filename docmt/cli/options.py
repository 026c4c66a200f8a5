"""The settings as command-line options. Click only collects them; the settings validate them."""

from functools import cached_property
from inspect import get_annotations
from pkgutil import resolve_name
from typing import Any, Literal, get_args, get_origin

import click

_SPELLINGS = {"source_lang": "--from", "target_lang": "--to", "k": "-k"}
_METAVARS = {
    **dict.fromkeys(["source_lang", "target_lang"], "LANG"),
    **dict.fromkeys(["examples", "template", "source", "documents", "reference", "idf"], "FILE"),
    **dict.fromkeys(
        ["glossary", "notes", "previous", "exclude", "monolingual", "back_config"], "FILE"
    ),
    **dict.fromkeys(["metrics", "by", "fix", "languages"], "LIST"),
    "endpoint": "URL",
    "jobs": "DIR",
    **dict.fromkeys(["engine_args", "trainer_args"], "YAML"),
}
_FIRST = ("config", "source_lang", "target_lang", "model", "endpoint", "strategy", "glossary")
_HEADINGS = {
    "InputSettings": "Reading the input",
    "TranslationSettings": "Prompts and decoding",
    "RelevanceSettings": "Retrieved context",
    "BackgroundSettings": "Notes and section titles",
    "PosteditSettings": "Post-editing",
    "MetricSettings": "Metrics",
    "ComparisonSettings": "Significance",
    "ResourceSettings": "Speed and resources",
}


class SettingsCommand(click.Command):
    """A command that takes `--config` and every setting. They are built only if it is used."""

    model = "translation:Settings"

    def takes(self, setting: str) -> bool:
        return True

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        *own, help_option = super().get_params(ctx)
        return [*own, *self._settings, help_option]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The usual ones first, and the others under their groups' headings."""
        headings = {
            name: heading
            for group in self._model.__mro__
            if (heading := _HEADINGS.get(group.__name__))
            for name in get_annotations(group)
            if name not in _FIRST
        }
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        for heading in ("Options", *_HEADINGS.values()):
            own = (p for p in options if headings.get(str(p.name), "Options") == heading)
            if records := [record for p in own if (record := p.get_help_record(ctx))]:
                with formatter.section(heading):
                    formatter.write_dl(records)

    @property
    def _model(self) -> Any:
        return resolve_name(f"docmt.schemas.settings.{self.model}")

    @cached_property
    def _settings(self) -> list[click.Parameter]:
        config = click.Option(["--config"], metavar="FILE", help="Settings in YAML; options win.")
        own = {"targets", *(parameter.name for parameter in self.params)}
        fields = sorted(
            self._model.model_fields.items(), key=lambda field: (*_FIRST, field[0]).index(field[0])
        )
        return [
            config,
            *(_option(n, field) for n, field in fields if self.takes(n) and n not in own),
        ]


class ScoringCommand(SettingsCommand):
    """A command that takes only the settings for reading and scoring."""

    def takes(self, setting: str) -> bool:
        from docmt.schemas.settings.translation import InputSettings, RelevanceSettings

        others = ("source_lang", "target_lang", "unit", "reflow", "scorer_device")
        taken = {*RelevanceSettings.model_fields, *InputSettings.model_fields, *others}
        return setting in taken - {"previous"}


class PromptCommand(SettingsCommand):
    """A command that takes only the settings for a model and its prompts."""

    def takes(self, setting: str) -> bool:
        prompts = ("template", "instructions", "examples", "context_in")
        return setting in ("source_lang", "target_lang", "model", "revision", "encoding", *prompts)


class PosteditCommand(SettingsCommand):
    """A command that takes no setting that only shapes a first translation."""

    model = "translation:OutsideSettings"

    def takes(self, setting: str) -> bool:
        from docmt.schemas.settings.translation import BackgroundSettings, RelevanceSettings

        planning = ("strategy", "window", "context_side", "unit", "reflow", "aligned", "checks")
        others = (
            "retranslate",
            "scorer_device",
            "beam",
            "notes",
            "previous",
            *BackgroundSettings.model_fields,
        )
        return setting not in (*RelevanceSettings.model_fields, *planning, *others)


class PreparationCommand(SettingsCommand):
    """A command that takes its own settings, and those that shape a model's inputs."""

    model = "training:PreparationSettings"

    def takes(self, setting: str) -> bool:
        from docmt.schemas.settings import translation as settings

        whole = (settings.InputSettings, settings.RelevanceSettings, settings.BackgroundSettings)
        model = ("source_lang", "target_lang", "model", "revision", "template", "context_length")
        form = ("strategy", "window", "context_in", "seed", "scorer_device")
        shared = {*model, *form, *(name for group in whole for name in group.model_fields)}
        return (
            setting in shared - {"idf", "previous"} or setting not in settings.Settings.model_fields
        )


class ServerCommand(SettingsCommand):
    """A command that takes no setting about files or scores."""

    model = "server:ServerSettings"

    def takes(self, setting: str) -> bool:
        from docmt.schemas.settings.evaluation import MetricSettings
        from docmt.schemas.settings.translation import InputSettings

        others = (*InputSettings.model_fields, *MetricSettings.model_fields)
        return setting not in others or setting == "aligner"


class TrainingCommand(SettingsCommand):
    model = "training:TrainingSettings"


class TermsCommand(SettingsCommand):
    model = "evaluation:TermSettings"

    def takes(self, setting: str) -> bool:
        reading = ("source", "source_lang", "target_lang", "encoding")
        return setting in (*reading, "aligner", "least", "most")


class EvaluationCommand(SettingsCommand):
    model = "evaluation:EvaluationSettings"


def _once(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Click would keep the last, and so drop a reference or a glossary without a word."""
    if len(values) > 1:
        raise click.BadParameter(f"give it once: only one {option.name} can be used")
    return values[0] if values else None


def _all(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Any:
    return values or None


_REPEATS = {
    **dict.fromkeys(["reference", "glossary", "notes", "previous"], _once),
    **dict.fromkeys(["metrics", "by", "fix", "exclude", "monolingual", "languages"], _all),
}


def _option(name: str, field: Any) -> click.Option:
    flag = _SPELLINGS.get(name, "--" + name.replace("_", "-"))
    if field.annotation is bool:
        return click.Option([f"{flag}/--no-{flag[2:]}", name], default=None, help=field.description)
    kinds = (field.annotation, *get_args(field.annotation))
    choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    numeric = "int" in str(field.annotation) or "float" in str(field.annotation)
    metavar = _METAVARS.get(name) or "|".join(choices) or ("N" if numeric else "TEXT")
    default = f" [default: {field.default}]" if isinstance(field.default, str | int | float) else ""
    repeats = _REPEATS.get(name)
    return click.Option(
        [flag, name],
        metavar=metavar,
        help=field.description + default,
        multiple=bool(repeats),
        callback=repeats,
    )
