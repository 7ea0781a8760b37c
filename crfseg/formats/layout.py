"""What a format reader says about a source, and the Text that follows from it.

A reader never builds text. It hides markup, lets one code point stand in for a span, and points out
notes and titles. What is left, the running text, is parsed as plain lines, and every position in it
leads back to the source.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from re import Match

import numpy as np

from ..plumbing.arrays import Array, spread, to_codes, to_string
from ..text.text import Text

# Ends a paragraph for certain, whereas a line end may turn out to be a wrap.
PARAGRAPH = ord("\u2029")
Spans = Array  # (2, spans): starts and ends in the source


def to_spans(pairs: Iterable[tuple[int, int]]) -> Spans:
    return np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2).T


def spans_of(matches: Iterable[Match[str]]) -> Spans:
    return to_spans(map(Match.span, matches))


def at(positions: Array) -> Spans:
    """Return the spans of single code points."""
    return np.stack([positions, positions + 1])


def within(positions: Array, groups: Sequence[Spans]) -> Array:
    """Which positions lie in any of the spans."""
    if not groups:
        return np.zeros(len(positions), bool)
    edges = np.sort(np.hstack(groups))
    opened, closed = (np.searchsorted(side, positions, side="right") for side in edges)
    return opened > closed


class Layout:
    def __init__(self, source: str) -> None:
        self.source = source
        self.title_spans: list[Spans] = []
        self._note_spans: list[Spans] = []
        self._touched = False

    @cached_property
    def codes(self) -> Array:
        return to_codes(self.source).copy()

    @cached_property
    def _widths(self) -> Array:
        """How much of the source each code point stands for; 0 if it is hidden."""
        self._touched = True
        return np.ones(len(self.source), np.int32)

    def hide(self, spans: Spans) -> None:
        if spans.size:
            self._widths[spread(*spans)] = 0

    def show_only(self, spans: Spans) -> None:
        """The spans are in order, and do not overlap."""
        self.hide(np.stack([np.append(0, spans[1]), np.append(spans[0], len(self.source))]))

    def stand_in(self, spans: Spans, codes: Array | int) -> None:
        """Read each span as one code point. No mark can go inside it."""
        if spans.size:
            self.hide(spans)
            self.codes[spans[0]], self._widths[spans[0]] = codes, spans[1] - spans[0]

    def set_apart(self, notes: Spans) -> None:
        """Read these spans after the main text, which is read across them.

        Each must end in something that stands in for PARAGRAPH, unless the next goes on from it.
        """
        if notes.size:
            self._note_spans.append(notes)

    def is_shown(self, positions: Array) -> Array:
        return self._widths[positions] > 0

    def running(self) -> tuple[str, Array | None]:
        """Return the running text, and each code point's place in the source if that differs."""
        if not self._touched:
            return self.source, None
        shown = self._widths > 0
        if not self._note_spans:
            places = np.flatnonzero(shown)
            return to_string(self.codes.take(places)), places
        in_note = np.zeros_like(shown)
        in_note[spread(*np.hstack(self._note_spans))] = True
        main, notes = np.flatnonzero(shown & ~in_note), np.flatnonzero(shown & in_note)
        places = np.concatenate([main, [0], notes])
        codes = self.codes.take(places)
        codes[len(main)] = PARAGRAPH
        return to_string(codes), places

    def place(self, running: Text, places: Array | None) -> Text:
        """Take a parse of the running text back to the source."""
        if places is None:
            return running

        def ends(positions: Array) -> Array:
            starts = places.take(positions)
            return starts + self._widths.take(starts)

        slots, marked = ends(running.slots - 1), np.flatnonzero(running.passages.marks)
        slots[marked] = places[running.slots[marked]]
        marks = running.mark_spans[0]
        return replace(
            running,
            source=self.source,
            offsets=places.take(running.offsets),
            slots=slots,
            mark_spans=np.stack([places[marks], ends(marks)]),
            running=running,
            notes=int(
                within(places[running.offsets[running.passages.lasts]], self._note_spans).sum()
            ),
        )
