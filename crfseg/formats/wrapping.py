"""Telling the line ends that are hard wraps from those that end a paragraph or a line of verse."""

from collections.abc import Callable

import numpy as np

from ..plumbing.arrays import Array, spread
from ..text.characters import CHARACTER, LINE_END, TAIL, is_mark, member_flags
from ..text.gaps import Gaps
from ..text.passages import Passages
from .layout import PARAGRAPH

# From passages without marks, to the probability of a break in each gap.
Judge = Callable[[Passages], Array]

NARROWEST, WIDEST = 8, 200
_SAMPLES, _CONTEXT = 60, 24
# Most wraps fall where there is clearly no break. The end of a verse hardly ever does.
_CLEARLY_NO_BREAK, _LEAST_SHARE_IF_WRAPPED = 0.1, 0.2


def find_wraps(codes: Array, kinds: Array, judge: Judge | None, *, certain: bool) -> Array:
    """Return the positions of the line ends that are wraps, and of the spaces before them.

    The text is wrapped if it is `certain` to be, or if much of it is in lines of one width that
    do not end at breaks. Without a `judge`, its own marks show where the breaks are.
    """
    none = np.zeros(0, np.int64)
    ends = np.flatnonzero(kinds == LINE_END)
    if len(ends) < (1 if certain else 2):
        return none
    lines = _Lines(codes, kinds, ends)
    if not lines.joinable.any():
        return none
    # Marks that were added after the wrapping must not count; those of a printed edition do.
    for widths in lines.widths():
        width, tolerance = usual_width(widths[lines.joinable])
        full = lines.joinable & (widths >= width - tolerance)
        within = widths <= width + max(2 * tolerance, width // 4)
        regular = full & within
        least = max(0.3 * widths.sum(), 2 * widths[~within].sum())
        if not (
            NARROWEST <= width <= WIDEST and regular.sum() >= 2 and widths[regular].sum() > least
        ):
            continue
        if certain or lines.share_in_mid_clause(regular, judge) > _LEAST_SHARE_IF_WRAPPED:
            return lines.joints(full if certain else regular)
    return lines.joints(lines.joinable) if certain else none


def usual_width(widths: Array) -> tuple[int, int]:
    """Return the width that holds the most text, and how much shorter a full line may be."""
    counts = np.bincount(np.minimum(widths, WIDEST + 1))
    width = int((counts * np.arange(len(counts))).argmax())
    tolerance = max(width // 10, 1)
    near = counts[max(width - tolerance, 0) : width + tolerance + 1].sum()
    return width, 0 if counts[width] >= 0.8 * near else tolerance


class _Lines:
    """Arrays over the lines of a text. CR LF is one line end."""

    def __init__(self, codes: Array, kinds: Array, ends: Array) -> None:
        self._codes, self._kinds = codes, kinds
        follows_return = (codes[ends] == ord("\n")) & (codes[ends - 1] == ord("\r")) & (ends > 0)
        self._starts = np.append(0, ends[~np.append(follows_return[1:], False)] + 1)
        self._ends = np.append(ends[~follows_return], len(codes))
        is_soft = np.append(codes[self._ends[:-1]] != PARAGRAPH, False)
        for _ in range(WIDEST):  # trailing spaces are no part of a line's width
            if not (spaced := self._is_space(self._ends - 1) & (self._ends > self._starts)).any():
                break
            self._ends -= spaced
        has_text = self._ends > self._starts
        goes_on = (
            has_text
            & ~self._is_space(self._starts)
            & (codes.take(self._starts, mode="clip") != ord("<"))
        )
        self.joinable = is_soft & has_text & np.append(goes_on[1:], False)

    def widths(self) -> list[Array]:
        """Return the lines' widths without their marks and, if there are any, with them."""

        others = np.flatnonzero(self._kinds != CHARACTER)
        kinds = self._kinds[others]

        def count(flags: Array) -> Array | int:
            if not len(positions := others[flags]):
                return 0
            return np.searchsorted(positions, self._ends) - np.searchsorted(positions, self._starts)

        widths = (
            self._ends - self._starts - count((kinds == TAIL) | (self._codes[others] == 0xFEFF))
        )
        marks = count(is_mark(kinds))
        return [widths - marks, widths] if np.any(marks) else [widths]

    def joints(self, which: Array) -> Array:
        lines = np.flatnonzero(which)
        return spread(self._ends[lines], self._starts[lines + 1])

    def share_in_mid_clause(self, which: Array, judge: Judge | None) -> float:
        lines = np.flatnonzero(which)
        ends = self._ends[lines[:: -(-len(lines) // _SAMPLES)]]
        characters = np.flatnonzero(self._kinds == CHARACTER)
        following = np.searchsorted(characters, ends)
        following = following[(following > 0) & (following < len(characters))]
        if not len(following):
            return 0.0
        if judge is None:
            gaps = zip(characters[following - 1], characters[following], strict=True)
            return float(
                np.mean([not is_mark(self._kinds[start:end]).any() for start, end in gaps])
            )
        starts, stops = (
            np.maximum(following - _CONTEXT, 0),
            np.minimum(following + _CONTEXT, len(characters)),
        )
        whole = Passages(self._codes[characters], Gaps.blank(len(characters)), np.zeros(1))
        samples = whole.spans(starts, stops)
        chances = judge(samples)[samples.bounds[:-1] + following - 1 - starts]
        return float(np.mean(chances < _CLEARLY_NO_BREAK))

    def _is_space(self, positions: Array) -> Array:
        return member_flags(" \t\u3000\xa0").take(self._codes.take(positions, mode="clip"))
