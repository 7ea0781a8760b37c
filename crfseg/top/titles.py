"""The titles that editions mark, as evidence for the top stage."""

from typing import NamedTuple

import numpy as np

from ..features.bins import BinTable
from ..plumbing.arrays import Array
from ..tagging.index import hash_of

LONGEST = 8
_MULTIPLIER = 0x2545F4914F6CDD1D


class KnownTitles(NamedTuple):
    """For each, the binned odds that an edition marks it as a title where it occurs."""

    table: BinTable

    @staticmethod
    def of(keys: Array, bins: Array) -> KnownTitles:
        order = np.argsort(hashes := hash_of(keys))
        return KnownTitles(BinTable.of(hashes[order], bins[None, order]))

    def bins(self, folded: Array) -> Array:
        """Return (places, 16), for a title of each length that begins there, then that ends."""
        bins, keys = np.empty((2 * LONGEST, len(folded)), np.uint8), np.ones(len(folded), np.int64)
        for offset in range(LONGEST):
            keys = keys * _MULTIPLIER + np.roll(folded, -offset)
            bins[offset] = self.table.at(keys)[:, 0]
            bins[LONGEST + offset] = np.roll(bins[offset], offset)
        return bins.T.copy()
