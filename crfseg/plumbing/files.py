"""Writing files so that nothing is lost, and where crfseg keeps its own."""

import os
import re
import stat
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ..errors import InputError

if TYPE_CHECKING:
    import sqlite3

type PathLike = str | os.PathLike[str]
type Paths = PathLike | Iterable[PathLike] | None


def as_paths(named: Paths) -> list[Path]:
    return list(map(Path, [named] if isinstance(named, str | os.PathLike) else named or ()))


@contextmanager
def replacing(path: PathLike, *, repeatable: bool = False) -> Iterator[BinaryIO]:
    """Open a file that takes the place and mode of `path` when the block ends without an error.

    It reaches the disk first, unless it replaces nothing and is `repeatable`: quick to make again.
    """
    path, mode = Path(path), None
    if os.path.lexists(path):
        if path.exists() and not path.is_file():  # a device or pipe must not be renamed over
            with path.open("wb") as file:
                yield file
            return
        path = Path(os.path.realpath(path))  # write through a link
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    # The name is fixed, so that a rerun clears away what a killed run left.
    partial = path.with_name(f".{path.name[:60]}.partial")
    try:
        _remove(partial)
        with partial.open("wb") as file:
            if mode is not None:
                partial.chmod(mode)
            yield file
            if mode is not None or not repeatable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException as error:
        with suppress(OSError):  # the first error is the one to report
            _remove(partial)
        if isinstance(error, OSError):
            error.filename, error.filename2 = str(path), None
        raise


def _remove(path: Path) -> None:
    """Windows deletes no file that is read-only."""
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        path.chmod(stat.S_IWRITE)
        path.unlink()


def require_output(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse, before any long work, an output file that is an input or cannot be written."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file to write")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")
    if any(is_same(path, source) for source in inputs):
        raise InputError(f"the output {path} is also an input: name another")


def identity(path: PathLike) -> Hashable | None:
    """Return what tells a file from all others under any of its names, or None if it is missing."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    # Some drives on Windows, such as network and cloud ones, give every file the number 0.
    if not status.st_ino:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


def stamp_of(path: Path) -> Hashable:
    """Return what changes whenever the file does, even if another is renamed into its place."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_same(first: PathLike, second: PathLike) -> bool:
    return (own := identity(first)) is not None and own == identity(second)


def describe(error: Exception) -> str:
    """Return the cause of an error in a user's words, without the path."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return str(error)


def read_only_database(path: Path) -> sqlite3.Connection:
    import sqlite3

    return sqlite3.connect(database_address(path.resolve().as_uri()), uri=True)


def database_address(uri: str) -> str:
    """SQLite takes no host in an address, so the server of a network share goes into its path."""
    return f"{re.sub('^file://(?!/)', 'file:////', uri)}?mode=ro"


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("CRFSEG_CACHE") or user_cache_path("crfseg"))
