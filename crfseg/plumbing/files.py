"""Writing files so that nothing is lost, and where crfseg keeps its own."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` when the block ends without an error."""
    path = Path(path)
    if os.path.lexists(path):
        if path.exists() and not path.is_file():  # a device or pipe must not be renamed over
            with path.open("wb") as file:
                yield file
            return
        path = Path(os.path.realpath(path))  # write through a link
    # The name is fixed, so that a rerun clears away what a killed run left.
    partial = path.with_name(f".{path.name[:60]}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError):
            error.filename, error.filename2 = str(path), None
        raise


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


def is_same(first: PathLike, second: PathLike) -> bool:
    try:
        return Path(first).samefile(second)
    except OSError:
        return False


def describe(error: Exception) -> str:
    """Return the cause of an error in a user's words, without the path."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return str(error)


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("CRFSEG_CACHE") or user_cache_path("crfseg"))
