"""A source string with its characters located, and the one function that writes marks into it."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, run_starts, spread, to_codes, to_string
from .characters import (
    CHARACTER,
    CLOSER,
    LINE_END,
    MARK_CODES,
    MARKUP,
    PAUSE,
    TAIL,
    WORD,
    classify,
    end_of_clause,
    is_mark,
)
from .passages import Passages

LONGEST_TITLE = 30


@dataclass(frozen=True, eq=False)
class Text:
    """A source, never altered, and where the characters and gaps of its passages lie in it."""

    source: str
    passages: Passages
    offsets: Array  # (characters,) where each character starts in the source
    slots: Array  # (characters,) where the gap's first mark is, or where a new one would go
    sealed: Array  # (characters,) gaps that take no new mark
    mark_offsets: Array  # (marks,) every mark that follows a character of its passage

    @staticmethod
    def parse(source: str) -> "Text":
        """Read plain text in which a line is a passage."""
        return locate(source, *classify(source))

    def without_marks(self) -> str:
        return to_string(np.delete(to_codes(self.source), self.mark_offsets))

    def render(self, marks: Array) -> str:
        """Return the source with `marks`, one for each gap, written into it.

        A mark is inserted where the gap had none, and replaces the old one where they differ.
        Nothing else changes, whatever `marks` holds.
        """
        codes, old = to_codes(self.source), self.passages.marks
        changed = np.flatnonzero((marks != old) & (marks > 0))
        if (retyped := changed[old[changed] > 0]).size:
            codes = codes.copy()
            codes[self.slots[retyped]] = MARK_CODES[marks[retyped]]
            changed = changed[old[changed] == 0]
        return to_string(np.insert(codes, self.slots[changed], MARK_CODES[marks[changed]]))

    def pieces(self, marks: Array, ends: Array) -> list[str]:
        """Return the rendered text, cut after each gap in the mask `ends`, which has every last."""
        if not ends.any():
            return []
        rendered, lasts = self.render(marks), np.flatnonzero(ends)
        inserted = np.sort(self.slots[(marks > 0) & (self.passages.marks == 0)])
        offsets = self.offsets + np.searchsorted(inserted, self.offsets, side="right")
        following = np.append(offsets[1:], len(rendered))
        pieces, start = [], 0
        for last, limit in zip(offsets[lasts].tolist(), following[lasts].tolist(), strict=True):
            end = end_of_clause(rendered, last + 1, limit)
            pieces.append(rendered[start:end].splitlines()[-1].strip().removeprefix("\ufeff"))
            start = end
        return pieces


def locate(source: str, codes: Array, kinds: Array) -> Text:
    """Find the passages and gaps of a source, given the kind of each of its code points."""
    is_character = kinds == CHARACTER
    offsets, others = np.flatnonzero(is_character), np.flatnonzero(~is_character)
    size = len(offsets)
    # All further work is on what is not a character, which is little.
    gaps = others - np.arange(len(others)) - 1
    others, gaps = others[gaps >= 0], gaps[gaps >= 0]
    found = kinds[others]
    edges = np.concatenate([[0], gaps[found == LINE_END] + 1, [size]])
    bounds = edges[run_starts(edges)]
    in_passage = _before_any(found == LINE_END, gaps)

    slots = offsets + 1
    is_last = np.zeros(size, bool)
    is_last[bounds[1:] - 1] = True
    # A closing mark follows the number in 卷12 as it follows a closing bracket.
    clings = (found == TAIL) | (found == CLOSER) | ((found == WORD) & is_last[gaps])
    clings &= _before_any(~clings & (found != MARKUP), gaps)
    np.maximum.at(slots, gaps[clings], others[clings] + 1)

    marks = np.zeros(size, np.uint8)
    marked = np.flatnonzero(is_mark(found) & in_passage)
    first = marked[run_starts(gaps[marked])]
    marks[gaps[first]], slots[gaps[first]] = found[first], others[first]

    sealed = np.zeros(size, bool)
    sealed[gaps[(found == PAUSE) & in_passage]] = True
    if "《" in source:
        sealed[_gaps_in_titles(codes, kinds, offsets)] = True
    passages = Passages(codes[offsets], marks, bounds)
    return Text(source, passages, offsets, slots, sealed, others[marked])


def _before_any(stops: Array, gaps: Array) -> Array:
    """Which code points come before the first stop in their gap."""
    passed = np.cumsum(stops)
    starts = run_starts(gaps)
    earlier = passed[starts] - stops[starts]
    return passed == np.repeat(earlier, np.diff(starts, append=len(gaps)))


def _gaps_in_titles(codes: Array, kinds: Array, offsets: Array) -> Array:
    signs = np.flatnonzero((codes == ord("《")) | (codes == ord("》")) | (kinds == LINE_END))
    pairs = np.flatnonzero((codes[signs[:-1]] == ord("《")) & (codes[signs[1:]] == ord("》")))
    starts, ends = np.searchsorted(offsets, [signs[pairs], signs[pairs + 1]])
    is_title = (ends > starts) & (ends - starts <= LONGEST_TITLE)
    return spread(starts[is_title], ends[is_title] - 1)
