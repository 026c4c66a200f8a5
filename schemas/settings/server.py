"""The settings of `docmt serve`."""

from typing import Annotated, Any, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from docmt.schemas.lanes import LANES
from docmt.schemas.settings.translation import InputSettings, Settings

_Bounded = Annotated[float, Field(gt=0, le=100_000)]


class ServerSettings(Settings):
    """Those of `docmt serve`. The languages are for documents that name none."""

    jobs: str = Field("runs/jobs", description="The folder that holds the jobs.")
    keep_hours: _Bounded = Field(24, description="How long a job is kept after its end.")
    replicas: PositiveInt | None = Field(None, description="Most copies of the model, under load.")
    min_replicas: NonNegativeInt = Field(1, description="Copies that stay loaded when idle.")
    max_body: _Bounded = Field(1, description="Largest request to translate, in MiB.")
    max_segments: PositiveInt = Field(5000, description="Most segments in such a request.")
    max_requests: PositiveInt = Field(256, description="Most such requests, served or queued.")
    max_upload: _Bounded = Field(64, description="Largest upload of a job, in MiB.")
    max_jobs: PositiveInt = Field(16, description="Most jobs, running or queued.")

    _glossary_was_sent: bool = False

    @model_validator(mode="after")
    def _fit_for_any_document(self) -> Self:
        if given := self.model_fields_set & {*InputSettings.model_fields, "metrics"}:
            raise ValueError(f"a server takes no {' or '.join(sorted(given))}")
        if self.min_replicas > (self.replicas or self.min_replicas):
            raise ValueError("--min-replicas is above --replicas")
        return self

    def changed(self, **values: Any) -> Self:
        """For one request or job."""
        changed = self.model_copy(update=values)
        changed._glossary_was_sent = "glossary" in values
        return changed

    @property
    def lanes(self) -> int:
        return LANES

    @property
    def glossary_must_apply(self) -> bool:
        return self._glossary_was_sent
