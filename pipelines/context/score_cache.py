"""The rankings that scorers' models have made, kept on the driver's machine for a month.

They hold numbers alone, under a hash of the document and the scorer. A cache that cannot be used
costs time, and nothing else.
"""

import logging
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

log = logging.getLogger(__name__)

_KEPT = 30 * 24 * 3600  # seconds
_TABLES = """
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS pieces (key TEXT, made REAL, piece BLOB);
    CREATE INDEX IF NOT EXISTS by_key ON pieces (key);
    CREATE INDEX IF NOT EXISTS by_age ON pieces (made);
"""


class ScoreCache:
    def __init__(self) -> None:
        from huggingface_hub.constants import HF_ASSETS_CACHE

        self.path = Path(HF_ASSETS_CACHE, "docmt", "scores.sqlite").absolute()

    def prepare(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._open() as db:
                db.executescript(_TABLES)
                db.execute("DELETE FROM pieces WHERE made < ?", (time.time() - _KEPT,))
        except (OSError, sqlite3.Error) as error:
            log.warning("Scores cannot be kept for later runs in %s: %s", self.path, error)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path)) as db, db:
            yield db

    async def recall_scores(self, keys: list[str]) -> dict[str, list[bytes]]:
        found = defaultdict(list)
        with suppress(sqlite3.Error), self._open() as db:
            for key in set(keys):
                for [piece] in db.execute("SELECT piece FROM pieces WHERE key = ?", (key,)):
                    found[key].append(piece)
        return found

    async def keep_scores(self, pieces: list[tuple[str, bytes]]) -> None:
        with suppress(sqlite3.Error), self._open() as db:
            rows = ((key, time.time(), piece) for key, piece in pieces)
            db.executemany("INSERT INTO pieces VALUES (?, ?, ?)", rows)
