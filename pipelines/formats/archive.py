"""A zip archive of which some parts are changed. Nothing is unpacked to disk."""

import io
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

_MIB = 1 << 20
MOST_PARTS, MOST_UNPACKED, MOST_PARSED = 20_000, 2048 * _MIB, 256 * _MIB
_OLE = b"\xd0\xcf\x11\xe0"


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        raise ValueError(f"it is damaged: {error}") from None


class Archive:
    """Raises `ValueError` for one that is damaged, locked or too large."""

    def __init__(self, data: bytes) -> None:
        if data.startswith(_OLE):
            raise ValueError("it is protected by a password, or is an old .doc; save it anew")
        with _unpacking():
            self._zip = ZipFile(io.BytesIO(data))
            parts = self._zip.infolist()
            if len(parts) > MOST_PARTS or sum(part.file_size for part in parts) > MOST_UNPACKED:
                raise ValueError(
                    f"it has over {MOST_PARTS:,} parts, or over {MOST_UNPACKED >> 30} GiB unpacked"
                )
            if any(part.flag_bits & 1 for part in parts):
                raise ValueError("it is protected by a password; save it without")
            if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in parts):
                raise ValueError("it is packed by a method that its format does not allow")
            if broken := self._zip.testzip():
                raise ValueError(f"it is damaged, in its part {broken}")
        self.names = dict.fromkeys(self._zip.namelist())
        self._parsed = 0

    def read(self, name: str) -> bytes:
        if name not in self.names:
            raise ValueError(f"it is damaged: its part {name} is missing")
        self._parsed += self._zip.getinfo(name).file_size
        if self._parsed > MOST_PARSED:
            raise ValueError(f"its text and markup unpack to over {MOST_PARSED // _MIB} MiB")
        with self._zip.open(name) as part:
            return part.read(self._zip.getinfo(name).file_size)

    def changed(self, parts: Mapping[str, bytes]) -> bytes:
        """EPUB wants its `mimetype` first, and not compressed."""
        with ZipFile(packed := io.BytesIO(), "w") as out:
            for name in sorted(self.names, key=lambda name: name != "mimetype"):
                old = self._zip.getinfo(name)
                new = ZipInfo(name, max(old.date_time, (1980, 1, 1, 0, 0, 0)))
                new.compress_type = ZIP_STORED if name == "mimetype" else old.compress_type
                new.external_attr = old.external_attr
                with out.open(new, "w") as target, self._zip.open(name) as source:
                    shutil.copyfileobj(io.BytesIO(parts[name]) if name in parts else source, target)
        return packed.getvalue()
