"""Quotations and titles as spans of characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, spread
from .gaps import sign_counts
from .passages import Passages


class Pairs(NamedTuple):
    """Each array is (pairs,). A pair encloses the characters from `starts` up to `ends`."""

    starts: Array
    ends: Array
    kinds: Array  # QUOTES or TITLES
    depths: Array  # how many of its kind enclose it
    chances: Array

    @staticmethod
    def of(rows: Sequence[tuple[int, int, int, int]] = ()) -> "Pairs":
        columns = np.array(rows, np.int64).reshape(-1, 4).T
        return Pairs(*columns, np.ones(len(rows), np.float32))  # type: ignore[call-arg]

    @staticmethod
    def join(parts: Sequence["Pairs"]) -> "Pairs":
        return Pairs._make(map(np.concatenate, zip(Pairs.of(), *parts, strict=True)))

    def take(self, which: Array | slice) -> "Pairs":
        return Pairs._make(values[which] for values in self)

    def shifted(self, by: int) -> "Pairs":
        return self._replace(starts=self.starts + by, ends=self.ends + by)

    def covered(self, size: int) -> Array:
        """Which of so many characters lie in a pair."""
        inside = np.zeros(size, bool)
        inside[spread(self.starts, self.ends)] = True
        return inside


def existing_pairs(passages: Passages, kind: int) -> tuple[Pairs, Array]:
    """Return the pairs that the text has, inner ones first, and the passages where all pair up.

    A sign without a partner reaches to its passage's edge, as speech does that runs over several.
    """
    opens, closes = (sign_counts(s, kind) for s in (passages.gaps.opens, passages.gaps.closes))
    at, whole = np.flatnonzero(opens | closes), np.ones(passages.count, bool)
    owners = np.searchsorted(passages.bounds, at, side="right") - 1
    is_last = np.diff(owners, append=-1) != 0
    rows: list[tuple[int, int, int, int]] = []
    waiting: list[int] = []
    signs = (values.tolist() for values in (at, opens[at], closes[at], owners, is_last))
    for character, opening, closing, owner, last in zip(*signs, strict=True):
        waiting += [character] * opening
        for _ in range(closing):
            if not waiting:
                whole[owner], waiting = False, [passages.bounds[owner]]
            rows.append((waiting.pop(), character + 1, kind, len(waiting)))
        while last and waiting:
            whole[owner] = False
            rows.append((waiting.pop(), passages.bounds[owner + 1], kind, len(waiting)))
    return Pairs.of(rows), whole
