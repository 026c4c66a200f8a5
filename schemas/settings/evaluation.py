"""What is measured, and how scores are compared."""

from typing import Annotated, Literal, get_args

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
)

from docmt.schemas.languages import LanguageTag
from docmt.schemas.settings.fields import Strict, listed


class MetricSettings(Strict):
    """What is measured."""

    metrics: Annotated[tuple[str, ...], BeforeValidator(listed)] = Field(
        (),
        description="Any of bleu, chrf, chrf++, ter, dbleu, comet, dcomet, slide, blonde, ltcr, "
        "ltcr-terms and omissions, with commas.",
    )
    tokenize: Literal["13a", "intl", "zh", "ja-mecab", "ko-mecab", "char", "none"] | None = Field(
        None, description="BLEU's tokenizer, if not the one for the target language."
    )
    comet_model: str = Field("Unbabel/wmt22-comet-da", description="For comet and dcomet.")
    slide_model: str = Field("Unbabel/wmt22-cometkiwi-da", description="For slide.")
    aligner: str = Field(
        "google-bert/bert-base-multilingual-cased", description="The encoder that aligns words."
    )


Slice = Literal["domain", "length", "position", "distance"]


ALL_SLICES: tuple[Slice, ...] = get_args(Slice)


class ComparisonSettings(Strict):
    """How scores are compared."""

    baseline: str | None = Field(None, description="The system to test against, if not the first.")
    test: Literal["permutation", "bootstrap"] = Field(
        "permutation", description="Paired: over documents, or as sacrebleu's, over segments."
    )
    samples: int | None = Field(
        None, ge=100, le=1_000_000, description="The test's draws, if not 10,000 and 1,000."
    )
    seed: NonNegativeInt = Field(12345, description="Seed of the draws.")
    by: Annotated[tuple[Slice, ...], BeforeValidator(listed)] = Field(
        (), description="Slice by any of domain, length, position and distance."
    )


class EvaluationSettings(ComparisonSettings, MetricSettings):
    source: str | None = Field(None, description="The test set: its source lines, or documents.")
    reference: str | None = Field(None, description="A file with each segment's reference.")
    documents: str | None = Field(None, description="A file naming each line's document.")
    source_lang: LanguageTag | None = Field(None, description="Source language.")
    target_lang: LanguageTag | None = Field(None, description="Target language.")
    encoding: str = Field("utf-8", description="Encoding of the input files.")


class TermSettings(EvaluationSettings):
    least: PositiveInt = Field(3, description="How often a term must be used.")
    most: PositiveInt = Field(500, description="How many terms to list, the commonest first.")
