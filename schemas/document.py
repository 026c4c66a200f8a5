"""Documents and their segments. The JSON form of these classes is the JSONL format."""

from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StrictFloat,
    StrictInt,
    TypeAdapter,
    model_validator,
)

from docmt.schemas.languages import LanguageTag, Pair

Index = Annotated[int, Field(ge=0, lt=2**63)]
CONDENSED_NOTE = "condensed_note"
"""What the background pool adds to a segment. It is stored with the fields that pass through."""


class Status(StrEnum):
    OK = "ok"
    KEPT = "kept"
    COPIED = "copied"
    FLAGGED = "flagged"
    FAILED = "failed"


class Span(BaseModel):
    """The characters from `start` up to `end`, counted in code points."""

    start: Index
    end: Index


class Markup(BaseModel):
    """An inline tag of a segment's source, and what it stands for in the original file."""

    tag: str
    original: str


class Edit(BaseModel):
    """One change made to a translation after decoding."""

    rule: str
    before: str
    after: str
    why: str


class Outcome(BaseModel):
    """What translating adds to a segment."""

    translation: str | None = None
    status: Status | None = None
    flags: list[str] = Field(default_factory=list)
    covers: Index | None = None
    """The translation is that of this many segments; the others have an empty one."""
    context: list[Index] | None = None
    """The earlier segments that were picked to be shown with this one."""


_OUTCOME = set(Outcome.model_fields)


class _Source(BaseModel):
    source: str
    reference: str | None = None
    paragraph: Index | None = None
    section: str | None = None
    note: str | None = None
    span: Span | None = None
    """Where the source stands in the document's `text`."""
    protected: list[Span] | None = None
    """Parts of the source that must come back unchanged, besides those that docmt finds."""
    markup: list[Markup] | None = None


class Segment(Outcome, _Source):
    """The unit of translation. Fields that docmt does not know pass through."""

    model_config = ConfigDict(extra="allow", ser_json_inf_nan="constants")

    edits: list[Edit] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, value: Any) -> Any:
        return (
            {"source": value}
            if isinstance(value, str)
            else _without_blanks(value, "flags", "edits", "status")
        )

    @property
    def done(self) -> bool:
        """It has a translation, so it is not translated again and serves as context."""
        return self.translation is not None

    def outcome(self) -> str:
        """Its `Outcome`, as JSON."""
        return self.model_dump_json(include=_OUTCOME)

    def take(self, outcome: Outcome) -> None:
        self.translation, self.status = outcome.translation, outcome.status
        self.flags, self.covers, self.context = outcome.flags, outcome.covers, outcome.context

    def reopen(self) -> None:
        """Make it one to translate. The context that was picked for it stays."""
        self.take(Outcome(context=self.context))


class Origin(BaseModel):
    """Where a document of a run came from."""

    key: str
    """Unique in a run: the file, the id, its occurrence number and the target language."""
    digest: str
    """A hash of the whole input row, which tells whether a stored row is current."""
    position: int
    """The document's place in the input, from 0."""
    path: str
    format: str
    skeleton: bytes | None = None
    """What a format needs, besides the document, to write its file again."""


class Document(BaseModel):
    """A text to translate as a whole. Fields that docmt does not know pass through."""

    model_config = ConfigDict(extra="allow", ser_json_inf_nan="constants")

    id: StrictInt | str | StrictFloat | None = None
    source_lang: LanguageTag | None = None
    target_lang: LanguageTag | None = None
    title: str | None = None
    domain: str | None = None
    text: str | None = None
    """The raw text that the segments were cut from."""
    translation: str | None = None
    """`text` with every segment replaced by its translation."""
    segments: list[Segment] = Field(default_factory=list)

    _origin: Origin | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_table_row(cls, value: Any) -> Any:
        return _without_blanks(value, "segments", "source_lang", "target_lang")

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if self.text is None and "segments" not in self.model_fields_set:
            raise ValueError("a document needs `segments` or `text`")
        return self

    @property
    def origin(self) -> Origin:
        """Kept apart from the fields, so that it cannot clash with a user's own."""
        assert self._origin is not None, "only the documents of a run have an origin"
        return self._origin

    def located(self, origin: Origin) -> Self:
        self._origin = origin
        return self

    @property
    def pair(self) -> Pair:
        assert self.source_lang and self.target_lang, "languages are settled on reading"
        return Pair(self.source_lang, self.target_lang)

    @property
    def characters(self) -> int:
        return sum(len(segment.source) for segment in self.segments)

    @property
    def laid_out(self) -> bool:
        """Its segments have places in `text`, so each needs a translation of its own."""
        return self.text is not None and all(segment.span for segment in self.segments)

    def to_json(self) -> str:
        """One line of JSONL. Known fields that are null are left out, but not a failure's."""
        row = self.model_dump(exclude={"segments"})
        segments = [_without_nulls(s.model_dump(), Segment) for s in self.segments]
        for segment in segments:
            if "status" in segment:
                segment.setdefault("translation", None)
        return _ROW.dump_json(_without_nulls(row, Document) | {"segments": segments}).decode()


def _without_blanks(row: Any, *names: str) -> Any:
    """Tables give every row every column, with a null or an empty string for none."""
    if isinstance(row, dict) and (blank := [n for n in names if row.get(n, 0) in (None, "")]):
        return {name: value for name, value in row.items() if name not in blank}
    return row


def _without_nulls(row: dict[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    known = model.__pydantic_fields__
    return {name: value for name, value in row.items() if value is not None or name not in known}


_ROW = TypeAdapter(dict[str, Any], config=ConfigDict(ser_json_inf_nan="constants"))
