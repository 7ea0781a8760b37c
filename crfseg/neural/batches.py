"""Training batches, cut from the corpus as they are needed."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..corpora.corpus import Corpus
from ..plumbing.arrays import Array
from ..tagging.labels import Scheme
from ..tagging.stream import Stream
from .settings import Schedule
from .vocabulary import UNKNOWN, Inputs, Vocabulary


@dataclass(frozen=True)
class Batch:
    inputs: Inputs
    # The rest is (characters,), row after row, with the blanks left out.
    positions: Array  # into the flattened (steps, rows)
    starts: Array
    labels: Array
    marks: Array  # 0 where there is no mark, or the edition does not tell marks apart


class Batches:
    """Rows are windows on the stream, so they are always full. Every epoch cuts it elsewhere.

    A batch depends on the seed and its number alone, which is what lets a run be resumed.
    """

    def __init__(
        self, corpus: Corpus, stream: Stream, scheme: Scheme, schedule: Schedule, seed: int
    ) -> None:
        self._stream, self._schedule, self._seed = stream, schedule, seed
        chunks = corpus.passages.chunks(1 << 20)
        self._labels = stream.place(
            np.concatenate([scheme.encode(c.break_mask()) for c in chunks]), 0
        )
        self._marks = stream.place(corpus.passages.marks * corpus.typed_mask(), 0)
        self.per_epoch = -(-len(stream) // (schedule.unit * schedule.batch))
        self._window_starts = lru_cache(1)(self._shuffle)

    def windows(self, step: int) -> Array:
        """Return where in the stream each row of a step's batch starts."""
        epoch, index = divmod(step, self.per_epoch)
        return self._window_starts(epoch)[index :: self.per_epoch]

    def cut(self, windows: Array, vocabulary: Vocabulary, rng: np.random.Generator) -> Batch:
        at = (windows[:, None] + np.arange(-1, self._schedule.unit + 1)) % len(self._stream)
        inputs = vocabulary.encode(self._stream.source[at])
        self._hide(inputs, rng)
        at = at[:, 1:-1]
        inside = self._stream.inside[at]
        first = inside.copy()
        first[:, 1:] &= ~inside[:, :-1]
        rows, steps = np.nonzero(inside)
        at = at[inside]
        positions = steps * len(windows) + rows
        return Batch(inputs, positions, first[inside], self._labels[at], self._marks[at])

    def _shuffle(self, epoch: int) -> Array:
        rng, unit = np.random.default_rng([self._seed, epoch]), self._schedule.unit
        return rng.permutation(self.per_epoch * self._schedule.batch) * unit + rng.integers(unit)

    def _hide(self, inputs: Inputs, rng: np.random.Generator) -> None:
        """Show some characters and n-grams as unknown, as they will be in new text."""
        shape = inputs.padding.shape
        unknown = rng.random(shape) < self._schedule.character_dropout
        inputs.ids["characters"][unknown] = UNKNOWN
        unknown = unknown | np.roll(unknown, -1, axis=0)
        for name, ids in inputs.ids.items():
            if name.endswith("grams"):
                ids[unknown | (rng.random(shape) < self._schedule.ngram_dropout)] = UNKNOWN
                unknown = unknown | np.roll(unknown, 1, axis=0)
