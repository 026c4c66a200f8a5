"""The settings of `docmt prepare` and `docmt train`."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from docmt.schemas.languages import LanguageTag
from docmt.schemas.settings.fields import Strict, listed
from docmt.schemas.settings.translation import Settings


def _several(value: Any) -> Any:
    return (value,) if isinstance(value, str) else value


Paths = Annotated[tuple[str, ...], BeforeValidator(_several)]


class PreparationSettings(Settings):
    """Those of `docmt prepare`. The model is the one that is to be trained."""

    dev: NonNegativeFloat = Field(0.05, description="Documents to validate on: a share or a count.")
    test: NonNegativeFloat = Field(0.05, description="Documents to test on: a share or a count.")
    exclude: Paths = Field((), description="A test set whose sentences must not be trained on.")
    both_ways: bool = Field(False, description="Also make examples from target to source.")
    monolingual: Paths = Field((), description="Documents in a target language, to back-translate.")
    back_model: str | None = Field(None, description="The model that back-translates.")
    back_config: str | None = Field(None, description="Settings in YAML, for back-translating.")
    relabel: bool = Field(False, description="Identify languages, and mend or drop wrong labels.")
    identifier: str = Field("cis-lmu/glotlid", description="A fastText model, for --relabel.")
    languages: Annotated[tuple[LanguageTag, ...], BeforeValidator(listed)] = Field(
        (), description="Those that --relabel may give, besides the ones that the input names."
    )

    @model_validator(mode="after")
    def _all_used(self) -> Self:
        if (self.back_model or self.back_config) and not self.monolingual:
            raise ValueError("there is nothing to back-translate; give --monolingual")
        if {"identifier", "languages"} & self.model_fields_set and not self.relabel:
            raise ValueError("--identifier and --languages go with --relabel")
        return self

    @property
    def files(self) -> list[str]:
        return [*super().files, *self.exclude, *self.monolingual]


class TrainingSettings(Strict):
    model: str | None = Field(None, description="The base, if not the one prepared for.")
    revision: str | None = Field(None, description="The hub model's branch, tag or commit.")
    epochs: PositiveFloat = Field(3, description="Passes over the examples.")
    steps: PositiveInt | None = Field(None, description="Updates to make, in place of epochs.")
    batch_size: PositiveInt = Field(8, description="Examples in each worker's batch.")
    learning_rate: PositiveFloat = Field(3e-4, description="At its highest.")
    schedule: Literal["linear", "cosine", "inverse_sqrt", "constant_with_warmup"] = Field(
        "linear", description="How the learning rate falls."
    )
    warmup: NonNegativeFloat = Field(0.06, description="Steps of rising rate: a share or a count.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of the order and of dropout.")
    trainer_args: dict[str, Any] = Field(
        default_factory=dict, description="A YAML mapping of transformers' training arguments."
    )
    workers: PositiveInt | None = Field(None, description="If not one a GPU, or one without any.")
    checkpoint_steps: PositiveInt = Field(200, description="Steps between checkpoints.")
