"""What a server is asked, and what it answers. The descriptions are those of its OpenAPI page."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from docmt.schemas.document import Document, Outcome, Segment, Status
from docmt.schemas.glossary import Entry, as_entries
from docmt.schemas.languages import LanguageTag, normalise
from docmt.schemas.settings.fields import listed
from docmt.schemas.settings.translation import as_targets

_MOST_TARGETS = 30
_Terms = dict[str, str | list[str]]


class Options(BaseModel):
    """All that a client may change. What it leaves out is as the server was started."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    strategy: str | None = Field(None, max_length=40, examples=["auto"])
    glossary: (
        Annotated[
            tuple[Entry, ...],
            Field(max_length=5000),
            BeforeValidator(as_entries, json_schema_input_type=_Terms | list[_Terms]),
        ]
        | None
    ) = Field(
        None,
        description="In place of the server's: terms with their translations, or a list of "
        'entries such as {"en": "cell", "de": "Zelle"}.',
    )
    fix: (
        Annotated[tuple[Literal["consistency", "agreement"], ...], BeforeValidator(listed)] | None
    ) = Field(None, validation_alias=AliasChoices("fix", "fixes"))
    consistency: Literal["restrictive", "probabilistic"] | None = None
    agreement: Literal["forced", "suggested"] | None = None
    instructions: str | None = Field(None, max_length=4000)
    unit: Literal["paragraph", "sentence"] | None = None
    reflow: bool | None = None
    retranslate: bool | None = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None}


class Translate(Document):
    """A document, with `segments` or `text`. Unknown fields come back untouched."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"source_lang": "en", "target_lang": "de", "text": "The house is small."}]
        }
    )

    segments: list[Segment | str] = Field(default_factory=list)  # type: ignore[assignment]
    options: Options | None = None
    stream: bool = Field(False, description="Answer with a line of JSON for each event.")


class SegmentEvent(Outcome):
    """A segment's first translation. The post-editor may still change it."""

    event: Literal["segment"] = "segment"
    index: int


def _languages(names: str) -> str:
    if not 0 < len(found := {normalise(name) for name in names.split(",")}) <= _MOST_TARGETS:
        raise ValueError(f"name at most {_MOST_TARGETS} languages, not {len(found)}")
    return names


def _encoding(name: str) -> str:
    try:
        b"\0\0\0\0".decode(name)
    except (LookupError, ValueError):
        raise ValueError("no such encoding; give one such as cp1252 or utf-16") from None
    return name


class Upload(BaseModel):
    """The fields that go with a job's files. The languages win over those of the documents."""

    model_config = ConfigDict(extra="forbid")

    source_lang: LanguageTag | None = None
    target_lang: Annotated[str, AfterValidator(_languages)] | None = None
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    options: Options = Field(default_factory=Options)

    def given(self) -> dict[str, Any]:
        own = {name: value for name, value in self if value and name != "options"}
        return own | as_targets(self.target_lang) | self.options.given()


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(BaseModel):
    id: str
    state: State = State.QUEUED
    files: list[str]
    created: datetime
    expires: datetime | None = Field(None, description="When it is deleted; set at its end.")
    done: int = Field(0, description="Segments translated so far.")
    total: int | None = Field(None, description="Segments to translate, once the files are read.")
    error: str | None = Field(None, description="Why it failed, or what it is waiting out.")
    documents: int | None = None
    segments: dict[Status, int] = Field(default_factory=dict, description="By status, at the end.")
    flags: dict[str, int] = Field(default_factory=dict, description="The commonest, at the end.")
    unreadable_rows: int = 0
    problems: list[str] = Field(default_factory=list, description="The first such rows and files.")
    skipped: list[str] = Field(default_factory=list, description="Files of other formats.")

    @property
    def is_open(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)


class Health(BaseModel):
    replicas: int = Field(description="The copies of the model that are up.")


class Problem(BaseModel):
    detail: str
