"""The desk's files, and those that were added to them. No source is ever changed."""

import json
import re
from functools import lru_cache
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from ..batch.book import natural_order
from ..corrections.folder import ADDED, ADDED_PREFIX, DeskFolder
from ..errors import InputError
from ..plumbing.files import replacing

_FINE_TUNED = "learnt.npz"  # a model that a folder of version 1 may hold
_REMOVED = "removed"
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


class Shelf(DeskFolder):
    """Nothing outside the folder is read or written."""

    def texts(self) -> dict[str, Path]:
        """Return them in natural order, with those that were added last."""
        found = super().texts()
        return {name: found[name] for name in sorted(found, key=_order)}

    def models(self) -> dict[str, Path]:
        found = self.files() | {_FINE_TUNED: self.own(_FINE_TUNED)}
        return {
            name: path for name, path in found.items() if path.suffix == ".npz" and path.is_file()
        }

    def path_of(self, name: object) -> Path:
        """A name is looked up among the files, and never made into a path."""
        if not isinstance(name, str) or (path := super().texts().get(name)) is None:
            raise InputError(f"the folder has no file {name}")
        return path

    def add(self, name: str, data: bytes) -> str:
        """Keep a pasted or dropped text beside the corrections, and return its name."""
        path = self._free_path(ADDED, name, data)
        self.write(path, data)
        return ADDED_PREFIX + path.name

    def rename(self, name: str, wanted: str) -> str:
        """It keeps its suffix, which may be all that tells its format."""
        path = self._added(name)
        safe = _safe(wanted.removeprefix(ADDED_PREFIX).removesuffix(path.suffix) + path.suffix)
        if (target := self.own(ADDED, safe.name)).exists() and not target.samefile(path):
            raise InputError(f"there is a file {ADDED_PREFIX}{safe} already")
        return ADDED_PREFIX + path.rename(target).name

    def replace(self, name: str, data: bytes) -> None:
        self.write(self._kept_copy(name), data)

    def remove(self, name: str) -> None:
        self._kept_copy(name).unlink()

    def write(self, path: Path, content: Any) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    def _kept_copy(self, name: str) -> Path:
        """A pasted text may exist nowhere else."""
        path = self._added(name)
        data = path.read_bytes()
        self.write(self._free_path(_REMOVED, path.name, data), data)
        return path

    def _added(self, name: str) -> Path:
        if not (path := self.path_of(name)).is_relative_to(self.own(ADDED)):
            raise InputError(f"{name} is a source of your own, which the desk never changes")
        return path

    def _free_path(self, folder: str, name: str, data: bytes) -> Path:
        given = _safe(name)
        names = (f"{given.stem}{f' {n}' * (n > 1)}{given.suffix}" for n in count(1))
        paths = (self.own(folder, name) for name in names)
        return next(path for path in paths if not path.exists() or path.read_bytes() == data)


@lru_cache(1 << 14)
def _order(name: str) -> Any:
    return name.startswith(ADDED_PREFIX), natural_order(Path(name))


def _safe(name: str) -> PurePath:
    """A name that began with a dot would be hidden from the shelf."""
    return PurePath(_UNSAFE.sub("_", name)[-60:].lstrip(". ~") or "text.txt")
