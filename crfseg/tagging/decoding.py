"""From a model's predictions and the layout's evidence to marks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, group, spread, to_bounds
from ..text.characters import STOP
from ..text.evidence import weighed
from ..text.gaps import SEALED, layout_chances
from ..text.passages import Passages, Windows
from ..text.quotations import fit_marks_to_quotes
from .backend import Prediction

# A longer passage is cut up, which bounds the memory.
CHUNK, CHUNK_OVERLAP = 1 << 17, 256
# A model this sure of itself makes a gap doubtful where an edition has decided otherwise.
_CONFIDENT, _MOST_DOUBT = 0.9, 0.45
_WITHIN_WORD = 0.6  # a break in a listed word is always a doubt

# Is told where a chunk of whole passages starts, the chunk with its marks, and the model's states.
type Observer = Callable[[int, Passages, Array], None]


class Carried(NamedTuple):
    """What an edition says, for each gap of a text."""

    known: Array  # whether it says anything
    marks: Array
    typed: Array  # whether that edition tells the marks apart
    doubts: Array  # the least doubt that is to be left


@dataclass(frozen=True)
class Decoder:
    predict: Callable[[Passages], Prediction]
    batch: int  # as the model has it
    threshold: float
    typed: bool  # whether to choose marks, or write 。 everywhere
    advance: Callable[[int], None]  # told how many more characters are done

    def punctuate(
        self,
        passages: Passages,
        open_gaps: Callable[[Array], Array] | None = None,
        carried: Carried | None = None,
        observe: Observer | None = None,
    ) -> tuple[Array, Array, Array]:
        """Return for every gap its mark, old or new, its probability, and whether it was open.

        `open_gaps` goes from the probabilities of the missing marks to the gaps that are to get
        them. What is missing is judged with the old marks hidden, so that it is the same in a
        second run, which then finds nothing to add.
        """
        old, is_open = passages.marks, np.ones(passages.size, bool)
        marks, chances = self._decode(passages.with_marks(np.zeros_like(old)), observe)
        if self.typed:
            fit_marks_to_quotes(marks, passages)
        if not (old.any() or carried):
            return marks, chances, is_open
        wanted, given = (marks > 0) & (old == 0), old
        if open_gaps and old.any():
            is_open = open_gaps(chances * wanted)
        if carried:
            lent = np.where(carried.marks > 0, carried.marks if self.typed else STOP, 0)
            given, doubts = np.where(old, old, lent).astype(np.uint8), _doubts(carried, chances)
            wanted &= ~carried.known
        wanted &= is_open
        marked = np.repeat(np.maximum.reduceat(given, passages.bounds[:-1]) > 0, passages.lengths)
        marks = np.where(marked | ~wanted, given, marks)
        self._fill(passages, marks, chances, wanted & marked)
        chances[~is_open] = 0
        if carried:
            chances[carried.known] = abs((carried.marks > 0) - doubts)[carried.known]
            if self.typed and (untyped := (given > old) & (old == 0) & ~carried.typed).any():
                marks[untyped] = self.retype(passages.with_marks(marks))[untyped]
        chances[old > 0] = 1
        return marks, chances, is_open

    def retype(self, passages: Passages) -> Array:
        """Return the marks with each 。 chosen afresh. No break is added or lost."""
        closed = replace(passages, gaps=passages.gaps.sealing(np.arange(passages.size)))
        chosen = replace(self, advance=lambda _: None)._decode(closed)[0]
        return np.where((passages.marks == STOP) & ~passages.gaps.sealed, chosen, passages.marks)

    def _fill(self, passages: Passages, marks: Array, chances: Array, wanted: Array) -> None:
        """Add the `wanted` marks that are still likely beside the others, until none is left."""
        quiet, bounds = replace(self, advance=lambda _: None), passages.bounds
        going = np.logical_or.reduceat(wanted, bounds[:-1])
        while going.any():
            at = spread(bounds[:-1][going], bounds[1:][going])
            known = passages.with_marks(marks).take(going)
            more, bound_chances = quiet._decode(known)
            if self.typed:
                fit_marks_to_quotes(more, known)
            new, still_open = wanted[at] & (more > 0), known.marks == 0
            marks[at[new]], wanted[at[new]] = more[new], False
            # A gap that gets no mark must not be reported as above the threshold.
            lowest = np.minimum(bound_chances, chances[at])
            shown = np.where(new | (bound_chances < self.threshold), bound_chances, lowest)
            chances[at[still_open]] = shown[still_open]
            gained, left = (np.logical_or.reduceat(f, known.bounds[:-1]) for f in (new, wanted[at]))
            going[going] = gained & left

    def _decode(self, passages: Passages, observe: Observer | None = None) -> tuple[Array, Array]:
        """Return the mark that each gap would get, and its probability."""
        marks = np.zeros(passages.size, np.uint8)
        probabilities = np.empty(passages.size, np.float32)
        windows = Windows.cut(passages.bounds[:-1], passages.bounds[1:], CHUNK, CHUNK_OVERLAP)
        for first, last in group(to_bounds(windows.ends - windows.starts), self.batch):
            part = windows.take(slice(first, last))
            bounds, cores = to_bounds(part.ends - part.starts), slice(part[3][0], part[4][-1])
            at: Array | slice = cores
            core: Array | slice = slice(None)
            if bounds[-1] > cores.stop - cores.start:
                at, shifts = spread(part.starts, part.ends), bounds[:-1] - part.starts
                core = spread(part.core_starts + shifts, part.core_ends + shifts)
            chunk = Passages(passages.codes[at], passages.gaps.take(at), bounds)
            prediction = self.predict(chunk)
            decoded = self._decode_chunk(chunk, prediction)
            marks[cores], probabilities[cores] = (values[core] for values in decoded)
            if observe and prediction.states is not None and at is cores:
                observe(cores.start, chunk.with_marks(marks[cores]), prediction.states)
            self.advance(int(cores.stop - cores.start))
        return marks, probabilities

    def _decode_chunk(self, chunk: Passages, prediction: Prediction) -> tuple[Array, Array]:
        ends = chunk.break_mask()
        chances, at = prediction.probabilities, np.flatnonzero(chunk.gaps.layout)
        chances[ends] = 1
        if len(at := at[chunk.marks[at] == 0]):
            layout = chunk.gaps.layout[at]
            said = layout_chances(layout)
            chances[at] = np.where(ends[at], said, weighed(chances[at], said)) * (layout != SEALED)
        is_break = chances >= self.threshold
        if chunk.gaps.joins.any():
            at = np.flatnonzero(is_break & (chunk.gaps.joins > 0) & ~ends)
            chances[at] = np.minimum(chances[at], max(_WITHIN_WORD, self.threshold))
        breaks, chosen = np.flatnonzero(is_break | ends), np.zeros(chunk.size, np.uint8)
        chosen[breaks] = prediction.choose_marks(breaks) if self.typed else STOP
        return chosen * is_break, chances


def _doubts(carried: Carried, chances: Array) -> Array:
    against = np.abs((carried.marks > 0) - chances)
    return np.maximum(np.where(against >= _CONFIDENT, _MOST_DOUBT * against, 0), carried.doubts)
