"""A source string with its characters and gaps located."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..plumbing.arrays import Array, count_values, run_starts, spread, to_codes, to_string
from .characters import (
    CHARACTER,
    CLINGING,
    CLOSER,
    LEADING,
    LINE_END,
    PAUSE,
    TAIL,
    WORD,
    classify,
    is_mark,
    member_flags,
)
from .gaps import SEALED, Gaps, packed_signs
from .kinds import CLOSING, OPENING, sign_forms, signed_kinds
from .lexicon import fold
from .passages import Passages

LONGEST_TITLE = 30  # between 《 and 》
_FEWEST_TRADITIONAL = 0.08


@dataclass
class Matter:
    """What a source says about itself, for citing it and setting it in type. Places ascend."""

    title: str = ""
    page_starts: list[int] = field(default_factory=list)
    page_labels: list[str] = field(default_factory=list)
    # The start and end of each footnote, and the place in the text that it belongs to.
    anchors: list[tuple[int, int, int]] = field(default_factory=list)

    def pages_at(self, places: Array) -> list[str]:
        """Return the label of the page that each place is on, or "" before the first page."""
        labels = ["", *self.page_labels]
        return [labels[page] for page in np.searchsorted(self.page_starts, places, side="right")]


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

    @staticmethod
    def parse(source: str) -> Text:
        """Read a string that has no markup, and in which a line is a passage."""
        return locate(source, *classify(source))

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
        return sealed & (np.arange(passages.count) < passages.count - self.notes)

    @property
    def paragraph_starts(self) -> Array:
        """Where in the source each passage of the main text begins, with any note that opens it."""
        running, main = self.running or self, self.passages.count - self.notes
        line_ends = np.append(-1, np.flatnonzero(classify(running.source)[1] == LINE_END))
        firsts = running.offsets[self.passages.bounds[:main]]
        before = line_ends[np.searchsorted(line_ends, firsts) - 1]
        return np.where(before < 0, 0, self.before(before))

    @property
    def is_simplified(self) -> bool:
        codes = self.passages.codes
        return int(np.count_nonzero(fold(codes) != codes)) < _FEWEST_TRADITIONAL * len(codes)

    def reading_places(self, places: Array) -> Array:
        """Move the places in a footnote to the text that it belongs to."""
        if not self.matter.anchors:
            return places
        starts, ends, anchors = np.array(self.matter.anchors).T
        notes = np.searchsorted(starts, places, side="right") - 1
        return np.where((notes >= 0) & (places < ends[notes]), anchors[notes], places)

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
        """In a running text: where these characters end, with what belongs to them."""
        others = np.append(np.flatnonzero(classify(self.source)[1] != TAIL), len(self.source))
        return others[np.searchsorted(others, self.offsets[characters], side="right")]

    def pieces(self, rendered: str, ends: Array) -> list[str]:
        """Cut the running text with its marks, `rendered`, after each gap in the mask `ends`."""
        marked, kinds = Text.parse(rendered), classify(rendered)[1]
        # A piece takes the marks and closing brackets that follow its last character.
        onward = np.append(
            np.flatnonzero(~is_mark(kinds) & ~np.isin(kinds, (CLOSER, TAIL))), len(kinds)
        )
        line_ends = np.concatenate([[-1], np.flatnonzero(kinds == LINE_END), [len(kinds)]])
        lasts = np.flatnonzero(ends)
        line = np.searchsorted(line_ends, marked.offsets[lasts])
        cuts = onward[np.searchsorted(onward, marked.slots[lasts])]
        cuts = np.where(np.isin(lasts, self.passages.lasts), line_ends[line], cuts)
        starts = np.maximum(np.append(0, cuts)[:-1], line_ends[line - 1] + 1)
        order = np.argsort(self.offsets[np.append(0, lasts + 1)[:-1]])
        spans = zip(starts[order].tolist(), cuts[order].tolist(), strict=True)
        return [without_stand_ins(rendered[a:b]).lstrip("\ufeff").strip() for a, b in spans]


def without_stand_ins(running: str) -> str:
    return running.replace(CLINGING, "").replace(LEADING, "")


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
    gap_starts = np.searchsorted(gaps, gaps)

    def before_any(stops: Array) -> Array:
        """Which code points come before the first stop in their gap."""
        passed = np.cumsum(stops)
        return passed == (passed - stops)[gap_starts]

    in_passage = before_any(found == LINE_END)
    slots = offsets + 1
    is_last = np.zeros(size, bool)
    is_last[bounds[1:] - 1] = True
    # A closing mark follows the number in 卷12 as it follows a closing bracket.
    clings = (found == TAIL) | (found == CLOSER) | ((found == WORD) & is_last[gaps])
    np.add.at(slots, gaps[before_any(~clings)], 1)

    marks, closes, opens, layout = located = Gaps.blank(size)
    marked = np.flatnonzero(is_mark(found) & in_passage)
    first = marked[run_starts(gaps[marked])]
    marks[gaps[first]], slots[gaps[first]] = found[first], others[first]

    layout[gaps[(found == PAUSE) & in_passage]] = SEALED
    # A line that opens with a mark was wrapped just before it.
    layout[gaps[is_mark(found) & (kinds[others - 1] == LINE_END)]] = SEALED
    if "《" in source or "︽" in source:
        layout[_gaps_in_titles(codes, kinds, offsets)] = SEALED
    _count_signs(codes, kinds, offsets, closes, opens)
    passages = Passages(codes.take(offsets), located, bounds)
    return Text(source, passages, offsets, slots, others[marked] + np.array([[0], [1]]))


def _count_signs(codes: Array, kinds: Array, offsets: Array, closes: Array, opens: Array) -> None:
    """A sign belongs to the nearest character inside it, if that is on its own line."""
    others = np.flatnonzero(kinds > TAIL)
    signs = others[member_flags(sign_forms(OPENING, CLOSING)).take(codes.take(others))]
    if not (len(signs) and len(offsets)):
        return
    line_ends, after = others[kinds[others] == LINE_END], np.searchsorted(offsets, signs)
    for side, counts, owners in ((OPENING, opens, after), (CLOSING, closes, after - 1)):
        lines = np.searchsorted(line_ends, [signs, offsets.take(owners, mode="clip")])
        is_owned = (owners >= 0) & (owners < len(offsets)) & (lines[0] == lines[1])
        for kind, shapes in signed_kinds().items():
            is_of_kind = member_flags(shapes.forms[side])[codes[signs]]
            at, count = count_values(owners[is_owned & is_of_kind])
            counts[at] |= packed_signs(count, kind)


def _gaps_in_titles(codes: Array, kinds: Array, offsets: Array) -> Array:
    signs = np.flatnonzero(member_flags("《︽》︾").take(codes) | (kinds == LINE_END))
    opening, closing = (member_flags(side)[codes[signs]] for side in ("《︽", "》︾"))
    pairs = np.flatnonzero(opening[:-1] & closing[1:])
    starts, ends = np.searchsorted(offsets, [signs[pairs], signs[pairs + 1]])
    is_title = (ends > starts) & (ends - starts <= LONGEST_TITLE)
    return spread(starts[is_title], ends[is_title] - 1)
