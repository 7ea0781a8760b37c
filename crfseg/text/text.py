"""A source string with its characters and gaps located."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..plumbing.arrays import Array, spread, to_codes, to_string
from .characters import LINE_END, TAIL, classify
from .gaps import Gaps
from .matter import Matter
from .passages import Passages


@dataclass(frozen=True, eq=False)
class Text:
    """A source, never altered, and where the characters and gaps of its passages lie in it."""

    source: str
    passages: Passages
    offsets: Array  # (characters,) where each character starts in the source
    slots: Array  # (characters,) where the gap's first mark is, or where a new one would go
    mark_ranges: Array  # (2, marks) the start and end of every mark; an escaped one is long
    running: Text | None = None  # the same passages without the source's markup
    notes: int = 0  # how many of the passages, which come last, are interlinear notes
    apart: bool = False  # whether each passage is a text of its own
    # For each code point of `running`, its place in the source; and there, the width of each.
    places: Array | None = None
    widths: Array | None = None
    notes_start: int = 1 << 62  # in the running text
    original: Text | None = None  # the same characters, before old marks were removed
    matter: Matter = field(default_factory=Matter)

    @property
    def plain(self) -> Text:
        """The running text, which for a source without markup or notes is that source."""
        return self.running or self

    @property
    def main_count(self) -> int:
        """The number of passages before the notes."""
        return self.passages.count - self.notes

    @property
    def main_size(self) -> int:
        """The number of characters before the notes."""
        return int(self.passages.bounds[self.main_count])

    @property
    def text_bounds(self) -> Array:
        """The first passage of each text, then the total."""
        count = self.passages.count
        return np.arange(count + 1) if self.apart or not count else np.array([0, count])

    @property
    def headings(self) -> Array:
        """Which passages are headings: those of the main text that take no mark anywhere."""
        passages = self.passages
        sealed = np.logical_and.reduceat(passages.gaps.sealed, passages.bounds[:-1])
        return sealed & (np.arange(passages.count) < self.main_count)

    @property
    def paragraph_starts(self) -> Array:
        """Where in the source each passage of the main text begins, with any note that opens it."""
        running, main = self.plain, self.main_count
        line_ends = np.append(-1, np.flatnonzero(classify(running.source)[1] == LINE_END))
        firsts = running.offsets[self.passages.bounds[:main]]
        before = line_ends[np.searchsorted(line_ends, firsts) - 1]
        return np.where(before < 0, 0, self.before(before))

    def reading_places(self) -> Array:
        """Return each character's place in the source, or for one in a footnote, the callout's."""
        return self.matter.reading_places(self.offsets)

    def reading_order(self) -> Array:
        """Return the characters' numbers as a reader meets them, with the notes in their places."""
        return np.argsort(self.reading_places(), kind="stable")

    def first_read_from(self, places: Array | list[int]) -> Array:
        """Return the first character that is read from each place on, or else the very last."""
        order = self.reading_order()
        return order.take(np.searchsorted(self.reading_places()[order], places), mode="clip")

    def without_marks(self) -> str:
        return to_string(np.delete(to_codes(self.source), spread(*self.mark_ranges)))

    def with_gaps(self, gaps: Gaps) -> Text:
        if gaps is self.passages.gaps:
            return self
        passages = replace(self.passages, gaps=gaps)
        running = self.running and replace(self.running, passages=passages)
        return replace(self, passages=passages, running=running)

    def before(self, positions: Any) -> Array:
        """Return where in the source these code points of the running text start."""
        return positions if self.places is None else self.places.take(positions)

    def after(self, positions: Any) -> Array:
        """Return where they end."""
        starts = self.before(positions)
        return starts + (1 if self.widths is None else self.widths.take(starts))

    def tail_ends(self, characters: Array) -> Array:
        """Return where these characters end in the running text, with what belongs to them."""
        source, offsets = self.plain.source, self.plain.offsets
        others = np.append(np.flatnonzero(classify(source)[1] != TAIL), len(source))
        return others[np.searchsorted(others, offsets[characters], side="right")]

    def ends_of(self, characters: Array) -> Array:
        """Return where they end in the source."""
        return self.after(self.tail_ends(characters) - 1)
