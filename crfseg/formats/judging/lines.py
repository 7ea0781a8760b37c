"""The shape of a page: how wide and how indented each line is, and what kind of end it has."""

from typing import NamedTuple

import numpy as np

from ...plumbing.arrays import Array, following, preceding
from ...text.characters import CHARACTER, LINE_END, SPACES, TAIL, is_mark, member_flags
from ..layout import PARAGRAPH, Layout, Ranges, within

NARROWEST, WIDEST = 8, 200
# A line that has no others like it can be a wrap only if a page could hold it.
WIDEST_COLUMN = 60
# How much of its page's width a line fills. A LONE line is the only one of its width.
# A SOFT one fills no page, but its format reads on from it.
CERTAIN, FULL, LONE, NEARLY_FULL, SHORT, SOFT, RAGGED = range(7)
# How far the next line is indented, beside this one.
LEVEL, RAISED, HANGING, LOWERED = range(4)
_STEPS = np.array([RAISED, LEVEL, HANGING, LOWERED])


class Lines(NamedTuple):
    """Arrays over the lines that have text."""

    starts: Array  # in the source, after the indent
    joints: Ranges  # in the source, what lies between it and the next
    indents: Array  # beside that of most of the text
    fills: Array  # CERTAIN where the line surely ends its paragraph
    steps: Array
    in_columns: bool  # whether most lines are as wide as their page


def measure_lines(layout: Layout) -> Lines | None:
    """Return None if no line could run on into another. CR LF is one line end."""
    shown = layout.shown()
    codes, kinds = shown.codes, shown.kinds
    others = np.flatnonzero(kinds != CHARACTER)
    signs = codes.take(others)
    is_end = kinds.take(others) == LINE_END
    if not (is_end & (signs != PARAGRAPH)).any():
        return None
    is_blank = is_end | member_flags(SPACES + "\ufeff").take(signs)
    blanks, signs, is_end = others[is_blank], signs[is_blank], is_end[is_blank]
    # Each run of blanks that has a line end in it parts two lines.
    begins = blanks - preceding(blanks, -2) > 1
    runs, firsts = np.cumsum(begins) - 1, np.flatnonzero(begins)
    lasts = following(firsts, len(blanks)) - 1

    def in_runs(flags: Array) -> Array:
        return np.bincount(runs, flags).astype(int)

    after_return = (signs == ord("\n")) & (preceding(signs) == ord("\r")) & ~begins
    newlines, new_page = in_runs(is_end & ~after_return), in_runs(signs == ord("\f")) > 0
    last_end = np.maximum.accumulate(np.where(is_end | begins, np.arange(len(blanks)), 0))
    depth = np.cumsum(np.where(is_end, 0, _space_widths(signs)))
    sunk = depth[lasts] - depth[last_end[lasts]] + _space_widths(signs[firsts]) * (newlines == 0)
    leading, trailing = blanks[firsts] == 0, blanks[lasts] == len(codes) - 1
    parts = np.flatnonzero((newlines > 0) & ~leading & ~trailing)
    if not len(parts):
        return None
    starts = np.append(blanks[lasts[0]] + 1 if leading[0] else 0, blanks[lasts[parts]] + 1)
    ends = np.append(blanks[firsts[parts]], blanks[firsts[-1]] if trailing[-1] else len(codes))
    indents = (np.append(sunk[0] * leading[0], sunk[parts]) + 1) // 2
    places = shown.place_of(starts)

    is_heading = within(places, layout.heading_ranges)
    certain = np.append(in_runs(signs == PARAGRAPH)[parts] > 0, True)
    certain |= is_heading | following(is_heading)
    empty_lines = np.append(np.where(new_page, 0, newlines - 1)[parts], 0)
    for widths in _widths(layout, others, starts, ends):
        fills, in_columns = _fills(widths + indents, certain, empty_lines, layout.in_columns)
        if in_columns:
            break
    if layout.has_soft_breaks and not in_columns:
        fills[~certain] = SOFT
    steps = _STEPS.take(following(indents) - indents + 1, mode="clip")
    joints = shown.in_source(np.array([ends[:-1], starts[1:]]))
    body = np.bincount(indents, ends - starts).argmax()
    return Lines(places, joints, indents - body, fills, steps, in_columns)


def _space_widths(signs: Array) -> Array:
    """In halves of a character."""
    return 1 + (signs == 0x3000) + 3 * (signs == ord("\t")) - (signs == 0xFEFF)


def _widths(layout: Layout, others: Array, starts: Array, ends: Array) -> list[Array]:
    """Return the ways to count a line's width.

    Marks that were added after the wrapping must not count, and those of a printed edition do.
    """
    shown = layout.shown()
    kinds, places = shown.kinds.take(others), following(shown.place_of(starts), 2**62)

    def count(flags: Array) -> Array:
        return (own := others[flags]).searchsorted(ends) - own.searchsorted(starts)

    whole = ends - starts
    for sign, groups in ((1, layout.widening), (-1, layout.narrowing)):
        for positions in groups:
            lines = np.searchsorted(places, positions + 1, side="right")
            whole = whole + sign * np.bincount(lines, minlength=len(whole))
    marks = count(is_mark(kinds) | member_flags("「」『』“”‘’《》").take(shown.codes.take(others)))
    tails = count(kinds == TAIL)
    ways = [whole - marks - tails]
    ways += [widths for widths, more in ((whole - marks, tails), (whole, marks)) if more.any()]
    return [np.maximum(widths, 0) for widths in ways]


def _fills(widths: Array, certain: Array, empty_lines: Array, known: bool) -> tuple[Array, bool]:
    """Return how full each line is, and whether the lines are as wide as a page."""
    if certain.all():
        return np.full(len(widths), CERTAIN), False
    width, tolerance = _usual_width(widths[~certain], known)
    too_wide = widths > width + max(2 * tolerance, width // 4) + WIDEST * known
    is_full = (widths >= width - tolerance) & ~too_wide
    full = is_full & ~certain
    fits = (known or NARROWEST <= width <= WIDEST) and full.any()
    enough = widths[is_full].sum() > max(0.3 * widths.sum(), 2 * widths[too_wide].sum())
    if fits and (known or (enough and is_full.sum() >= 2)):
        fills = np.select([is_full, widths >= 0.75 * width], [FULL, NEARLY_FULL], SHORT)
        # In double spacing, an empty line after each full one is the rule.
        usual = np.bincount(empty_lines[full]).argmax() if full.sum() > 1 else 0
        fills[certain | too_wide | (empty_lines > usual)] = CERTAIN
        return fills, True
    fills = np.full(len(widths), RAGGED)
    if fits and enough and widths.max() == width:
        fills[full & np.roll(certain | (empty_lines > 0), -1)] = LONE
    fills[(fills == LONE) & (widths > WIDEST_COLUMN)] = RAGGED
    fills[certain | (empty_lines > 0)] = CERTAIN
    return fills, False


def _usual_width(widths: Array, known: bool) -> tuple[int, int]:
    """Return the width that holds the most text, and how much shorter a full line may be."""
    counts = np.bincount(np.minimum(widths, WIDEST + 1))
    width = int((counts * np.arange(len(counts))).argmax())
    tolerance = max(width // 10, 1)
    near = counts[max(width - tolerance, 0) : width + tolerance + 1].sum()
    return width, int(known) if counts[width] >= 0.8 * near else tolerance
