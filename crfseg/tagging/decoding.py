"""From a model's predictions to marks: which gaps are open, and what goes into them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..plumbing.arrays import Array, group, spread, to_bounds
from ..text.characters import LACUNA, STOP
from ..text.gaps import SEALED
from ..text.passages import Passages, Windows
from .backend import Prediction

# A passage is punctuated if it has at most 10 characters a mark, plus 8, and either its closing
# mark or many others.
CHARACTERS_PER_MARK, ALLOWANCE, MANY_MARKS = 10, 8, 8
# With no mark but the closing one, it must be shorter than that.
LONGEST_LONE_CLAUSE = 12
# Even in a punctuated passage, a longer run than this without a mark is open.
LONGEST_CLAUSE = 35
# A model gets this many characters at a time, which bounds memory and suits the cache.
CHUNK, CHUNK_OVERLAP = 1 << 17, 256


@dataclass(frozen=True)
class Decoder:
    predict: Callable[[Passages], Prediction]
    threshold: float
    typed: bool  # whether to choose marks, or write 。 everywhere
    advance: Callable[[int], None]  # told how many more characters are done

    def punctuate(self, passages: Passages) -> tuple[Array, Array]:
        """Return the marks, old and new, and the probability of a break, for every gap.

        Whatever still looks unpunctuated afterwards is decoded again until it gains nothing. A
        second run would do just that, so it finds nothing to change.
        """
        marks, probabilities = self._mark(passages)
        at, known = _unsettled(passages, marks)
        while known.size:
            more, chances = self._mark(known)
            new = more != known.marks
            marks[at[new]], probabilities[at[new]] = more[new], chances[new]
            within, known = _unsettled(known, more)
            at = at[within]
        return marks, probabilities

    def retype(self, passages: Passages) -> Array:
        """Return the marks with each 。 chosen afresh. No break is added or lost."""
        marks, gaps = passages.marks.copy(), passages.gaps.sealing(np.arange(passages.size))
        closed = replace(passages, gaps=gaps)
        for at, _, chosen in self._decode(closed, passages.bounds[:-1], passages.bounds[1:]):
            stops = marks[at] == STOP
            marks[at[stops]] = chosen[stops]
        return marks

    def _mark(self, passages: Passages) -> tuple[Array, Array]:
        marks, probabilities = passages.marks.copy(), (passages.marks > 0).astype(np.float32)
        for at, chances, chosen in self._decode(passages, *open_spans(passages)):
            probabilities[at] = chances
            breaks = np.flatnonzero(chosen > 0)
            new = breaks[(marks[at[breaks]] == 0) & (passages.gaps.layout[at[breaks]] != SEALED)]
            marks[at[new]] = chosen[new]
        return marks, probabilities

    def _decode(
        self, passages: Passages, starts: Array, ends: Array
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Yield gaps, their probabilities and their marks, a chunk at a time."""
        windows = Windows.cut(starts, ends, CHUNK, CHUNK_OVERLAP)
        for first, last in group(to_bounds(windows.ends - windows.starts), CHUNK):
            part = windows.take(slice(first, last))
            at, bounds = spread(part.starts, part.ends), to_bounds(part.ends - part.starts)
            chunk = Passages(passages.codes.take(at), passages.gaps.take(at), bounds)
            prediction, certain = self.predict(chunk), chunk.break_mask()
            chances = prediction.probabilities * ~chunk.gaps.sealed
            chances[certain] = 1
            breaks = np.flatnonzero(chances >= self.threshold)
            chosen = np.zeros(chunk.size, np.uint8)
            chosen[breaks] = prediction.choose_marks(breaks) if self.typed else STOP
            core: Array | slice = slice(None)
            if (part.core_ends - part.core_starts).sum() < chunk.size:
                shifts = bounds[:-1] - part.starts
                core = spread(part.core_starts + shifts, part.core_ends + shifts)
            self.advance(int((part.core_ends - part.core_starts).sum()))
            yield at[core], chances[core], chosen[core]


def _unsettled(passages: Passages, marks: Array) -> tuple[Array, Passages]:
    """Return the gaps of the passages that gained marks and still want more, and those passages."""
    marked, bounds = passages.with_marks(marks), passages.bounds
    wanting = np.zeros(passages.count, bool)
    wanting[np.searchsorted(bounds, open_spans(marked)[0], side="right") - 1] = True
    if wanting.any():
        wanting &= np.logical_or.reduceat(marks != passages.marks, bounds[:-1])
    return spread(bounds[:-1][wanting], bounds[1:][wanting]), marked.take(wanting)


def open_spans(passages: Passages) -> tuple[Array, Array]:
    """Return the ranges that want marks: unpunctuated passages, and bare runs in the others."""
    bounds, lasts, sealed = passages.bounds, passages.lasts, passages.gaps.sealed
    ends = np.flatnonzero(passages.break_mask()) + 1
    clauses = np.diff(np.searchsorted(ends, bounds, side="right"))
    lacunae = np.diff(np.searchsorted(np.flatnonzero(passages.codes == LACUNA), bounds))
    is_dense = passages.lengths - lacunae <= np.where(
        clauses > 1, CHARACTERS_PER_MARK * clauses + ALLOWANCE, LONGEST_LONE_CLAUSE
    )
    # A title takes no closing mark, so only a mark inside it can show that it is done.
    is_closed = (passages.marks[lasts] > 0) | (sealed[lasts] & (clauses > 1))
    done = is_dense & (is_closed | (clauses > MANY_MARKS))
    lengths = np.diff(ends, prepend=0)
    is_bare = (lengths > LONGEST_CLAUSE) | ((passages.marks[ends - 1] == 0) & ~sealed[ends - 1])
    runs = np.flatnonzero(is_bare & np.repeat(done, clauses))
    starts = np.concatenate([bounds[:-1][~done], ends[runs] - lengths[runs]])
    return starts, np.concatenate([bounds[1:][~done], ends[runs]])
