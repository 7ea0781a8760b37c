"""The desk's folder. Nothing outside it is read or written, and no source is ever changed."""

import json
import re
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from ..batch.book import natural_order
from ..errors import InputError
from ..formats.opening.folders import walk
from ..plumbing.files import replacing

OWN_FOLDER, _ADDED = ".crfseg-desk", "added"
LEARNT = "learnt.npz"
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


class Shelf:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
        self.folder = folder.resolve()

    def texts(self) -> dict[str, Path]:
        """Return them in natural order, then those that were added, whose names begin with +."""
        added = {f"+/{name}": path for name, path in self._below(self.own(_ADDED)).items()}
        found = self._below(self.folder) | added
        return {name: path for name, path in found.items() if path.suffix != ".npz"}

    def models(self) -> dict[str, Path]:
        found = self._below(self.folder) | {LEARNT: self.own(LEARNT)}
        return {
            name: path for name, path in found.items() if path.suffix == ".npz" and path.is_file()
        }

    def path_of(self, name: object) -> Path:
        """A name is looked up among the files, and never made into a path."""
        if not isinstance(name, str) or (path := self.texts().get(name)) is None:
            raise InputError(f"the folder has no file {name}")
        return path

    def add(self, name: str, data: bytes) -> str:
        """Keep a pasted or dropped text beside the corrections, and return its name."""
        given = PurePath(_UNSAFE.sub("_", name).lstrip(". ~")[-60:] or "text.txt")
        for number in count(1):
            path = self.own(_ADDED, f"{given.stem}{f' {number}' * (number > 1)}{given.suffix}")
            if not path.exists() or path.read_bytes() == data:
                break
        self.write(path, data)
        return f"+/{path.name}"

    def own(self, *parts: str) -> Path:
        path = self.folder.joinpath(OWN_FOLDER, *parts)
        if path.resolve() != path:
            raise InputError(f"{OWN_FOLDER} must not be or hold a link")
        return path

    def read_json(self, path: Path) -> Any:
        """Return None if there is no such file. A damaged one is never overwritten in silence."""
        try:
            return json.loads(path.read_bytes()) if path.exists() else None
        except ValueError:
            raise InputError(
                f"{path.relative_to(self.folder)} is damaged: mend or remove it"
            ) from None

    def write(self, path: Path, content: Any) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    def _below(self, folder: Path) -> dict[str, Path]:
        found = (each for each in walk(folder) if not (each.skipped or each.failed))
        inside = [each for each in found if each.path.resolve().is_relative_to(self.folder)]
        return {
            each.name: each.path for each in sorted(inside, key=lambda f: natural_order(f.path))
        }
