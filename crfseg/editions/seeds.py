"""Finding the short stretches that two texts share."""

from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, spread
from ..tagging.index import MULTIPLIER

SEED = 5
# A stretch that the edition has more often than this does not tell where we are. It may be part of
# a refrain, though, and then its first places are as good as any.
_MOST_PLACES, _PLACES_OF_A_REFRAIN = 8, 2
_PLACE_MASK = np.uint64((1 << 29) - 1)
LONGEST_TEXT = int(_PLACE_MASK)


class Stretches(NamedTuple):
    """Each array is (stretches,), in the order of `starts`."""

    starts: Array  # in the source
    places: Array  # in the edition
    lengths: Array


class SeedIndex:
    """Every run of SEED characters of an edition, as a hash with its place in the low bits."""

    def __init__(self, folded: Array) -> None:
        self._entries = _hashes(folded)
        self._entries |= np.arange(len(self._entries), dtype=np.uint64)
        self._entries.sort()

    def shared(self, folded: Array) -> Stretches:
        """A rare collision of hashes does no harm, since a stretch alone carries nothing."""
        hashes = _hashes(folded)
        order = np.argsort(hashes)  # a search in order is kind to the cache
        firsts = np.searchsorted(self._entries, hashes[order])
        counts = np.searchsorted(self._entries, hashes[order] | _PLACE_MASK, side="right") - firsts
        counts[counts > _MOST_PLACES] = _PLACES_OF_A_REFRAIN
        starts = np.repeat(order, counts)
        places = (self._entries[spread(firsts, firsts + counts)] & _PLACE_MASK).astype(np.int64)
        # Seeds in a row on one diagonal make one stretch.
        along = np.sort((places - starts + len(folded)) * (len(folded) + 1) + starts)
        heads = np.flatnonzero(np.diff(along, prepend=-2) != 1)
        diagonals, starts = np.divmod(along[heads], len(folded) + 1)
        lengths, order = np.diff(heads, append=len(along)) + SEED - 1, np.argsort(starts)
        return Stretches(starts[order], (diagonals + starts - len(folded))[order], lengths[order])


def _hashes(folded: Array) -> Array:
    hashes = np.zeros(max(len(folded) - SEED + 1, 0), np.uint64)
    for offset in range(SEED):
        hashes += folded[offset : offset + len(hashes)].astype(np.uint64)
        hashes *= np.uint64(MULTIPLIER)
    hashes &= ~_PLACE_MASK
    return hashes
