"""Counts as bins of one byte, and the table that holds the bins of millions of n-grams."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..plumbing.arrays import Array, run_starts
from ..tagging.index import MULTIPLIER, hash_of
from ..tagging.modelfile import State
from .counting import WEIGHT, WORKS

UNSEEN = 0
_BREAK_RATE = 0.18
_STEPS_PER_LOG_ODDS, _STEPS = 1.5, 10
# Odds from a handful of cases deserve other weights than the same odds from hundreds.
EVIDENCE = (1, 2, 3, 4, 6, 10, 20, 50, 200)
_TAIL_BITS = 16


def to_bins(counts: Array, least_works: int) -> Array:
    """(gaps + 2, n) values of `Counts` to (gaps, n) bins."""
    seen = np.maximum(counts[WEIGHT], 1)
    breaks = np.clip(counts[:WEIGHT], 0, seen)
    log_odds = np.log((breaks + _BREAK_RATE) / (seen - breaks + 1 - _BREAK_RATE))
    steps = np.clip(np.round(log_odds * _STEPS_PER_LOG_ODDS), -_STEPS, _STEPS) + _STEPS
    # The allowance keeps the rounding of a subtraction from showing which work was left out.
    evidence = np.searchsorted(EVIDENCE, seen + 0.01).astype(np.uint8) - 1
    bins = 1 + steps.astype(np.uint8) + evidence * (2 * _STEPS + 1)
    return bins * (counts[WORKS] >= least_works)


def spell_bin(evidence: tuple[int, ...], value: int) -> str:
    if value == UNSEEN:
        return "unseen"
    level, step = divmod(value - 1, 2 * _STEPS + 1)
    return f"{(step - _STEPS) / _STEPS_PER_LOG_ODDS:+.1f}/{evidence[level]}+"


def bin_measures(evidence: tuple[int, ...]) -> Array:
    """Return (bins, 3), for a network: the log-odds, the evidence and their product, near ±1."""
    levels, steps = np.divmod(np.arange(len(evidence) * (2 * _STEPS + 1)), 2 * _STEPS + 1)
    odds, trust = (steps - _STEPS + 2) / 4, (1 + np.log(evidence)[levels]) / 4
    measures = np.stack([odds, trust, odds * trust], axis=1)
    return np.vstack([np.zeros(3), measures]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class BinTable:
    """About four bytes an n-gram, since the more it holds the better a model is.

    An n-gram is known by the high bits of its hash: the first pick a bucket, and the last 16 are
    its tail. So about one unseen n-gram in 15,000 passes for another.
    """

    multiplier: int  # of the hash, so that a saved table does not depend on ours
    bits: int  # how many of the hash's are known
    sizes: Array  # (buckets,) a power of two
    tails: Array  # (n-grams,) ascending within a bucket
    patterns: Array  # (n-grams,) a row of `rows`
    rows: Array  # (distinct patterns, gaps) bins; the first row is UNSEEN

    def __post_init__(self) -> None:
        if len(self.tails) != len(self.patterns) or len(self.sizes).bit_count() != 1:
            raise ValueError("the arrays of a table of statistics do not fit each other")

    @staticmethod
    def of(
        hashes: Array, bins: Array, multiplier: int = MULTIPLIER, known_bits: int = 40
    ) -> BinTable:
        """`hashes` ascend, and `bins` is (gaps, n-grams)."""
        bucket_bits = max(len(hashes).bit_length() - 3, 16)
        bits = min(bucket_bits + _TAIL_BITS, known_bits)
        prints = (hashes >> np.uint64(64 - bits)).view(np.int64)
        kept = run_starts(prints)
        sizes = np.bincount(prints[kept] >> bits - bucket_bits, minlength=1 << bucket_bits)
        packed = np.zeros((len(kept) + 1, 4), np.uint8)
        packed[1:, : len(bins)] = bins.T[kept]
        rows, patterns = np.unique(packed.view("<u4")[:, 0], return_inverse=True)
        return BinTable(
            multiplier,
            bits,
            sizes.astype(np.min_scalar_type(sizes.max())),
            prints[kept].astype(np.uint16),
            patterns[1:].astype(np.min_scalar_type(len(rows))),
            rows.view(np.uint8).reshape(-1, 4)[:, : len(bins)].copy(),
        )

    def at(self, keys: Array) -> Array:
        """Return (keys, gaps) bins."""
        if not len(self.tails):
            return self.rows.take(np.zeros_like(keys), axis=0)
        prints = (hash_of(keys, self.multiplier) >> np.uint64(64 - self.bits)).view(np.int64)
        buckets = prints >> self.bits + 1 - len(self.sizes).bit_length()
        starts, ends = self._starts.take(buckets), self._starts[1:].take(buckets)
        tails = prints & (1 << _TAIL_BITS) - 1
        places = self._nearest(tails, starts, ends)
        is_known = (self.tails.take(places, mode="clip") == tails) & (starts < ends)
        return self.rows.take(self.patterns.take(places, mode="clip") * is_known, axis=0)

    def state(self) -> State:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def _nearest(self, tails: Array, starts: Array, ends: Array) -> Array:
        """Tails are spread evenly over a bucket, so most lie where that puts them, or beside it."""
        places = starts + ((ends - starts) * tails >> _TAIL_BITS)
        steps = np.sign(tails - self.tails.take(places, mode="clip"))
        rooms = (places - starts) * (steps < 0) + (ends - 1 - places) * (steps > 0)
        going = (rooms > 0).nonzero()[0]
        while len(going):
            own = steps.take(going)
            places[going] = ahead = places.take(going) + own
            rooms[going] = left = rooms.take(going) - 1
            is_short = (tails.take(going) - self.tails.take(ahead)) * own > 0
            going = going.take((is_short & (left > 0)).nonzero()[0])
        return places

    @cached_property
    def _starts(self) -> Array:
        starts = np.zeros(len(self.sizes) + 1, np.int32)
        starts[1:] = self.sizes
        return np.cumsum(starts, out=starts)
