"""Break statistics: how often other text breaks before, within and after each n-gram."""

from collections.abc import Iterator
from copy import copy
from functools import partial

import numpy as np

from ..corpora.corpus import Corpus
from ..plumbing.arrays import Array, spread, to_bounds
from ..tagging.modelfile import State
from ..tagging.stream import Stream, ngrams
from .base import Column, Feature
from .bins import EVIDENCE, UNSEEN, BinTable, spell_bin, to_bins
from .counting import Counter, Counts

LENGTHS = (1, 2, 3)


class BreakStatistics(Feature):
    """The binned log-odds of a break in the current gap, for each 1- to 3-gram that touches it.

    They are counted on the training corpus and on `other`, a corpus that is not trained on. A model
    learns from counts that leave out a passage's own work, so that they are no better a guide in
    training than in use. An n-gram counts once it is in as many works as `least_works` says.
    """

    def __init__(
        self,
        other: Corpus | None = None,
        *,
        least_works: tuple[int, ...] = (1, 1, 1),
    ) -> None:
        self.least_works = tuple(least_works)
        self.evidence: tuple[int, ...] = EVIDENCE
        self._other, self._other_digest = other, other.digest() if other else None
        self._background: dict[int, Counts] = {}
        self._tables: list[BinTable] = []
        # The corpus that it was fitted on, and for each length its (gaps, characters) bins.
        self._fitted_on = ""
        self._left_out: list[Array] = []

    def prepare(self, corpus: Corpus) -> BreakStatistics:
        """Count the other text, less any passage of `corpus`, which would give its answers away."""
        if self._other is None:
            return self
        prepared, other = copy(self), self._other.punctuated().without(corpus)
        prepared._other, prepared._background = None, {}
        if other.size:
            counter = _counter(other)
            for length in LENGTHS:
                # In a large corpus, most trigrams are in one work and would only fill the memory.
                least = 2 if length == 3 else 1
                parts = [shard.totals.in_works(least) for shard in counter.shards(length, None)]
                prepared._background[length] = Counts.join(parts)
        return prepared

    def fit(self, corpus: Corpus) -> BreakStatistics:
        if (digest := corpus.digest()) == self._fitted_on:
            return self
        fitted, counter = copy(self.prepare(corpus)), _counter(corpus)
        fitted._fitted_on, fitted._tables, fitted._left_out = digest, [], []
        for length, least in zip(LENGTHS, self.least_works, strict=True):
            left_out = np.full((length + 1, corpus.size), UNSEEN, np.uint8)
            hashes, bins = [], []
            for shard in counter.shards(length, fitted._background.get(length)):
                for gap, values in enumerate(to_bins(shard.others, least)):
                    left_out[gap, shard.positions] = values.take(shard.columns)
                kept = shard.totals.in_works(least)
                binned = to_bins(kept.values, least)
                hashes.append(kept.hashes[binned[0] != UNSEEN])
                bins.append(binned[:, binned[0] != UNSEEN])
            fitted._tables.append(BinTable.of(np.hstack(hashes), np.hstack(bins)))
            fitted._left_out.append(left_out)
        return fitted

    def narrowed(self, corpus: Corpus, documents: Array) -> BreakStatistics:
        """Return it as counted on all of `corpus`, for training on `corpus.take(documents)`."""
        narrow, bounds = copy(self.fit(corpus)), to_bounds(corpus.lengths)
        positions = spread(bounds[documents], bounds[documents + 1])
        narrow._left_out = [bins.take(positions, axis=1) for bins in narrow._left_out]
        narrow._fitted_on = corpus.take(documents).digest()
        return narrow

    def columns(self, stream: Stream) -> Iterator[Column]:
        for length, table in zip(LENGTHS, self._tables, strict=True):
            for gap, bins in enumerate(table.at(ngrams(stream.folded, length)).T):
                yield self._column(bins, length, gap)

    def training_columns(self, stream: Stream, corpus: Corpus) -> Iterator[Column]:
        for length, left_out in zip(LENGTHS, self._left_out, strict=True):
            for gap, bins in enumerate(left_out):
                yield self._column(stream.place(bins, UNSEEN), length, gap)

    def settings(self) -> State:
        return {"other": self._other_digest, "least_works": self.least_works}

    def tables(self) -> State:
        return {"ngrams": [table.state() for table in self._tables], "evidence": self.evidence}

    def restore(self, settings: State, tables: State) -> BreakStatistics:
        restored = BreakStatistics(least_works=settings["least_works"])
        restored._other_digest, restored.evidence = settings["other"], tuple(tables["evidence"])
        restored._tables = [BinTable(**table) for table in tables["ngrams"]]
        return restored

    def _column(self, bins: Array, length: int, gap: int) -> Column:
        """Each gap of an n-gram is read from where that gap is the current one."""
        return Column("odds", bins, (1 - gap,), length, partial(spell_bin, self.evidence))


def _counter(corpus: Corpus) -> Counter:
    return Counter(corpus.passages, corpus.passages.break_mask(), corpus.works())
