"""Break statistics: how often other text breaks before, within and after each n-gram."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

import numpy as np

from ..corpora.corpus import Corpus
from ..plumbing.arrays import Array, count_values, run_starts
from ..tagging.index import Index, fingerprint
from ..tagging.modelfile import State
from ..tagging.stream import BLANK, Stream, ngrams
from .base import Column, Feature

LENGTHS = (1, 2, 3)
FOLDS = 10
_BREAK_RATE = 0.18
_STEPS_PER_LOG_ODDS, _STEPS = 1.5, 10
# Odds from a handful of cases deserve other weights than the same odds from hundreds.
_EVIDENCE = np.array([2, 4, 10, 40])


@dataclass(frozen=True)
class Counts:
    index: Index
    # (n-grams + 1, length + 2): breaks in each gap, from the one before it on; then occurrences.
    values: Array

    @staticmethod
    def of(keys: Array, patterns: Array, length: int, min_count: int = 1) -> "Counts":
        """`patterns` has a bit for each gap. Sorting it along with the key spares an argsort."""
        gaps = length + 1
        packed, counts = count_values((keys << gaps | patterns)[keys >= 0])
        starts = run_starts(packed >> gaps)
        sums = [counts * (packed >> gap & 1) for gap in range(gaps)]
        totals = [np.add.reduceat(c, starts).astype(np.int32) for c in [*sums, counts]]
        kept = totals[-1] >= min_count
        return Counts.from_rows(packed[starts[kept]] >> gaps, np.stack(totals, axis=1)[kept])

    @staticmethod
    def from_rows(keys: Array, rows: Array) -> "Counts":
        index = Index.of(keys)
        values = np.zeros((len(index) + 1, rows.shape[1]), np.int32)
        values[index.find(keys)] = rows
        return Counts(index, values)

    def at(self, keys: Array) -> Array:
        return self.values.take(self.index.find(keys), axis=0)

    def __add__(self, other: "Counts") -> "Counts":
        keys = Index.of(np.concatenate([self.index.keys, other.index.keys])).keys
        return Counts.from_rows(keys, self.at(keys) + other.at(keys))


@dataclass(frozen=True)
class Bins:
    """The bins of many n-grams at six bytes each, since the more it holds the better a model is.

    An n-gram is known by a 32-bit fingerprint, so about one unseen in 4,000 passes for another.
    """

    index: Index  # of fingerprints
    patterns: Array  # (n-grams + 1,) a row of `rows`
    rows: Array  # (distinct patterns, gaps)

    @staticmethod
    def of(counts: Counts, least: int) -> "Bins":
        kept = np.flatnonzero(counts.values[:, -1] >= least)
        fingerprints = fingerprint(counts.index.keys[kept - 1])
        index = Index.of(fingerprints)
        bins = np.zeros((len(index) + 1, counts.values.shape[1] - 1), np.uint8)
        bins[index.find(fingerprints)] = _to_bins(counts.values[kept], least)
        packed = bins @ 256 ** np.arange(bins.shape[1])
        _, firsts, patterns = np.unique(packed, return_index=True, return_inverse=True)
        return Bins(index, patterns.astype(np.min_scalar_type(len(firsts))), bins[firsts])

    def at(self, keys: Array) -> Array:
        return self.rows.take(self.patterns.take(self.index.find(fingerprint(keys))), axis=0)


class BreakStatistics(Feature):
    """The binned log-odds of a break in the current gap, for each 1- to 3-gram that touches it.

    They are counted on the training corpus and on `other`, a corpus that is not trained on. The CRF
    learns from counts that leave out a passage's own fold, so that they are no better a guide in
    training than in use. An n-gram counts once it has been seen as often as `min_counts` says.
    """

    def __init__(self, other: Corpus | None = None, *, min_counts: tuple[int, ...] = (1, 1, 2)):
        self.min_counts = tuple(min_counts)
        self._other, self._other_digest = other, other.digest() if other else None
        self._background: list[Counts] = []
        self._counts: list[Counts] = []
        self._bins: list[Bins] = []

    def prepare(self, corpus: Corpus) -> "BreakStatistics":
        """Count the other text, less any passage of `corpus`, which would give its answers away."""
        if self._other is None:
            return self
        self._other.require_marks()
        prepared, other = copy(self), self._other.without(corpus)
        prepared._other = None
        if other.size:
            stream = Stream(other.passages, max(LENGTHS))
            # In a large corpus, most trigrams occur once and would only fill the memory.
            prepared._background = [
                Counts.of(*_observe(stream, other, length), length, min(least, 2))
                for length, least in zip(LENGTHS, self.min_counts, strict=True)
            ]
        return prepared

    def fit(self, corpus: Corpus) -> "BreakStatistics":
        fitted, stream = copy(self.prepare(corpus)), Stream(corpus.passages, max(LENGTHS))
        fitted._counts, fitted._bins = [], []
        for length, least in zip(LENGTHS, self.min_counts, strict=True):
            counts = Counts.of(*_observe(stream, corpus, length), length)
            if fitted._background:
                counts += fitted._background[length - 1]
            fitted._counts.append(counts)
            fitted._bins.append(Bins.of(counts, least))
        return fitted

    def columns(self, stream: Stream) -> Iterator[Column]:
        for length, bins in zip(LENGTHS, self._bins, strict=True):
            yield from _columns(bins.at(ngrams(stream.folded, length)), length)

    def training_columns(self, stream: Stream, corpus: Corpus) -> Iterator[Column]:
        folds = stream.place(np.repeat(corpus.folds(FOLDS), corpus.passages.lengths), -1)
        for length, least, total in zip(LENGTHS, self.min_counts, self._counts, strict=True):
            keys, patterns = _observe(stream, corpus, length)
            counts = total.at(keys)
            for fold in range(folds.max() + 1):
                own = np.flatnonzero(folds == fold)
                counts[own] -= Counts.of(keys[own], patterns[own], length).at(keys[own])
            yield from _columns(_to_bins(counts, least), length)

    def settings(self) -> State:
        return {"other": self._other_digest, "min_counts": self.min_counts}

    def tables(self) -> State:
        return {
            "ngrams": [[b.index.keys.astype(np.uint32), b.patterns, b.rows] for b in self._bins]
        }

    def restore(self, settings: State, tables: State) -> "BreakStatistics":
        restored = BreakStatistics(min_counts=settings["min_counts"])
        restored._other_digest = settings["other"]
        restored._bins = [Bins(Index(keys), *rest) for keys, *rest in tables["ngrams"]]
        return restored


def _observe(stream: Stream, corpus: Corpus, length: int) -> tuple[Array, Array]:
    """Return each position's n-gram, or -1 if it has a blank, and a bit for each gap's break."""
    breaks = stream.place(corpus.passages.break_mask().view(np.uint8), 1)
    keys, patterns = ngrams(stream.folded, length), np.roll(breaks, 1)
    for offset in range(length):
        keys[np.roll(stream.source == BLANK, -offset)] = -1
        patterns |= np.roll(breaks, -offset) << offset + 1
    return keys, patterns


def _to_bins(counts: Array, least: int) -> Array:
    """Return a bin for each gap of each row of counts; 0 stands for too few cases."""
    breaks, seen = counts[:, :-1].astype(np.float32), counts[:, -1:]
    log_odds = np.log((breaks + _BREAK_RATE) / (seen - breaks + 1 - _BREAK_RATE))
    steps = np.clip(np.round(log_odds * _STEPS_PER_LOG_ODDS), -_STEPS, _STEPS) + _STEPS
    evidence = np.searchsorted(_EVIDENCE, seen, side="right")
    return ((1 + steps + evidence * (2 * _STEPS + 1)) * (seen >= least)).astype(np.uint8)


def _columns(bins: Array, length: int) -> Iterator[Column]:
    """Each gap of an n-gram is read from where that gap is the current one."""
    for gap in range(length + 1):
        yield Column("odds", bins[:, gap], (1 - gap,), length, _spell)


def _spell(value: int) -> str:
    if not value:
        return "unseen"
    evidence, step = divmod(value - 1, 2 * _STEPS + 1)
    return f"{(step - _STEPS) / _STEPS_PER_LOG_ODDS:+.1f}/{[1, *_EVIDENCE][evidence]}+"
