"""The settings as command-line options. Click only collects them; the settings validate them."""

from functools import cached_property
from typing import Any, Literal, get_args, get_origin

import click

_SPELLINGS = {"source_lang": "--from", "target_lang": "--to", "k": "-k"}
_METAVARS = {
    **dict.fromkeys(["source_lang", "target_lang"], "LANG"),
    **dict.fromkeys(["examples", "template", "documents", "reference", "idf"], "FILE"),
    "endpoint": "URL",
    "engine_args": "YAML",
}


class SettingsCommand(click.Command):
    """A command that takes `--config` and every setting. They are built only if it is used."""

    def takes(self, setting: str) -> bool:
        return True

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        *own, help_option = super().get_params(ctx)
        return [*own, *self._settings, help_option]

    @cached_property
    def _settings(self) -> list[click.Parameter]:
        from docmt.schemas.settings import Settings

        config = click.Option(["--config"], metavar="FILE", help="Settings in YAML; options win.")
        own = {parameter.name for parameter in self.params}
        fields = Settings.model_fields.items()
        return [
            config,
            *(_option(n, field) for n, field in fields if self.takes(n) and n not in own),
        ]


class ScoringCommand(SettingsCommand):
    """A command that takes only the settings for reading and scoring."""

    def takes(self, setting: str) -> bool:
        from docmt.schemas.settings import InputSettings, RelevanceSettings

        others = ("source_lang", "target_lang", "unit", "reflow", "scorer_device")
        return setting in (*RelevanceSettings.model_fields, *InputSettings.model_fields, *others)


def _option(name: str, field: Any) -> click.Option:
    flag = _SPELLINGS.get(name, "--" + name.replace("_", "-"))
    if field.annotation is bool:
        return click.Option([f"{flag}/--no-{flag[2:]}", name], default=None, help=field.description)
    kinds = (field.annotation, *get_args(field.annotation))
    choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    numeric = "int" in str(field.annotation) or "float" in str(field.annotation)
    metavar = _METAVARS.get(name) or "|".join(choices) or ("N" if numeric else "TEXT")
    default = f" [default: {field.default}]" if isinstance(field.default, str | int) else ""
    return click.Option([flag, name], metavar=metavar, help=field.description + default)
