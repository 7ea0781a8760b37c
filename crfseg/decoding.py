"""From a model's predictions to marks: which gaps are open, and what goes into them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from .arrays import Array, group, spread, to_bounds
from .backend import Prediction
from .characters import LACUNA, STOP
from .passages import Passages, Windows

# A passage is punctuated if it has at most 10 characters a mark, plus 8, and either its closing
# mark or many others.
CHARACTERS_PER_MARK, ALLOWANCE, MANY_MARKS = 10, 8, 8
# Even there, a longer run than this without a mark is open.
LONGEST_CLAUSE = 35
# A model gets this many characters at a time, which bounds memory and suits the cache.
CHUNK, CHUNK_OVERLAP = 1 << 16, 256


@dataclass(frozen=True)
class Decoder:
    predict: Callable[[Passages], Prediction]
    threshold: float
    typed: bool  # whether to choose marks, or write 。 everywhere

    def punctuate(self, passages: Passages, sealed: Array) -> tuple[Array, Array]:
        """Return the marks, old and new, and the probability of a break, for every gap.

        Whatever still looks unpunctuated afterwards is decoded again until it gains nothing. A
        second run would do just that, so it finds nothing to change.
        """
        marks, probabilities = passages.marks.copy(), (passages.marks > 0).astype(np.float32)
        starts, ends = open_spans(passages, sealed)
        first_round = True
        while len(starts):
            known = replace(passages, marks=marks.copy())
            for at, chances, chosen in self._decode(known, starts, ends, sealed):
                new = np.flatnonzero((chosen > 0) & (marks[at] == 0) & ~sealed[at])
                marks[at[new]] = chosen[new]
                shown = slice(None) if first_round else new
                probabilities[at[shown]] = chances[shown]
            gained = np.logical_or.reduceat(marks != known.marks, passages.bounds[:-1])
            starts, ends = open_spans(replace(passages, marks=marks), sealed)
            again = gained[np.searchsorted(passages.bounds, starts, side="right") - 1]
            starts, ends, first_round = starts[again], ends[again], False
        return marks, probabilities

    def retype(self, passages: Passages) -> Array:
        """Return the marks with each 。 chosen afresh. No break is added or lost."""
        marks, no_new = passages.marks.copy(), np.ones(passages.size, bool)
        for at, _, chosen in self._decode(
            passages, passages.bounds[:-1], passages.bounds[1:], no_new
        ):
            stops = marks[at] == STOP
            marks[at[stops]] = chosen[stops]
        return marks

    def _decode(
        self, passages: Passages, starts: Array, ends: Array, sealed: Array
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Yield gaps, their probabilities and their marks, a chunk at a time."""
        windows = Windows.cut(starts, ends, CHUNK, CHUNK_OVERLAP)
        for first, last in group(to_bounds(windows.ends - windows.starts), CHUNK):
            part = windows.take(slice(first, last))
            at, bounds = spread(part.starts, part.ends), to_bounds(part.ends - part.starts)
            chunk = Passages(passages.codes[at], passages.marks[at], bounds)
            prediction, certain = self.predict(chunk), chunk.break_mask()
            chances = prediction.probabilities * ~sealed[at]
            chances[certain] = 1
            breaks = np.flatnonzero(chances >= self.threshold)
            chosen = np.zeros(chunk.size, np.uint8)
            chosen[breaks] = prediction.choose_marks(breaks) if self.typed else STOP
            core: Array | slice = slice(None)
            if (part.core_ends - part.core_starts).sum() < chunk.size:
                shifts = bounds[:-1] - part.starts
                core = spread(part.core_starts + shifts, part.core_ends + shifts)
            yield at[core], chances[core], chosen[core]


def open_spans(passages: Passages, sealed: Array) -> tuple[Array, Array]:
    """Return the ranges that want marks: unpunctuated passages, and bare runs in the others."""
    bounds, lasts = passages.bounds, passages.lasts
    ends = np.flatnonzero(passages.break_mask()) + 1
    clauses = np.diff(np.searchsorted(ends, bounds, side="right"))
    lacunae = np.diff(np.searchsorted(np.flatnonzero(passages.codes == LACUNA), bounds))
    is_dense = passages.lengths - lacunae <= CHARACTERS_PER_MARK * clauses + ALLOWANCE
    # A title takes no closing mark, so only a mark inside it can show that it is done.
    is_closed = (passages.marks[lasts] > 0) | (sealed[lasts] & (clauses > 1))
    done = is_dense & (is_closed | (clauses > MANY_MARKS))
    lengths = np.diff(ends, prepend=0)
    is_bare = (lengths > LONGEST_CLAUSE) | ((passages.marks[ends - 1] == 0) & ~sealed[ends - 1])
    runs = np.flatnonzero(is_bare & np.repeat(done, clauses))
    starts = np.concatenate([bounds[:-1][~done], ends[runs] - lengths[runs]])
    return starts, np.concatenate([bounds[1:][~done], ends[runs]])
