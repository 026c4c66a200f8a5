"""Places that hold files: local paths, or any URI that pyarrow opens."""

import os
import posixpath
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Self, cast

import pyarrow as pa
from filelock import FileLock, Timeout
from pyarrow import fs

from docmt.schemas.errors import DocmtError, InputError


@dataclass(frozen=True)
class Location:
    filesystem: fs.FileSystem
    path: str

    @classmethod
    def of(cls, name: str | os.PathLike[str]) -> Self:
        name = os.fspath(name)
        if "://" not in name:
            return cls(fs.LocalFileSystem(), os.path.abspath(Path(name).expanduser()))  # noqa: PTH100
        try:
            filesystem, path = fs.FileSystem.from_uri(name)
        except (pa.ArrowException, OSError):  # neither the URI nor its error is shown: keys
            raise InputError(f"pyarrow cannot open this {name.partition(':')[0]} URI") from None
        return cls(filesystem, path.rstrip("/"))

    def __str__(self) -> str:
        return self.path.removeprefix(f"{Path.cwd()}/") if self.local else self.path

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=f"{self.path}/{name}")

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def parent(self) -> Self:
        return replace(self, path=posixpath.dirname(self.path))

    @property
    def local(self) -> Path | None:
        return Path(self.path) if isinstance(self.filesystem, fs.LocalFileSystem) else None

    def exists(self) -> bool:
        return bool(self.filesystem.get_file_info(self.path).type != fs.FileType.NotFound)

    def is_folder(self) -> bool:
        return bool(self.filesystem.get_file_info(self.path).type == fs.FileType.Directory)

    def is_stream(self) -> bool:
        """A pipe or a device."""
        return bool(self.filesystem.get_file_info(self.path).type == fs.FileType.Unknown)

    @cached_property
    def identity(self) -> str:
        """The same for every name of one place."""
        return f"{self.filesystem.type_name}:{self.local.resolve() if self.local else self.path}"

    def holds(self, other: Self) -> bool:
        """The other is this place or lies inside it."""
        return f"{other.identity}/".startswith(f"{self.identity}/")

    def files(self, recursive: bool = False) -> list[Self]:
        """The files in a folder, in order, without hidden ones."""
        selector = fs.FileSelector(self.path, allow_not_found=True, recursive=recursive)
        paths = sorted(
            info.path for info in self.filesystem.get_file_info(selector) if info.is_file
        )
        return [replace(self, path=path) for path in paths if "/." not in path[len(self.path) :]]

    def open(self) -> BinaryIO:
        if self.local:
            return self.local.open("rb")  # pyarrow cannot open a pipe
        return cast(BinaryIO, self.filesystem.open_input_file(self.path))

    @contextmanager
    def create(self) -> Iterator[BinaryIO]:
        """Writes the file whole or not at all."""
        try:
            if self.is_stream():
                with self._open_to_write() as file:
                    yield file
                return
            final = Location(self.filesystem, str(self.local.resolve())) if self.local else self
            partial = final.parent / f".{final.name[:100]}.{secrets.token_hex(4)}.partial"
            self.filesystem.create_dir(final.parent.path)
            try:
                with partial._open_to_write() as file:
                    yield file
                    if self.local:
                        file.flush()
                        os.fsync(file.fileno())
                if self.local and final.exists():
                    shutil.copymode(final.path, partial.path)  # a private file stays private
                self.filesystem.move(partial.path, final.path)
            finally:
                partial.delete()
        except OSError as error:
            raise DocmtError(f"{self} cannot be written: {error.strerror or error}") from error

    @contextmanager
    def locked(self, way_out: str = "wait for it") -> Iterator[None]:
        """Holds a local folder against a second command. Object stores have no locks."""
        with ExitStack() as stack:
            try:
                if self.local:
                    stack.enter_context(FileLock(self.local / ".lock", blocking=False))
            except Timeout:
                raise InputError(f"another command is working on {self}; {way_out}") from None
            except OSError as error:
                raise InputError(f"{self} cannot be written: {error.strerror}") from error
            yield

    def _open_to_write(self) -> BinaryIO:
        if self.local:
            return self.local.open("wb")
        return cast(BinaryIO, self.filesystem.open_output_stream(self.path, compression=None))

    def delete(self) -> None:
        if self.is_folder():
            self.filesystem.delete_dir(self.path)
        elif self.exists():
            self.filesystem.delete_file(self.path)
