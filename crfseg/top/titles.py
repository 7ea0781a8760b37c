"""The titles that editions mark, as evidence for the top stage."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..features.bins import BinTable
from ..plumbing.arrays import Array
from ..tagging.index import hash_of

LONGEST = 8
_MULTIPLIER, _NOT_NEGATIVE = 0x2545F4914F6CDD1D, (1 << 63) - 1


class KnownTitles(NamedTuple):
    """For each, the binned odds that an edition marks it as a title where it occurs."""

    table: BinTable

    @staticmethod
    def of(keys: Array, bins: Array) -> KnownTitles:
        order = np.argsort(hashes := hash_of(keys))
        return KnownTitles(BinTable.of(hashes[order], bins[None, order]))

    def bins(self, folded: Array) -> Array:
        """Return (places, 16), for a title of each length that begins there, then that ends."""
        return at_both_ends([self.table.at(keys)[:, 0] for keys in title_keys(folded)])


def title_keys(folded: Array) -> Iterator[Array]:
    """Yield for each length the key of the characters from every place on."""
    keys = np.ones(len(folded), np.int64)
    for offset in range(LONGEST):
        yield (keys := (keys * _MULTIPLIER + np.roll(folded, -offset)) & _NOT_NEGATIVE)


def at_both_ends(beginning: list[Array]) -> Array:
    return np.stack([*beginning, *map(np.roll, beginning, range(LONGEST), strict=True)], axis=1)
