"""The gaps of a text: all that is known about the place after each character."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array

# One byte counts the signs of two kinds of span, in four bits for each.
_SIGN_BITS, _MOST_SIGNS = 4, 15
# What the layout says of a gap: nothing, that it takes no new mark, or a probability between these.
# At a passage's end that is the probability of a mark; elsewhere, that the layout means a break.
FREE, SEALED = 0, 255
_STEPS_PER_LOG_ODDS = JOIN_STEPS = 16
# Above every probability, an edition says how many closing quotation marks precede the gap's mark.
BEFORE_QUOTES, MOST_QUOTES_BEFORE = 252, 2


class Gaps(NamedTuple):
    """Each array is (characters,) bytes.

    An opening sign is listed with the character that it stands before, so that the first character
    of a passage can have one.
    """

    marks: Array  # 0 for none
    closes: Array  # the closing signs after the character
    opens: Array  # the opening signs before it
    layout: Array
    joins: Array  # how far a listed word speaks against a break, as log-odds times JOIN_STEPS

    @staticmethod
    def blank(size: int) -> Gaps:
        return Gaps._make(np.zeros((len(Gaps._fields), size), np.uint8))

    @staticmethod
    def join(parts: Sequence[Gaps]) -> Gaps:
        return Gaps._make(map(np.concatenate, zip(*parts, strict=True)))

    @property
    def sealed(self) -> Array:
        """Which gaps take no new mark."""
        return self.layout == SEALED

    def take(self, at: Array | slice) -> Gaps:
        return Gaps._make(v[at] if isinstance(at, slice) else v.take(at) for v in self)

    def sealing(self, at: Array) -> Gaps:
        layout = self.layout.copy()
        layout[at] = SEALED
        return self._replace(layout=layout)


def to_layout(chances: Array) -> Array:
    clipped = np.clip(chances, 5e-4, 1 - 5e-4)
    return np.round(np.log(clipped / (1 - clipped)) * _STEPS_PER_LOG_ODDS + 128).astype(np.uint8)


def layout_chances(layout: Array) -> Array:
    return 1 / (1 + np.exp((128.0 - layout) / _STEPS_PER_LOG_ODDS))


def has_mark_order(layout: Array) -> Array:
    return (layout >= BEFORE_QUOTES) & (layout != SEALED)


def sign_counts(signs: Array, kind: int) -> Array:
    """Return how many signs of one kind each entry of `opens` or `closes` has."""
    return signs >> _SIGN_BITS * kind & _MOST_SIGNS


def packed_signs(counts: Array, kind: int) -> Array:
    """The inverse of `sign_counts`. The results for several kinds are joined with `|`."""
    return (np.minimum(counts, _MOST_SIGNS) << _SIGN_BITS * kind).astype(np.uint8)
