"""Passages: all that a model sees of a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, group, spread, to_bounds, to_string
from .gaps import Gaps


@dataclass(frozen=True, eq=False)
class Passages:
    """Runs of characters that are read apart from each other, laid end to end.

    Gap i is the place after character i. No passage is empty.
    """

    codes: Array  # (characters,) code points, as in the source
    gaps: Gaps
    bounds: Array  # (passages + 1,) where each passage starts, then the total

    @property
    def marks(self) -> Array:
        return self.gaps.marks

    @property
    def size(self) -> int:
        return len(self.codes)

    @property
    def count(self) -> int:
        return len(self.bounds) - 1

    @property
    def lengths(self) -> Array:
        return self.bounds[1:] - self.bounds[:-1]

    @property
    def lasts(self) -> Array:
        """The gap that ends each passage."""
        return self.bounds[1:] - 1

    def first_mask(self) -> Array:
        first = np.zeros(self.size, bool)
        first[self.bounds[:-1]] = True
        return first

    def break_mask(self) -> Array:
        """Which gaps are known to be breaks: those with a mark, and each passage's end."""
        breaks = self.marks > 0
        breaks[self.lasts] = True
        return breaks

    def strings(self) -> list[str]:
        text = to_string(self.codes)
        return [text[start:end] for start, end in pairwise(self.bounds.tolist())]

    def bare(self) -> Passages:
        """Return the characters alone."""
        return replace(self, gaps=Gaps.blank(self.size))

    def with_marks(self, marks: Array) -> Passages:
        return replace(self, gaps=self.gaps._replace(marks=marks))

    def spans(self, starts: Array, ends: Array) -> Passages:
        """Return the given ranges of characters, each as a passage."""
        positions = spread(starts, ends)
        return Passages(
            self.codes.take(positions), self.gaps.take(positions), to_bounds(ends - starts)
        )

    def take(self, indices: Array) -> Passages:
        return self.spans(self.bounds[:-1][indices], self.bounds[1:][indices])

    def chunks(self, size: int) -> Iterator[Passages]:
        """Yield whole passages in order, about `size` characters at a time."""
        for first, last in group(self.bounds, size):
            part, bounds = slice(*self.bounds[[first, last]]), self.bounds[first : last + 1]
            yield Passages(self.codes[part], self.gaps.take(part), bounds - bounds[0])

    @staticmethod
    def join(parts: Sequence[Passages]) -> Passages:
        if len(parts) == 1:
            return parts[0]
        if not parts:
            return Passages(np.zeros(0, np.int32), Gaps.blank(0), to_bounds([]))
        return Passages(
            np.concatenate([part.codes for part in parts]),
            Gaps.join([part.gaps for part in parts]),
            to_bounds(np.concatenate([part.lengths for part in parts])),
        )


class Windows(NamedTuple):
    """Ranges of characters, (windows,) each: a window reads start:end and answers for its core."""

    owners: Array  # which of the cut ranges it comes from
    starts: Array
    ends: Array
    core_starts: Array
    core_ends: Array

    @staticmethod
    def cut(starts: Array, ends: Array, size: int, overlap: int) -> Windows:
        """Cut each range into equal cores of at most `size`, with context from that range only."""
        counts = -((starts - ends) // size)
        owners = np.repeat(np.arange(len(counts)), counts)
        first, last, count = starts[owners], ends[owners], counts[owners]
        index = spread(np.zeros_like(counts), counts)
        core_starts = first + (last - first) * index // count
        core_ends = first + (last - first) * (index + 1) // count
        reach = np.maximum(core_starts - overlap, first), np.minimum(core_ends + overlap, last)
        return Windows(owners, *reach, core_starts, core_ends)

    def take(self, which: Array | slice) -> Windows:
        return Windows._make(values[which] for values in self)
