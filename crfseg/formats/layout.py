"""What a format reader says about a source, and the Text that follows from it.

A reader never builds text. It hides markup, lets one code point stand in for a range, and points
out notes and headings. What is left, the running text, is parsed as plain lines, and every position
in it leads back to the source.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, spread, to_codes, to_string
from ..text.characters import CHARACTER, classify, kinds_alone
from ..text.locating import locate
from ..text.matter import Matter
from ..text.text import Text
from .reasons import Reason

# Ends a paragraph for certain, whereas a line end may turn out to be a wrap.
PARAGRAPH = ord("\u2029")
# A name or a link that has more characters than this is running text.
LONGEST_NAME = 30
_FIRST_HAN = ord("■")  # lacunae count
type Ranges = Array  # (2, ranges): starts and ends in the source


def to_ranges(pairs: Iterable[tuple[int, int]]) -> Ranges:
    return np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2).T


def ranges_of(matches: Iterable[re.Match[str]]) -> Ranges:
    return to_ranges(map(re.Match.span, matches))


def at(positions: Array) -> Ranges:
    """Return the ranges of single code points."""
    return np.stack([positions, positions + 1])


def within(positions: Array, groups: Sequence[Ranges]) -> Array:
    """Which positions lie in any of the ranges."""
    if not groups:
        return np.zeros(len(positions), bool)
    edges = np.sort(np.hstack(groups))
    opened, closed = (np.searchsorted(side, positions, side="right") for side in edges)
    return opened > closed


def line_number(source: str, position: int) -> int:
    return len(re.findall(r"\r\n?|\n", source[:position])) + 1


def merged(ranges: Ranges) -> Ranges:
    """Return them in order, with those that overlap as one. Nested ranges then cost nothing."""
    if ranges.shape[1] < 2 or (ranges[0, 1:] >= ranges[1, :-1]).all():
        return ranges
    starts, ends = np.sort(ranges)
    apart = starts[1:] >= ends[:-1]
    return np.stack([starts[np.append(True, apart)], ends[np.append(apart, True)]])


def short_ranges(text: Text, groups: Sequence[Ranges]) -> list[Ranges]:
    """Keep the ranges that have no more characters than a name."""
    offsets = np.sort(text.offsets) if groups and text.notes else text.offsets
    lengths = (np.diff(np.searchsorted(offsets, ranges), axis=0)[0] for ranges in groups)
    return [ranges[:, n <= LONGEST_NAME] for ranges, n in zip(groups, lengths, strict=True)]


class Shown(NamedTuple):
    """Some of a source's code points as a string, with what `classify` says of it."""

    string: str
    codes: Array
    kinds: Array
    places: Array | None  # of each in the source, unless this is all of it

    def in_source(self, ranges: Ranges) -> Ranges:
        """The ranges must not be empty."""
        if self.places is None:
            return ranges
        return np.stack([self.places[ranges[0]], self.places[ranges[1] - 1] + 1])

    def place_of(self, positions: Array) -> Array:
        return positions if self.places is None else self.places.take(positions)


class Layout:
    def __init__(self, source: str) -> None:
        self.source = source
        self.heading_ranges: list[Ranges] = []
        self.note_ranges: list[Ranges] = []
        self.link_ranges: list[Ranges] = []
        self.reasons: dict[Reason, list[Ranges]] = {}
        self._fixed_ranges: list[Ranges] = []
        self._name_ranges: list[Ranges] = []
        self.matter = Matter()
        self.notes_run_on = False  # whether a note goes on into the next, if nothing parts them
        self.in_columns = False  # whether each line is known to be a printed column
        self.has_soft_breaks = False  # whether its format reads across a single line end
        # Source positions that make their line one wider, though hidden, or one narrower.
        self.widening: list[Array] = []
        self.narrowing: list[Array] = []
        self._touched = False
        self._shown: Shown | None = None

    @cached_property
    def codes(self) -> Array:
        return to_codes(self.source).copy()

    @cached_property
    def _widths(self) -> Array:
        """How much of the source each code point stands for; 0 if it is hidden."""
        self._touched = True
        return np.ones(len(self.source), np.int32)

    def hide(self, ranges: Ranges) -> None:
        if ranges.size:
            starts, ends = merged(ranges)
            # Markup may be most of a source, and a flag for each place is smaller than its number.
            if (ends - starts).sum() < len(self.source) // 8:
                self._widths[spread(starts, ends)] = 0
            else:
                lengths = np.diff(np.stack([starts, ends], axis=1).ravel(), prepend=0)
                is_hidden = np.repeat(np.tile([False, True], len(starts)), lengths)
                self._widths[: len(is_hidden)][is_hidden] = 0
            self._shown = None

    def pass_over(self, ranges: Ranges, reason: Reason) -> None:
        self.hide(ranges)
        self.explain(ranges, reason)

    def explain(self, ranges: Ranges, reason: Reason) -> None:
        """Say why whatever is hidden in these ranges is not the text."""
        if ranges.size:
            self.reasons.setdefault(reason, []).append(ranges)

    def show_only(self, ranges: Ranges) -> None:
        """The ranges are in order, and do not overlap."""
        self.hide(np.stack([np.append(0, ranges[1]), np.append(ranges[0], len(self.source))]))

    def stand_in(self, ranges: Ranges, codes: Array | int) -> None:
        """Read each range as one code point. No mark can go inside it."""
        if ranges.size:
            self.hide(ranges)
            self.codes[ranges[0]], self._widths[ranges[0]] = codes, ranges[1] - ranges[0]

    def unescape(self, escapes: Ranges, codes: Array) -> None:
        """Read each as its code point. One that is hidden stays so, and is counted as that."""
        is_shown = self.is_shown(escapes[0])
        self.codes[escapes[0]] = codes
        self.stand_in(escapes[:, is_shown], codes[is_shown])

    def set_apart(self, notes: Ranges) -> None:
        """Read each of these ranges on its own, after the main text, which is read across them."""
        if notes.size:
            self.note_ranges.append(notes)

    def fix(self, ranges: Ranges) -> None:
        """Read these ranges, but neither add a mark inside one nor remove any."""
        if ranges.size:
            self._fixed_ranges.append(ranges)

    def keep_whole(self, names: Ranges) -> None:
        """Fix those of these ranges that are short enough to be a name."""
        if names.size:
            self._name_ranges.append(names)

    def hidden_characters(self) -> Array:
        """Return the places of the Han characters that are not shown."""
        if not self._touched:
            return np.zeros(0, int)
        hidden = np.flatnonzero((self.codes >= _FIRST_HAN) & (self._widths == 0))
        return hidden[kinds_alone(self.codes.take(hidden)) == CHARACTER]

    def is_shown(self, positions: Array | slice) -> Array:
        return self._widths[positions] > 0

    def shown(self) -> Shown:
        """Return what is not hidden, with the notes still in their places."""
        if self._shown is None:
            places = np.flatnonzero(self._widths) if self._touched else None
            string = self.source if places is None else to_string(self.codes.take(places))
            self._shown = Shown(string, *classify(string), places)
        return self._shown

    def text(self, *, apart: bool = False) -> Text:
        text = self._located(apart)
        if not (fixed := self._fixed_ranges + short_ranges(text, self._name_ranges)):
            return text
        inner = [merged(np.hstack(fixed)) + np.array([[1], [0]])]
        removable = text.mark_ranges[:, ~within(text.mark_ranges[0], fixed)]
        sealed = text.passages.gaps.sealing(np.flatnonzero(within(text.slots, inner)))
        return replace(text, mark_ranges=removable).with_gaps(sealed)

    def _located(self, apart: bool) -> Text:
        """Parse the running text, and take the result back to the source."""
        (string, codes, kinds, places), notes_start = self._running()
        running = replace(locate(string, codes, kinds), apart=apart, matter=self.matter)
        if places is None:
            return running
        text = replace(
            running, source=self.source, running=running, places=places, widths=self._widths
        )
        slots, marked = text.after(running.slots - 1), np.flatnonzero(running.passages.marks)
        slots[marked] = places[running.slots[marked]]
        marks, offsets = running.mark_ranges[0], places.take(running.offsets)
        return replace(
            text,
            offsets=offsets,
            notes_start=notes_start,
            slots=slots,
            mark_ranges=np.stack([places[marks], text.after(marks)]),
            notes=int(within(offsets[running.passages.lasts], self.note_ranges).sum()),
        )

    def _running(self) -> tuple[Shown, int]:
        """Return the text with its notes moved to the end, and where those begin."""
        if not self.note_ranges:
            return self.shown(), len(self.source)
        shown, notes = np.flatnonzero(self._widths), merged(np.hstack(self.note_ranges))
        firsts, lasts = np.searchsorted(shown, notes)
        in_notes = spread(firsts, lasts)
        begins = np.append(True, firsts[1:] > lasts[:-1]) | (not self.notes_run_on)
        cuts = len(shown) - len(in_notes) + (np.cumsum(lasts - firsts) - lasts + firsts)[begins]
        places = np.insert(np.append(np.delete(shown, in_notes), shown[in_notes]), cuts, 0)
        codes = self.codes.take(places)
        codes[cuts + np.arange(len(cuts))] = PARAGRAPH
        string = to_string(codes)
        return Shown(string, *classify(string), places), cuts[0]
