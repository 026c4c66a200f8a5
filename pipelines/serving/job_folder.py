"""The files of a job.

job.json        its state; a folder without one is an upload that was never accepted
upload.json     the client's languages and options
input/          the uploaded files
run/            a run folder
progress.json   how the attempt under way stands
result/         the input's files, translated; several are also packed as result.zip
result.jsonl    the same as documents, with statuses and flags
"""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from pydantic import BaseModel, Field

from docmt.pipelines.storage import Location
from docmt.schemas.errors import InputError
from docmt.schemas.service import Job, Upload
from docmt.schemas.usage import Usage

File = tuple[str, BinaryIO]
"""An upload, and the name that its client gave it."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_LONGEST_NAME, _LONGEST_PATH = 200, 1000  # bytes


class Attempt(BaseModel):
    left: int
    """The segments that were still to do when it began."""
    usage: Usage = Field(default_factory=Usage)


@dataclass(frozen=True)
class JobFolder:
    path: Path

    @property
    def run(self) -> Location:
        return Location.of(self.path / "run")

    def fill(self, files: Sequence[File], upload: Upload) -> list[str]:
        """Returns the files' names. One may have folders, as long as it stays inside the job."""
        names = [_checked(name, alone=not files[1:]) for name, _ in files]
        folders = {str(parent) for name in names for parent in PurePosixPath(name).parents}
        if twice := [name for name in names if name in folders or names.count(name) > 1]:
            raise InputError(f"two files or folders are named {twice[0]}")
        self.path.mkdir(mode=0o700, parents=True)
        for name, (_, content) in zip(names, files, strict=True):
            with Location.of(self.path / "input" / name).create() as file:
                shutil.copyfileobj(content, file)
        self._write("upload.json", upload)
        return names

    def input(self, job: Job) -> Path:
        return self.path / "input" / ("" if job.files[1:] else job.files[0])

    def translated(self) -> list[Location]:
        return Location.of(self.path / "result").files(recursive=True)

    def result(self, as_jsonl: bool = False) -> Path:
        if as_jsonl:
            return self.path / "result.jsonl"
        files = self.translated()
        return Path(files[0].path) if len(files) == 1 else self.path / "result.zip"

    def read_upload(self) -> Upload:
        return Upload.model_validate_json((self.path / "upload.json").read_bytes())

    def read_job(self) -> Job:
        return Job.model_validate_json((self.path / "job.json").read_bytes())

    def write_job(self, job: Job) -> None:
        self._write("job.json", job)

    def read_attempt(self) -> Attempt | None:
        try:
            return Attempt.model_validate_json((self.path / "progress.json").read_bytes())
        except FileNotFoundError:
            return None

    def write_attempt(self, attempt: Attempt) -> None:
        self._write("progress.json", attempt)

    def forget_attempt(self) -> None:
        (self.path / "progress.json").unlink(missing_ok=True)

    def _write(self, name: str, model: BaseModel) -> None:
        with Location.of(self.path / name).create() as file:
            file.write(model.model_dump_json(exclude_none=True).encode())

    def without_paths(self, message: str) -> str:
        """A client knows its files by their own names, and nothing of the server's."""
        for place in (self.path / "input", self.path):
            for spelling in (str(place), str(Location.of(place))):
                message = message.replace(f"{spelling}/", "").replace(spelling, "the job")
        return message

    def empty(self) -> None:
        """All but `job.json`."""
        for part in self.path.glob("*"):
            if part.name != "job.json":
                Location.of(part).delete()

    def delete(self) -> None:
        (self.path / "job.json").unlink(missing_ok=True)
        shutil.rmtree(self.path, ignore_errors=True)


def _checked(name: str, alone: bool) -> str:
    parts = name.replace("\\", "/").removeprefix("./").split("/")[-1 if alone else 0 :]
    plain = all(
        not _CONTROL.search(part)
        and part[:1] not in ("", ".")
        and len(part.encode()) <= _LONGEST_NAME
        for part in parts
    )
    if not plain or len(name.encode()) > _LONGEST_PATH:
        raise InputError(
            f"{name[:_LONGEST_NAME]!r} cannot name a file: give a relative path whose parts are "
            f"at most {_LONGEST_NAME} bytes long, have no control characters and begin with no dot"
        )
    return "/".join(parts)
