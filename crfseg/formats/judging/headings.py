"""Headings, bylines and labels, which take no mark. Each line is judged on its own."""

import re

import numpy as np

from ...plumbing.arrays import Array, following, preceding, run_starts, spread, to_codes, to_string
from ...text.characters import SPACES, member_flags
from ...text.gaps import FREE, SEALED, Gaps, layout_chances, to_layout
from ...text.passages import Passages
from ...text.text import Text
from ..layout import Layout, short_ranges, within
from .asking import Asking
from .lines import Lines
from .probing import probe_weights, probed
from .wording import wording_log_odds

LONGEST_HEADING, LONGEST_LABEL = 48, 3
# What the layout adds to the log-odds of a heading.
_ANY_LINE, _ENDS_IN_SAYING, _AFTER_A_CIRCLE, _IN_CONTENTS = -0.5, -6, 2, 4
_LOWERED, _LEVEL_IN_COLUMNS, _SET_OFF, _VERSE, _NOTHING_FOLLOWS = 3.5, -1.5, 6, -7, -3.5
_ROW_OF_NAMES, _OPENS_ITS_TEXT, _AMONG_KIN, _LEMMA = 7, 2, -4, -12
_AMID_ENTRIES, _LONGEST_ENTRY, _REACH, _FEW_ENTRIES = -1, 30, 4, 4
_NOTE, _NOTE_ON_HEADING, _READS_AS_PROSE = -6, 5, -12
_IS_VERSE_LENGTH = np.bincount([4, 5, 7, 8, 10, 14, 16, 20, 28], minlength=30) > 0
_KIN = "曾祖父母妣考兄弟姊妹妻娶配子女孫孙長长次"
_CONTENTS = re.compile("目[錄録录次]|[總总]目")
_UNLIKELY, _BEYOND_DOUBT = 0.02, 4.5


def with_headings(text: Text, layout: Layout, lines: Lines | None, lemmas: Array) -> Asking[Gaps]:
    """Return the gaps with the headings sealed: those of the markup, and what looks like one.

    `lemmas` are the gaps that end the lemmas of a commentary.
    """
    passages = text.passages
    chances = within(text.offsets[passages.lasts], layout.heading_ranges).astype(float)
    if layout.link_ranges and passages.count:  # a line of links is a menu, or a table of contents
        is_link = within(text.offsets, short_ranges(text, layout.link_ranges))
        chances[np.logical_and.reduceat(is_link, passages.bounds[:-1])] = 1
    # A line that is still open is judged as if it were bare, as it was before a first run.
    is_short = (passages.lengths <= LONGEST_HEADING) & (passages.marks[passages.lasts] == 0)
    if len(short := np.flatnonzero(is_short & (chances == 0))):
        log_odds = _layout_log_odds(text, lines)[short]
        yield None
        if len(lemmas):
            log_odds += _LEMMA * np.isin(passages.lasts[short], lemmas)
        log_odds = yield from _with_wording(passages.take(short), log_odds)
        chances[short] = 1 / (1 + np.exp(-log_odds))
        if text.notes:
            _judge_notes(text, chances, short, log_odds)
        if passages.marks.any():
            has_marks = np.maximum.reduceat(passages.marks, passages.bounds[:-1])[short] > 0
            chances[short[has_marks & (chances[short] >= 0.5)]] = 0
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


def _with_wording(lines: Passages, log_odds: Array) -> Asking[Array]:
    """Add what their wording says and, where that leaves a doubt, what the model makes of them."""
    has_circle = _is_among(lines.codes[lines.bounds[:-1]], "○〇") & (lines.lengths > 2)
    if has_circle.any():
        lines = lines.spans(lines.bounds[:-1] + has_circle, lines.bounds[1:])
    weights = probe_weights()
    log_odds = log_odds + _AFTER_A_CIRCLE * has_circle + weights[0] * wording_log_odds(lines)
    if len(doubtful := np.flatnonzero(np.abs(log_odds) < _BEYOND_DOUBT)):
        log_odds[doubtful] += (yield from probed(lines.take(doubtful))) @ weights[1:]
    return log_odds


def _layout_log_odds(text: Text, lines: Lines | None) -> Array:
    passages, running = text.passages, text.plain
    lengths, main = passages.lengths, text.main_count
    codes, starts = to_codes(running.source), passages.bounds[:-1]
    before = codes[np.maximum(running.offsets[starts] - 1, 0)]
    after = codes[running.slots[passages.lasts] - 1]
    is_set_off = _is_among(before, "●◎№") | (_is_among(before, "（(") & _is_among(after, "）)"))
    log_odds = _ANY_LINE + _SET_OFF * is_set_off
    log_odds += _ENDS_IN_SAYING * _is_among(passages.codes[passages.lasts], "曰")
    # A title can be long, and a paragraph can open with one, but no long title has these words.
    is_prose = np.logical_or.reduceat(_is_among(passages.codes, "也矣焉兮諱讳"), starts)
    log_odds += _READS_AS_PROSE * (is_prose & (lengths > _LONGEST_ENTRY))
    is_last = np.zeros(passages.count, bool)
    is_last[np.minimum(text.text_bounds[1:], main) - 1] = True
    # Only the title of a juan stands after its text.
    lasts = np.flatnonzero(is_last)
    endings = passages.codes.take(passages.lasts[lasts, None] - np.arange(1, 5), mode="clip")
    names_juan = _is_among(endings, "卷巻") & (np.arange(1, 5) < lengths[lasts, None])
    log_odds[lasts] += _NOTHING_FOLLOWS * ~names_juan.any(axis=1)
    if not text.apart:
        log_odds += _from_neighbours(text, is_last)
    if lines:
        numbers = np.searchsorted(lines.starts, text.offsets[starts[:main]], side="right") - 1
        indents = lines.indents[numbers]
        # Where paragraphs open with an indent, a heading must lie lower than that.
        of_long = indents[lengths[:main] > LONGEST_HEADING]
        usual = np.median(of_long) if of_long.any() else 0
        level = _LEVEL_IN_COLUMNS * (lines.in_columns and (indents > usual).any())
        log_odds[:main] += np.where(indents > usual, _LOWERED, level * (indents == usual))
    log_odds[main:] = _NOTE
    return log_odds


def _from_neighbours(text: Text, is_last: Array) -> Array:
    """What the lines around each say of it."""
    passages = text.passages
    lengths, starts = passages.lengths, passages.bounds[:-1]
    is_row = _is_row_of_names(text)
    rhymes = (
        (lengths == following(lengths)) & _IS_VERSE_LENGTH.take(lengths, mode="clip") & ~is_last
    )
    # Many titles and names have four characters, so it takes three such lines to be verse.
    rhymes &= (lengths > 4) | preceding(rhymes) | following(rhymes)
    is_listed = _is_in_contents(passages)
    is_verse = (rhymes | preceding(rhymes)) & ~is_listed & ~is_row
    log_odds = _VERSE * is_verse
    # A heading stands above a text. Amid many short lines, a line is more often a list's entry.
    is_entry = (lengths <= _LONGEST_ENTRY) & ~is_verse & ~is_listed & ~is_row
    is_entry[text.main_count :] = False
    near = np.convolve(is_entry, np.ones(2 * _REACH + 1))[_REACH:-_REACH] - is_entry
    log_odds = log_odds + _AMID_ENTRIES * np.maximum(near - _FEW_ENTRIES, 0) * is_entry
    # One relative may head a biography of his own. Several short lines of them are a list.
    is_kin = _is_among(passages.codes[starts], _KIN) & (lengths <= 12)
    log_odds += _AMONG_KIN * (is_kin & (preceding(is_kin) | following(is_kin)) & ~is_listed)
    # A biography or an entry begins with the words of its heading.
    pairs = passages.codes[starts].astype(np.int64) << 21 | passages.codes.take(
        starts + 1, mode="clip"
    )
    is_taken_up = (pairs == following(pairs)) & (2 * lengths < following(lengths)) & (lengths < 6)
    return (
        log_odds + _OPENS_ITS_TEXT * is_taken_up + _IN_CONTENTS * is_listed + _ROW_OF_NAMES * is_row
    )


def _is_in_contents(passages: Passages) -> Array:
    """The short lines that follow a 目録, until a longer one or a line of the text's own."""
    lengths, is_listed = passages.lengths, np.zeros(passages.count, bool)
    ends = passages.codes.take(passages.lasts[:, None] + np.array([-1, 0]), mode="clip")
    for number in np.flatnonzero((ends == ord("目")).any(axis=1) & (lengths < 20)).tolist():
        if _CONTENTS.fullmatch(to_string(ends[number])) and not is_listed[number]:
            run = np.append(lengths[number:] > 16, True).argmax()
            is_listed[number : number + run] = True
    return is_listed


def _is_row_of_names(text: Text) -> Array:
    """Short items with spaces between them, each of which reads as a name or a title."""
    passages, running, is_row = text.passages, text.plain, np.zeros(text.passages.count, bool)
    if not any(space in running.source for space in SPACES):
        return is_row
    spaces = np.flatnonzero(member_flags(SPACES).take(to_codes(running.source)))
    cuts = np.union1d(passages.bounds, np.searchsorted(running.offsets, spaces))
    owners, lengths = np.searchsorted(passages.bounds, cuts[:-1], side="right") - 1, np.diff(cuts)
    firsts = run_starts(owners)
    is_row = np.logical_and.reduceat((lengths > 1) & (lengths < 4), firsts)
    is_row &= np.diff(firsts, append=len(owners)) > 1
    if (items := is_row[owners]).any():
        odds = wording_log_odds(passages.spans(cuts[:-1][items], cuts[1:][items]))
        is_row &= np.bincount(owners[items], odds - 1.5, passages.count) > 0
    return is_row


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
