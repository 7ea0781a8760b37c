"""Finding the files in a folder."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ...errors import InputError
from ...plumbing.files import describe, is_same
from .encoding import LARGEST_FILE, require_size

JOURNAL = ".crfseg-outputs"
_BLOCK = 1 << 20  # the Windows console refuses to be read for over 32 MB at once
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


class Found(NamedTuple):
    path: Path
    skipped: str = ""  # why it is passed over
    failed: str = ""  # why it cannot be read
    name: str = ""  # its path within the folder that was asked for


def walk(
    path: Path, *, leave_out: Path | None = None, above: tuple[Path, ...] = ()
) -> Iterator[Found]:
    """Yield a file, or the files below a folder in the order of their names. Links are followed."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISDIR(mode):
            usable = stat.S_ISREG(mode) or not above  # a pipe is read if it was asked for by name
            name = "/".join(path.parts[-max(len(above), 1) :])
            yield Found(path, "" if usable else "it is not a regular file", name=name)
        elif any(is_same(path, folder) for folder in above):
            yield Found(path, skipped="it links back to a folder above it")
        elif not (leave_out and is_same(path, leave_out)):
            for name in sorted(set(os.listdir(path)) - {JOURNAL}):  # noqa: PTH208
                if name.startswith((".", "~$")) or name.lower() in _CLUTTER:
                    yield Found(path / name, skipped="it is hidden, or a system file")
                else:
                    yield from walk(path / name, leave_out=leave_out, above=(*above, path))
    except OSError as error:
        yield Found(path, failed=describe(error))


def require_present(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return read_stream(file)


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise InputError("standard input is closed: name a file to read")
    return sys.stdin.buffer


def read_stream(file: BinaryIO) -> bytes:
    """Read to the end, but never much past the size limit."""
    if file.seekable():
        start = file.tell()
        size = file.seek(0, os.SEEK_END) - start
        require_size(size)
        file.seek(start)
        if size:
            return file.read()
    # A short block is the last. To ask again would make a terminal wait for a second Ctrl-D.
    blocks = [file.read(_BLOCK)]
    while len(blocks[-1]) == _BLOCK and len(blocks) * _BLOCK <= LARGEST_FILE:
        blocks.append(file.read(_BLOCK))
    return b"".join(blocks)
