"""Which stretches of a corpus each step of training reads, and what is hidden in them."""

from functools import lru_cache

import numpy as np

from ..corpora.corpus import Corpus
from ..plumbing.arrays import Array, to_bounds
from ..tagging.stream import Stream
from .network import Inputs
from .settings import Schedule
from .vocabulary import UNKNOWN


class Batches:
    """Rows are windows on the stream, so they are always full. Every epoch cuts it elsewhere.

    Windows lie closer together in a document of more weight. A batch depends on the seed and its
    number alone, which is what lets a run be resumed.
    """

    def __init__(self, corpus: Corpus, stream: Stream, schedule: Schedule, seed: int) -> None:
        self._schedule, self._seed, self._size = schedule, seed, len(stream)
        self._edges = corpus.passages.bounds[corpus.bounds] + corpus.bounds * stream.margin
        weights = [document.weight for document in corpus.documents]
        self._weighted_edges = to_bounds(np.ceil(np.diff(self._edges) * weights).astype(int))
        self.per_epoch = -(-int(self._weighted_edges[-1]) // (schedule.unit * schedule.batch))
        self._window_starts = lru_cache(1)(self._shuffle)

    def positions(self, step: int) -> Array:
        """Return a step's batch as (steps, rows) positions in the stream."""
        epoch, index = divmod(step, self.per_epoch)
        starts = self._window_starts(epoch)[index :: self.per_epoch]
        return (starts + np.arange(self._schedule.unit)[:, None]) % self._size

    def documents(self, positions: Array) -> Array:
        return np.searchsorted(self._edges[:-1], positions, side="right") - 1

    def _shuffle(self, epoch: int) -> Array:
        rng, unit = np.random.default_rng([self._seed, epoch]), self._schedule.unit
        even = rng.permutation(self.per_epoch * self._schedule.batch) * unit + rng.integers(unit)
        even %= self._weighted_edges[-1]
        return np.interp(even, self._weighted_edges, self._edges).astype(np.int64)


def hide_some(inputs: Inputs, schedule: Schedule, rng: np.random.Generator) -> None:
    """Show some characters and n-grams as unknown, as they will be in new text."""
    shape = inputs.padding.shape
    unknown = rng.random(shape) < schedule.character_dropout
    inputs.ids["characters"][unknown] = UNKNOWN
    unknown = unknown | np.roll(unknown, -1, axis=0)
    for name, ids in inputs.ids.items():
        if name.endswith("grams"):
            ids[unknown | (rng.random(shape) < schedule.ngram_dropout)] = UNKNOWN
            unknown = unknown | np.roll(unknown, 1, axis=0)
