"""The record of which outputs we wrote, and from what. It holds names and digests, and no text."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..formats.opening.folders import JOURNAL

type Entries = dict[tuple[str, str], str]  # from a name and a content to its origin, all as digests


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


class Journal:
    """Each folder of results has its own, so that it can be moved or copied with them.

    An output is recorded before it is written. So the file that a killed run leaves, old or new,
    is known as ours. A file whose line is lost or damaged counts as the user's, which is safe.
    """

    def __init__(self) -> None:
        self._folders: dict[Path, Entries] = {}

    def origin_of(self, path: Path, content: bytes) -> str | None:
        """Return the digest of the source and settings that made this file, if we made it."""
        return self._entries(path.parent).get(_key(path, content))

    def record(self, outputs: Iterable[tuple[Path, bytes, str]]) -> None:
        """Record (path, content, origin) triples. The folders must exist."""
        by_folder: dict[Path, Entries] = defaultdict(dict)
        for path, content, origin in outputs:
            by_folder[path.parent][_key(path, content)] = origin
        for folder, new in by_folder.items():
            known, path = self._entries(folder), folder / JOURNAL
            if new.items() <= known.items():
                continue
            known.update(new)
            # A record that cannot be kept must not stop the results from being written.
            with suppress(OSError):
                if path.is_symlink():
                    path.unlink()
                with path.open("ab") as file:
                    file.write(b"\n" + _lines(new))

    def _entries(self, folder: Path) -> Entries:
        if folder not in self._folders:
            entries = self._folders[folder] = {}
            with suppress(OSError):
                for line in (folder / JOURNAL).read_bytes().decode("ascii", "replace").split("\n"):
                    if len(fields := line.split()) == 3:
                        entries[fields[0], fields[1]] = fields[2]
        return self._folders[folder]


def _key(path: Path, content: bytes) -> tuple[str, str]:
    return checksum(os.fsencode(path.name)), checksum(content)


def _lines(entries: Entries) -> bytes:
    lines = (f"{name} {content} {origin}\n" for (name, content), origin in entries.items())
    return "".join(lines).encode("ascii", "replace")
