"""The gaps of a text: all that is known about the place after each character."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array

# Signs come in pairs, of two kinds. A byte counts both: each kind has four bits, from this one on.
QUOTES, TITLES = 0, 4
MOST_SIGNS = 15
# What the layout says of a gap.
FREE, SEALED = range(2)


class Gaps(NamedTuple):
    """Each array is (characters,) bytes.

    An opening sign is listed with the character that it stands before, so that the first character
    of a passage can have one.
    """

    marks: Array  # 0 for none
    closes: Array  # the closing signs after the character
    opens: Array  # the opening signs before it
    layout: Array

    @staticmethod
    def blank(size: int) -> "Gaps":
        return Gaps._make(np.zeros((len(Gaps._fields), size), np.uint8))

    @staticmethod
    def join(parts: Sequence["Gaps"]) -> "Gaps":
        return Gaps._make(map(np.concatenate, zip(*parts, strict=True)))

    @property
    def sealed(self) -> Array:
        """Which gaps take no new mark."""
        return self.layout == SEALED

    def take(self, at: Array | slice) -> "Gaps":
        return Gaps._make(v[at] if isinstance(at, slice) else v.take(at) for v in self)

    def sealing(self, at: Array) -> "Gaps":
        layout = self.layout.copy()
        layout[at] = SEALED
        return self._replace(layout=layout)


def sign_counts(signs: Array, kind: int) -> Array:
    """Return how many signs of one kind each entry of `opens` or `closes` has."""
    return signs >> kind & MOST_SIGNS
