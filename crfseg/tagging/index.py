"""A hash table for arrays of integer keys."""

from functools import cached_property

import numpy as np

from ..plumbing.arrays import Array, count_values

# Odd, so hashing loses nothing.
MULTIPLIER = 0x9E3779B97F4A7C15
_DIRECT_LIMIT = 1 << 19
# A binary search is quicker for a few queries, and until there are enough to repay a directory.
_FEW, _ENOUGH = 200, 8192


class Index:
    """Numbers distinct non-negative keys from 1. Every other key gets 0."""

    def __init__(self, keys: Array) -> None:
        """Keys may come in any order. That of their hashes, which `of` gives, spares a sort."""
        self.keys, hashes = keys, hash_of(keys)
        self._numbers = None
        if (hashes[1:] < hashes[:-1]).any():
            order = np.argsort(hashes)
            hashes, self._numbers = hashes[order], np.append(0, order + 1)
        self._hashes = np.append(hashes, np.iinfo(np.uint64).max)
        self._asked = 0
        self._shift = np.uint64(63 - len(keys).bit_length())

    @staticmethod
    def of(values: Array, *, min_count: int = 1) -> Index:
        """Index the non-negative values that occur at least `min_count` times."""
        keys, counts = count_values(values)
        keys = keys[(counts >= min_count) & (keys >= 0)].astype(np.int64)
        return Index(keys[np.argsort(hash_of(keys))])

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, values: Array) -> Array:
        """Return the number of each value, in the same shape."""
        if self._direct is not None:
            return self._direct.take(np.add(values, 1, dtype=np.intp), mode="clip")
        hashes = hash_of(values).ravel()
        self._asked += len(hashes)
        if len(hashes) < _FEW or self._asked < _ENOUGH:
            rows = np.searchsorted(self._hashes, hashes)
            found = self._hashes[rows]
        else:
            rows = self._directory.take((hashes >> self._shift).view(np.int64)).astype(np.intp)
            found = self._hashes.take(rows)
            behind = np.flatnonzero(found < hashes)
            while len(behind):
                rows[behind] += 1
                found[behind] = probed = self._hashes.take(rows[behind])
                behind = behind[probed < hashes[behind]]
        rows += 1
        rows *= found == hashes
        return (rows if self._numbers is None else self._numbers.take(rows)).reshape(values.shape)

    @cached_property
    def _direct(self) -> Array | None:
        """For small keys, a plain array. Its first and last entries catch all outside its range."""
        if (largest := self.keys.max(initial=0)) >= _DIRECT_LIMIT:
            return None
        numbers = np.zeros(largest + 3, np.intp)
        numbers[self.keys + 1] = np.arange(1, len(self) + 1)
        return numbers

    @cached_property
    def _directory(self) -> Array:
        """Where the hashes with each prefix begin."""
        prefixes = (self._hashes[:-1] >> self._shift).view(np.int64)
        sizes = np.diff(prefixes, prepend=-1, append=1 << 64 - int(self._shift))
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)


def hash_of(values: Array, multiplier: int = MULTIPLIER) -> Array:
    """Return 64 bits for each value, of which the high ones are well mixed."""
    return values.astype(np.int64, copy=False).view(np.uint64) * np.uint64(multiplier)
