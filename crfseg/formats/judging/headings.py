"""Headings, bylines and labels, which take no mark. Each line is judged on its own."""

import numpy as np

from ...plumbing.arrays import Array, spread, to_codes
from ...text.characters import member_flags
from ...text.gaps import FREE, SEALED, Gaps, layout_chances, to_layout
from ...text.passages import Passages
from ...text.text import Text
from ..layout import Layout, short_ranges, within
from .lines import Lines
from .wording import wording_log_odds

LONGEST_HEADING, LONGEST_LABEL = 48, 3
# What the layout adds to the log-odds of a heading.
_ANY_LINE, _ENDS_IN_SAYING = -1.25, -6
_LOWERED, _LEVEL_IN_COLUMNS, _SET_OFF, _VERSE, _NOTHING_FOLLOWS = 3.5, -1.5, 6, -7, -3
_NOTE, _NOTE_ON_HEADING = -6, 5
_VERSE_LENGTHS = (4, 5, 7, 8, 10, 14, 16, 20, 28)
_UNLIKELY = 0.02


def with_headings(text: Text, layout: Layout, lines: Lines | None) -> Gaps:
    """Return the gaps with the headings sealed: those of the markup, and what looks like one."""
    passages = text.passages
    chances = within(text.offsets[passages.lasts], layout.heading_ranges).astype(float)
    if layout.link_ranges and passages.count:  # a line of links is a menu, or a table of contents
        is_link = within(text.offsets, short_ranges(text, layout.link_ranges))
        chances[np.logical_and.reduceat(is_link, passages.bounds[:-1])] = 1
    short = np.flatnonzero((passages.lengths <= LONGEST_HEADING) & (chances == 0))
    if len(short) and passages.marks.any():
        short = short[np.maximum.reduceat(passages.marks, passages.bounds[:-1])[short] == 0]
    if len(short):
        log_odds = wording_log_odds(passages.take(short)) + _layout_log_odds(text, lines)[short]
        chances[short] = 1 / (1 + np.exp(-log_odds))
        if text.notes:
            _judge_notes(text, chances, short, log_odds)
    return sealing_headings(passages, chances)


def sealing_headings(passages: Passages, chances: Array) -> Gaps:
    """The closing mark of a line that may be a heading is only as likely as that it is none."""
    if not (chances > _UNLIKELY).any():
        return passages.gaps
    layout, is_heading = passages.gaps.layout.copy(), chances >= 0.5
    layout[spread(passages.bounds[:-1][is_heading], passages.bounds[1:][is_heading])] = SEALED
    doubtful = (chances > _UNLIKELY) & (layout[passages.lasts] != SEALED)
    lasts = passages.lasts[doubtful]
    ends = np.where(layout[lasts] == FREE, 1, layout_chances(layout[lasts]))
    layout[lasts] = to_layout(ends * (1 - chances[doubtful]))
    return passages.gaps._replace(layout=layout)


def _layout_log_odds(text: Text, lines: Lines | None) -> Array:
    passages, running = text.passages, text.plain
    lengths, main = passages.lengths, text.main_count
    codes, starts = to_codes(running.source), passages.bounds[:-1]
    before = codes[np.maximum(running.offsets[starts] - 1, 0)]
    after = codes[running.slots[passages.lasts] - 1]
    is_set_off = _is_among(before, "●◎№") | (_is_among(before, "（(") & _is_among(after, "）)"))
    log_odds = _ANY_LINE + _SET_OFF * is_set_off
    log_odds += _ENDS_IN_SAYING * _is_among(passages.codes[passages.lasts], "曰")
    is_last = np.zeros(passages.count, bool)
    is_last[np.minimum(text.text_bounds[1:], main) - 1] = True
    log_odds += _NOTHING_FOLLOWS * is_last
    rhymes = (np.diff(lengths, append=0) == 0) & np.isin(lengths, _VERSE_LENGTHS) & ~is_last
    # Many titles and names have four characters, so it takes three such lines to be verse.
    rhymes &= (lengths > 4) | np.roll(rhymes, 1) | np.roll(rhymes, -1)
    log_odds += _VERSE * (rhymes | np.roll(rhymes, 1))
    if lines:
        numbers = np.searchsorted(lines.starts, text.offsets[starts[:main]], side="right") - 1
        indents = lines.indents[numbers]
        # Where paragraphs open with an indent, a heading must lie lower than that.
        is_long = lengths[:main] > LONGEST_HEADING
        usual = np.median(indents[is_long]) if is_long.any() else 0
        level = _LEVEL_IN_COLUMNS * (lines.in_columns and (indents > usual).any())
        log_odds[:main] += np.where(indents > usual, _LOWERED, level * (indents == usual))
    log_odds[main:] = _NOTE
    return log_odds


def _judge_notes(text: Text, chances: Array, short: Array, log_odds: Array) -> None:
    """A note of a few characters is a label, and one in a heading may be a part of it."""
    passages, main = text.passages, text.main_count
    notes, log_odds = short[short >= main], log_odds[short >= main]
    offsets = text.offsets[passages.bounds[:-1]]
    if main:
        hosts = (np.searchsorted(offsets[:main], offsets[notes]) - 1).clip(0)
        chances[notes] = 1 / (1 + np.exp(-log_odds - _NOTE_ON_HEADING * (chances[hosts] >= 0.5)))
    is_label = passages.lengths[notes] <= LONGEST_LABEL
    chances[notes[is_label & ~_is_among(passages.codes[passages.lasts[notes]], "曰云也哉")]] = 1


def _is_among(codes: Array, members: str) -> Array:
    return member_flags(members).take(codes)
