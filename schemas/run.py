"""What is recorded of a run: `run.json`, and the segments of documents that are under way."""

from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from docmt.schemas.document import Status
from docmt.schemas.scores import Score
from docmt.schemas.usage import Usage

FORMAT_VERSION = 1


class Draft(NamedTuple):
    """One translated segment of a document that is not stored yet."""

    key: str
    digest: str
    segment: int
    outcome: str
    """An `Outcome`, as JSON."""


class Summary(BaseModel):
    """How a run stands. Usage and seconds are those of the last attempt."""

    documents: int = 0
    segments: dict[Status, int] = Field(default_factory=lambda: dict.fromkeys(Status, 0))
    flags: dict[str, int] = Field(default_factory=dict)
    """The commonest flags, with their counts."""
    edits: dict[str, int] = Field(default_factory=dict)
    """For each rule of the post-editor, how many edits it has made."""
    unreadable_rows: int = 0
    problems: list[str] = Field(default_factory=list)
    """The first hundred unreadable rows and files, each with its place and cause."""
    skipped: list[str] = Field(default_factory=list)
    """The first hundred files of a folder that are in no format that docmt reads."""
    usage: Usage = Field(default_factory=Usage)
    seconds: dict[str, float] = Field(default_factory=dict)
    """Spent on reading, retrieving (if that has a turn of its own), starting, and so on."""
    finished: bool = False
    scores: list[Score] = Field(default_factory=list)
    """For the metrics that the last attempt was asked for."""

    @property
    def flawless(self) -> bool:
        return self.finished and not self.segments[Status.FAILED] and not self.unreadable_rows


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    docmt_version: str
    settings: dict[str, Any]
    """Those that decide the translation, with the model, its revision and the engine resolved."""
    writer: str
    """Names the attempt that may write to the folder."""
    is_tree: bool
    """The input was a folder or several files, so an export is a folder too."""
    formats: list[str]
    targets: list[str] = Field(default_factory=list)
    """The target languages, if several were named, so that an export keeps them apart."""
    empty_files: dict[str, str]
    """Input files without a document, with their formats, so that an export has them too."""
    summary: Summary = Field(default_factory=Summary)
