"""Counting how often a corpus breaks in and around each n-gram, work by work."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, run_starts
from ..plumbing.threads import thread_map
from ..tagging.index import hash_of
from ..tagging.stream import ngrams, ngrams_at
from ..text.lexicon import fold
from ..text.passages import Passages

# The low bits of a hash make way for a work's number, so that one sort groups by both.
_WORK_MASK = np.uint64((1 << 24) - 1)
# N-grams are counted in shards of about this many cases, by their hashes, which bounds memory.
_SHARD, _MOST_SHARD_BITS, _NO_SHARD = 3_000_000, 7, 255
WEIGHT, WORKS = -2, -1


@dataclass(frozen=True)
class Counts:
    """A work that has an n-gram c times weighs √c, so that one book's names do not rule."""

    hashes: Array  # (n-grams,) ascending
    # (length + 3, n-grams): the weight of the breaks in each gap, from the one before the n-gram
    # on; then WEIGHT, that of all cases; then the number of WORKS.
    values: Array

    @staticmethod
    def summed(hashes: Array, values: Array) -> tuple[Counts, Array]:
        """Add up the columns of equal hashes, which ascend. Also return where each one went."""
        starts = run_starts(hashes)
        owners = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(hashes)))
        sums = np.array([np.bincount(owners, row) for row in values], np.float32)
        return Counts(hashes[starts], sums), owners

    @staticmethod
    def join(parts: list[Counts]) -> Counts:
        return Counts(np.hstack([p.hashes for p in parts]), np.hstack([p.values for p in parts]))

    def in_works(self, least: int) -> Counts:
        kept = self.values[WORKS] >= least
        return Counts(self.hashes[kept], self.values.compress(kept, axis=1))


class Shard(NamedTuple):
    totals: Counts
    others: Array  # as `Counts.values`, for each n-gram of each work, less that work
    positions: Array  # (cases,) the character at which each case begins
    columns: Array  # (cases,) into `others`


class Counter:
    """The arrays have an entry for each character."""

    def __init__(self, passages: Passages, breaks: Array, works: Array) -> None:
        self._passages, self._works = passages, works
        self._breaks, self._folded = breaks.view(np.uint8), fold(passages.codes)
        self._bits = min((passages.size // _SHARD).bit_length(), _MOST_SHARD_BITS)

    def shards(self, length: int, background: Counts | None) -> Iterator[Shard]:
        """Count the n-grams of one length, on top of `background`, in the order of their hashes."""
        numbers, count = self._shard_numbers(length), 1 << self._bits
        earlier = self._number(background.hashes) if background else np.zeros(0, np.uint8)
        edges = np.searchsorted(earlier, np.arange(count + 1))

        def count_shard(number: int) -> Shard:
            part = slice(edges[number], edges[number + 1])
            before = background and Counts(background.hashes[part], background.values[:, part])
            return self._count(np.flatnonzero(numbers == number), length, before)

        with thread_map(count) as run:
            for first in range(0, count, 2):
                yield from run(count_shard, range(first, min(first + 2, count)))

    def _number(self, hashes: Array) -> Array:
        return (hashes >> np.uint64(56)).astype(np.uint8) >> 8 - self._bits

    def _shard_numbers(self, length: int) -> Array:
        numbers = np.empty(self._passages.size, np.uint8)
        for start in range(0, len(numbers), _SHARD):
            keys = ngrams(self._folded[start : start + _SHARD + length], length)[:_SHARD]
            numbers[start : start + _SHARD] = self._number(hash_of(keys))
        for offset in range(length - 1):  # no n-gram runs on into the next passage
            numbers[np.maximum(self._passages.lasts - offset, 0)] = _NO_SHARD
        return numbers

    def _count(self, positions: Array, length: int, background: Counts | None) -> Shard:
        keys = hash_of(ngrams_at(self._folded, positions, length)) & ~_WORK_MASK
        keys |= self._works[positions].astype(np.uint64)
        breaks = [self._breaks[positions + gap - 1] for gap in range(length + 1)]
        order = np.argsort(keys)
        cases, columns = Counts.summed(keys[order], np.take(breaks, order, axis=1))
        weights = np.sqrt(np.bincount(columns), dtype=np.float32)
        own = np.vstack([cases.values / weights, weights, np.ones_like(weights)])
        totals, owners = Counts.summed(cases.hashes & ~_WORK_MASK, own)
        if background:
            both = Counts.join([totals, background])
            merged = np.argsort(both.hashes, kind="stable")
            summed = Counts.summed(both.hashes[merged], both.values.take(merged, axis=1))[0]
            totals, owners = summed, np.searchsorted(summed.hashes, totals.hashes)[owners]
        return Shard(totals, totals.values.take(owners, axis=1) - own, positions[order], columns)
