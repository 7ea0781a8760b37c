"""The record of which outputs we wrote, and from what. It holds paths and digests, and no text."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from ..plumbing.files import cache_folder

_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS outputs (
        path BLOB, content BLOB, recipe BLOB, PRIMARY KEY (path, content)
    ) WITHOUT ROWID;
"""


def checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


class Journal:
    """It lives in the cache, so that an output folder holds nothing but results.

    An output is recorded before it is written. So the file that a killed run leaves, old or new,
    is known as ours. Without a journal every file counts as the user's, which is safe.
    """

    def __init__(self) -> None:
        try:
            cache_folder().mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(cache_folder() / "outputs.sqlite", timeout=60)
            self._database.executescript(_SCHEMA)
        except (OSError, sqlite3.Error):
            self._database = sqlite3.connect(":memory:")
            self._database.executescript(_SCHEMA)

    def origin_of(self, path: Path, content: bytes) -> bytes | None:
        """Return the digest of the source and settings that made this file, if we made it."""
        query = "SELECT recipe FROM outputs WHERE path = ? AND content = ?"
        row = self._database.execute(query, (_key(path), checksum(content))).fetchone()
        return row and row[0]

    def record(self, outputs: Iterable[tuple[Path, bytes, bytes]]) -> None:
        """Record (path, content, origin) triples."""
        rows = [(_key(path), checksum(content), origin) for path, content, origin in outputs]
        try:
            with self._database:
                self._database.executemany("REPLACE INTO outputs VALUES (?, ?, ?)", rows)
        except sqlite3.OperationalError:
            pass  # a full or read-only cache must not stop the results from being written

    def close(self) -> None:
        self._database.close()


def _key(path: Path) -> bytes:
    return os.fsencode(os.path.abspath(path))  # noqa: PTH100
