"""The settings of the commands that translate or post-edit."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    model_validator,
)

from docmt.schemas.glossary import Entry, as_entries
from docmt.schemas.languages import LanguageTag, Pair, normalise
from docmt.schemas.settings.evaluation import MetricSettings
from docmt.schemas.settings.fields import Strict, listed
from docmt.schemas.settings.prompts import Example, Template


def as_targets(given: Any) -> dict[str, Any]:
    """The settings for a `--to` that lists languages, with commas or as a list."""
    names = given.split(",") if isinstance(given, str) else given
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        return {}
    found = tuple(dict.fromkeys(normalise(name) for name in names if name.strip()))
    if len(found) > 1:
        return {"target_lang": None, "targets": found}
    return {"target_lang": found[0]} if found else {}


class InputSettings(Strict):
    """How files are read. A run notices their effect on each document, so they may change."""

    format: str | None = Field(
        None,
        description="Input format, if not the suffix's: text, jsonl, markdown, html and so on.",
    )
    encoding: str = Field("utf-8", description="Encoding of the input files.")
    documents: str | None = Field(
        None, description="For line-aligned text: a file naming each line's document."
    )
    reference: str | None = Field(
        None, description="For line-aligned text: a file with each line's reference."
    )
    notes: str | None = Field(None, description="A table of notes and section titles, CSV or TSV.")
    previous: str | None = Field(
        None, description="An earlier run, JSONL or XLIFF, whose translations are kept."
    )
    targets: tuple[LanguageTag, ...] = Field((), description="What --to names, if several.")


class RelevanceSettings(Strict):
    """What decides the context that is retrieved."""

    scorer: str | None = Field(
        None, description="bm25 (the default), cosine or pmi. With one, auto means retrieval."
    )
    k: NonNegativeInt = Field(3, description="How many earlier pairs are picked.")
    threshold: FiniteFloat = Field(0, description="Retrieve only what scores above this.")
    encoder: str = Field(
        "sentence-transformers/LaBSE", description="The embedding model, for cosine and pmi."
    )
    lm: str | None = Field(None, description="The causal language model, for pmi.")
    shortlist: NonNegativeInt = Field(
        15, description="Candidates that pmi scores for a segment of usual length; 0 is all."
    )
    idf: str | None = Field(None, description="A corpus that tells bm25 how rare terms are.")
    scorer_dtype: Literal["auto", "bfloat16", "float32"] = Field(
        "auto", description="The precision of the scorer's models."
    )


class BackgroundSettings(Strict):
    """What a model is shown of notes and section titles."""

    background: Literal["none", "full", "keyphrases", "keyphrases-by-part", "summary"] | None = (
        Field(None, description="The form of notes. Unless told, a chat model gets them whole.")
    )
    condenser: str | None = Field(None, description="The model for keyphrases or summaries.")
    sections: bool = Field(True, description="Show section titles with the notes.")


class PosteditSettings(Strict):
    """What is mended once a document is translated."""

    glossary: Annotated[tuple[Entry, ...], BeforeValidator(as_entries)] = Field(
        (), description="Terms to use, as CSV, TSV or TBX."
    )
    fix: Annotated[tuple[Literal["consistency", "agreement"], ...], BeforeValidator(listed)] = (
        Field((), description="Post-edit for consistency, agreement, or both in the order given.")
    )
    consistency: Literal["restrictive", "probabilistic"] = Field(
        "restrictive", description="Force a term's commonest translation, or offer them all."
    )
    agreement: Literal["forced", "suggested"] = Field(
        "forced", description="Put the right form in, or leave it to the engine."
    )

    @property
    def post_edits(self) -> bool:
        return bool(self.fix or self.glossary)


class TranslationSettings(PosteditSettings, BackgroundSettings, RelevanceSettings):
    """What decides the translation. A run folder refuses a change to any of these."""

    source_lang: LanguageTag | None = Field(None, description="Source language, else detected.")
    target_lang: LanguageTag | None = Field(None, description="Target languages, with commas.")
    model: str | None = Field(None, description="A hub name, a folder, or a server's model.")
    revision: str | None = Field(None, description="The hub model's branch, tag or commit.")
    engine: str | None = Field(None, description="vllm, openai, ctranslate2, or module:Class.")
    strategy: str = Field(
        "auto",
        description="auto, segment, paragraph, single-turn, multi-turn, source-primed, retrieval, "
        "past, random or independent.",
    )
    window: int | None = Field(
        None, ge=16, description="Most source tokens in one window or paragraph."
    )
    context_length: int | None = Field(
        None, ge=256, description="Most tokens in a prompt and its reply."
    )
    context_side: Literal["translation", "reference"] = Field(
        "translation", description="What is shown as the translation of earlier segments."
    )
    context_in: Literal["turns", "system", "user"] = Field(
        "turns", description="Where in the prompt the context goes."
    )
    examples: tuple[Example, ...] = Field((), description="Few-shot pairs, as JSONL or TSV.")
    instructions: str | None = Field(None, description="Free text on tone, formality or audience.")
    template: Template = Field(default_factory=Template, description="A file of prompt wording.")
    beam: int = Field(1, ge=1, le=10, description="Beam width; 1 is greedy.")
    seed: int = Field(0, description="Seed of the random strategy and of retries.")
    checks: bool = Field(True, description="Check and retry replies, or deliver them raw.")
    unit: Literal["paragraph", "sentence"] | None = Field(
        None, description="The segments that raw text is cut into."
    )
    reflow: bool = Field(False, description="Join the hard-wrapped lines of raw text.")
    aligned: bool = Field(False, description="Never let one translation cover several segments.")
    retranslate: bool = Field(False, description="Discard the translations in the input.")
    engine_args: dict[str, Any] = Field(
        default_factory=dict, description="A YAML mapping passed on to the engine."
    )


class ResourceSettings(Strict):
    """Where and how fast the work is done. These may change between attempts at a run."""

    endpoint: SecretStr | None = Field(None, description="URL of an OpenAI-compatible server.")
    concurrency: PositiveInt | None = Field(None, description="Most requests in flight a replica.")
    timeout: PositiveFloat = Field(600, description="Seconds to wait for a server's reply.")
    cache_tokens: PositiveInt | None = Field(None, description="Size of the engine's KV cache.")
    replicas: PositiveInt | None = Field(None, description="Copies of the model on Ray.")
    tensor_parallel: PositiveInt = Field(1, description="GPUs for each copy of a vLLM model.")
    threads: PositiveInt | None = Field(None, description="CPU cores for each CTranslate2 copy.")
    editors: PositiveInt | None = Field(None, description="Post-editors on Ray, for --fix.")
    scorer_device: Literal["auto", "cpu"] = Field(
        "auto", description="Where scorers and condensers run; auto is on GPUs, if there are any."
    )


class Settings(MetricSettings, ResourceSettings, InputSettings, TranslationSettings):
    _read_from: tuple[str, ...] = ()
    """The files that settings were read from, which no output may replace."""
    _usual_pair: Pair | None = None
    _one_language_will_do: bool = False

    @model_validator(mode="before")
    @classmethod
    def _several_targets(cls, values: Any) -> Any:
        return (
            values | as_targets(values.get("target_lang")) if isinstance(values, dict) else values
        )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.endpoint and self.engine in ("vllm", "ctranslate2"):
            raise ValueError(f"--engine {self.engine} loads its own model; leave out --endpoint")
        if self.line_aligned and (self.reflow or self.unit == "sentence"):
            raise ValueError("line-aligned text keeps its lines; leave out --reflow and --unit")
        if self.previous and self.retranslate:
            raise ValueError("--retranslate would discard what --previous keeps; give one")
        if self.targets and (self.reference or type(self) is not Settings):
            raise ValueError("--to takes only one language here")
        if self.previous and type(self) is not Settings:
            raise ValueError("only the commands that translate files take --previous")
        return self

    @property
    def line_aligned(self) -> bool:
        return bool(self.side_files)

    @property
    def side_files(self) -> dict[str, str]:
        """Those whose lines go with the input's, by their settings' names."""
        names = ("source", "documents", "reference")
        return {name: path for name in names if (path := vars(self).get(name))}

    @property
    def files(self) -> list[str]:
        return [*self.side_files.values(), *filter(None, [self.notes]), *self._read_from]

    def read_from(self, files: Iterable[str]) -> Self:
        self._read_from = tuple(files)
        return self

    def for_one_pair(self, pair: Pair | None) -> Self:
        self._usual_pair = pair
        return self

    def allowing_one_language(self) -> Self:
        """A document may then be in its target language."""
        other = self.model_copy()
        other._one_language_will_do = True
        return other

    @property
    def allows_one_language(self) -> bool:
        return self._one_language_will_do

    @property
    def usual_pair(self) -> Pair | None:
        """For a document that names none: a model's only pair, or a server's. One may be empty."""
        return self._usual_pair

    @property
    def edits_kept(self) -> bool:
        """Translations from outside may be changed."""
        return False

    @property
    def lanes(self) -> int:
        """How many sizes of work an engine keeps apart."""
        return 1

    @property
    def glossary_must_apply(self) -> bool:
        """One that has no terms for the documents' languages is a mistake."""
        return True


class OutsideSettings(Settings):
    """Those of `docmt postedit`, whose input is translated already."""

    source: str | None = Field(None, description="For lines of translations: their source lines.")

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not self.post_edits:
            raise ValueError("say what to mend, with --fix or --glossary")
        if self.retranslate:
            raise ValueError("retranslate would discard what is to be post-edited")
        return self

    @property
    def edits_kept(self) -> bool:
        return True
