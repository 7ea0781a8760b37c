"""Two settings of the C library that Python does not expose."""

import ctypes
import sys
from functools import cache

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3
_MEGABYTE = 1 << 20


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


def seed_rand(seed: int) -> None:
    """Seed `rand()`, with which CRFsuite shuffles its data."""
    _library().srand(ctypes.c_uint(seed + 1))  # glibc reads 0 as 1


@cache
def keep_freed_memory() -> None:
    """Have glibc keep up to 256 MB of freed memory for reuse.

    Otherwise it hands each batch's arrays back to the system, and faulting them in again takes
    up to a third of the time. It cannot be undone, so it is for our own processes only.
    """
    if sys.platform == "linux" and hasattr(_library(), "mallopt"):
        _library().mallopt(_MMAP_THRESHOLD, 32 * _MEGABYTE)
        _library().mallopt(_TRIM_THRESHOLD, 256 * _MEGABYTE)
        _library().mallopt(_TOP_PAD, 64 * _MEGABYTE)
