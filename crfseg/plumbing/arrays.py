"""Array types, and the conversions between strings, spans and arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
CODE_POINTS = 0x110000


def to_codes(text: str) -> Array:
    """Return the code points of a string, read-only."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")


def to_string(codes: Array) -> str:
    return str(np.ascontiguousarray(codes, "<i4").data, "utf-32-le", "surrogatepass")


def to_bounds(lengths: Any) -> Array:
    """Return where each of several pieces starts when laid end to end, then the total."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=bounds[1:])
    return bounds


def spread(starts: Array, ends: Array) -> Array:
    """Return the ranges from each start to its end, joined."""
    bounds = to_bounds(lengths := ends - starts)
    positions = (starts - bounds[:-1]).repeat(lengths)
    positions += np.arange(bounds[-1])
    return positions


def preceding(values: Array, first: Any = 0) -> Array:
    """Return the value before each. On short arrays, np.roll and np.diff take ten times as long."""
    shifted = np.empty_like(values)
    shifted[:1], shifted[1:] = first, values[:-1]
    return shifted


def following(values: Array, last: Any = 0) -> Array:
    """Return the value after each."""
    shifted = np.empty_like(values)
    shifted[:-1], shifted[-1:] = values[1:], last
    return shifted


def group(bounds: Array, size: int) -> Iterator[tuple[int, int]]:
    """Yield ranges of consecutive pieces, each range just reaching `size` in all."""
    first, count = 0, len(bounds) - 1
    while first < count:
        last = min(int(np.searchsorted(bounds, bounds[first] + size)), count)
        yield first, last
        first = last


def run_starts(ordered: Array) -> Array:
    """Return where each run of equal values starts."""
    first = np.empty(len(ordered), bool)
    first[:1], first[1:] = True, ordered[1:] != ordered[:-1]
    return first.nonzero()[0]


def count_values(values: Array) -> tuple[Array, Array]:
    """Return the distinct values in order, and how often each occurs."""
    ordered = np.sort(values, axis=None)
    starts = run_starts(ordered)
    return ordered[starts], np.diff(starts, append=len(ordered))


def byte_to_code_offsets(utf8: bytes, offsets: Array) -> Array:
    """Return how many code points come before each of these byte offsets."""
    begins = np.frombuffer(utf8, np.uint8) & 0xC0 != 0x80
    before = np.zeros(len(utf8) + 1, np.int32)
    np.cumsum(begins, out=before[1:])
    return before.take(offsets).astype(np.int64)
