"""What a Ray job is to do. It travels as a file, since Ray logs a job's command and environment."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel
from yarl import URL

from docmt.pipelines.writing.resume import may_hold_a_key
from docmt.schemas.errors import InputError
from docmt.schemas.settings.translation import Settings

_CARRIED = ("OPENAI_API_KEY", "HF_", "AWS_", "AZURE_", "GOOGLE_APPLICATION_CREDENTIALS", "DOCMT_")


class Order(BaseModel):
    inputs: list[str]
    run: str
    options: dict[str, Any]
    """The settings, with their glossary, examples and template read already."""
    folder: str
    environment: dict[str, str] = {}

    @classmethod
    def of(
        cls,
        inputs: Sequence[str | os.PathLike[str]],
        run: str | os.PathLike[str],
        settings: Settings,
    ) -> Self:
        if "-" in inputs:
            raise InputError("a Ray job cannot read standard input; name a file")
        options = settings.model_dump(mode="json", exclude_unset=True)
        if settings.endpoint:
            options["endpoint"] = settings.endpoint.get_secret_value()
        return cls(
            inputs=list(map(_whole, inputs)),
            run=_whole(run),
            options=options,
            folder=str(Path.cwd()),
        )

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def with_keys(self) -> Self:
        """For a job on this machine, which can be handed a private file."""
        own = {name: value for name, value in os.environ.items() if name.startswith(_CARRIED)}
        return self.model_copy(update={"environment": own})

    def check_has_no_keys(self) -> None:
        """For a job elsewhere: Ray keeps what is uploaded, on every node."""
        named = [*self.inputs, self.run, *(v for v in self.options.values() if isinstance(v, str))]
        urls = [URL(name) for name in named if name.partition("://")[0].isalnum() and "://" in name]
        queries = [dict(url.query) for url in urls]
        if any(url.user for url in urls) or may_hold_a_key(
            [self.options.get("engine_args"), queries]
        ):
            raise InputError(
                "a URL or --engine-args seems to hold a key, which Ray would store; put it in the "
                "head's environment, or run the command on the head with RAY_ADDRESS=auto"
            )

    @classmethod
    def take_up(cls, file: Path) -> Self:
        """In the job: moves into the order's folder and environment."""
        order = cls.model_validate_json(file.read_bytes())
        if file.is_absolute():
            file.unlink()
        os.environ.update(order.environment)
        with suppress(OSError):  # another machine may have no such folder
            os.chdir(order.folder)
        return order


def _whole(name: str | os.PathLike[str]) -> str:
    """A job starts in a folder that Ray deletes afterwards."""
    name = os.fspath(name)
    return name if "://" in name else str(Path(name).expanduser().absolute())
