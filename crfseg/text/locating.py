"""Finding the characters, gaps and passages of a string that has no markup."""

import numpy as np

from ..plumbing.arrays import Array, count_values, run_starts, spread
from .characters import (
    CHARACTER,
    CLOSER,
    LEADING,
    LINE_END,
    PAUSE,
    SPACES,
    TAIL,
    WORD,
    classify,
    is_mark,
    member_flags,
)
from .gaps import SEALED, Gaps, packed_signs
from .kinds import CLOSING, OPENING, sign_forms, signed_kinds
from .passages import Passages
from .text import Text

LONGEST_TITLE = 30  # between 《 and 》


def parse_text(source: str) -> Text:
    """Read a string in which each line is a passage."""
    return locate(source, *classify(source))


def locate(source: str, codes: Array, kinds: Array) -> Text:
    """Find the passages and gaps of a source, given the kind of each of its code points."""
    is_character = kinds == CHARACTER
    offsets, others = np.flatnonzero(is_character), np.flatnonzero(~is_character)
    size = len(offsets)
    # Few code points are not characters, so the rest works on those alone, each with its gap.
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
    clings |= _leads_to_closer(codes.take(others), found, gaps)
    np.add.at(slots, gaps[before_any(~clings)], 1)

    # A gap's mark is the first that it has on its own line.
    marks, closes, opens, layout, _ = located = Gaps.blank(size)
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


def _leads_to_closer(codes: Array, kinds: Array, gaps: Array) -> Array:
    """Spaces and markup may part a closing sign from its character, and no mark goes between."""
    is_filler = member_flags(SPACES + LEADING).take(codes)
    if not is_filler.any() or is_filler.all():
        return np.zeros(len(codes), bool)
    rest = np.flatnonzero(~is_filler)
    following = rest.take(np.cumsum(~is_filler), mode="clip")
    is_ahead = (following > np.arange(len(codes))) & (gaps[following] == gaps)
    return is_filler & is_ahead & (kinds[following] == CLOSER)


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
