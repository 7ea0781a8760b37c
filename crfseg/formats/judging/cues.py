"""What the line ends and spaces of a page mean. Each is a cue for a break, which a judge weighs."""

import re
from typing import NamedTuple

import numpy as np

from ...plumbing.arrays import Array, following, preceding, run_starts, to_codes, to_string
from ...text.characters import CHARACTER, SPACES, is_mark, member_flags
from ...text.evidence import RATES, break_ratios, case_chances, rate_weights
from ...text.gaps import FREE, Gaps, to_layout
from ...text.matter import JUAN
from ...text.passages import Passages
from ...text.text import Text
from ..layout import Layout, within
from .asking import Asking
from .honorifics import governs, is_honoured
from .lines import (
    CERTAIN,
    FULL,
    HANGING,
    LEVEL,
    LONE,
    LOWERED,
    NEARLY_FULL,
    RAGGED,
    RAISED,
    SHORT,
    SOFT,
    Lines,
    measure_lines,
)
from .wording import wording_log_odds

_SAMPLES, _CONTEXT = 32, 14
_FEWEST_RAISED, _MOSTLY_RAISED, _BREAK_BEFORE_RAISED = 5, 0.6, 0.4
_MORE_THAN_CHANCE = 0.25
_LONGEST_TITLE, _CLOSING_TITLE = 30, re.compile(f".{{2,12}}{JUAN}[終终]?")
_HEADING, _SURE_HEADING = 1.5, 4  # log-odds
_NEGLIGIBLE, _SETTLED, _SURE = 0.15, 0.95, 0.98
# For each sort of cue: how likely each of RATES is, before the text is read.
_SELDOM, _EITHER, _MOSTLY, _NEARLY_ALWAYS, _ONE_CASE = range(5)
_RAISED, _RAISED_IN_PARAGRAPHS, _SPACE, _SPACE_OF_RESPECT = range(5, 9)
_RAISINGS = (_RAISED, _RAISED_IN_PARAGRAPHS)
_PRIORS = np.array(
    [
        [0.86, 0.005, 0.005, 0.005, 0.005, 0.02, 0.1],
        [0.6, 0.005, 0.005, 0.005, 0.01, 0.04, 0.33],
        [0.08, 0.03, 0.03, 0.03, 0.03, 0.1, 0.7],
        [0.001, 0.002, 0.003, 0.004, 0.01, 0.04, 0.94],
        [0.35, 0.001, 0.001, 0.001, 0.001, 0.001, 0.65],
        [0.1, 0.2, 0.15, 0.05, 0.03, 0.02, 0.45],
        [0.03, 0.05, 0.05, 0.02, 0.02, 0.03, 0.8],
        [0.12, 0.04, 0.04, 0.05, 0.05, 0.2, 0.5],
        [0.6, 0.15, 0.03, 0.03, 0.03, 0.03, 0.13],
    ]
)


class LineEnds(NamedTuple):
    """The verdicts on the line ends that were in doubt."""

    lines: Lines
    offsets: Array  # in the source, of the character before each
    chances: Array  # of a break, if a paragraph ends there; else that the layout means one


def own_marks(passages: Passages) -> Array:
    """The judge of an edition, which needs no model."""
    return (passages.marks > 0).astype(np.float32)


def join_lines(layout: Layout, told: str | None) -> Asking[LineEnds | None]:
    """Hide the line ends that are no paragraph's end. The user may have `told` which they are."""
    if (lines := measure_lines(layout)) is None:
        return None
    fills, steps, none = lines.fills[:-1], lines.steps[:-1], np.zeros(0, int)
    if told == "wrapped":
        goes_on = (fills == FULL) if lines.in_columns else (fills != CERTAIN)
        layout.hide(lines.joints[:, goes_on & (steps != LOWERED)])
    if told or (fills == CERTAIN).all():
        return LineEnds(lines, none, none)
    yield None
    offsets, stretches, gaps = _main_text(layout, lines)
    at, kinds, can_judge = _line_cues(lines, stretches, gaps, layout.in_columns)
    yield None
    if not len(at):
        return LineEnds(lines, none, none)
    rates, meant, breaks = yield from _weigh(stretches, gaps[at], kinds, can_judge)
    is_raised = np.isin(kinds % len(_PRIORS), _RAISINGS)
    ends = (rates > 0.5) & (meant > 0.5) & ~(is_raised & governs(stretches.codes, gaps[at]))
    layout.hide(lines.joints[:, at[~ends]])
    # A line that was cut out of respect says nothing for a break.
    known = can_judge & np.where(ends, breaks < _SURE, (rates >= _NEGLIGIBLE) & ~is_raised)
    return LineEnds(lines, offsets[gaps[at[known]]], np.where(ends, breaks, rates)[known])


def _line_cues(
    lines: Lines, text: Passages, gaps: Array, in_columns: bool
) -> tuple[Array, Array, Array]:
    """Return the line ends that are in doubt, their kinds, and which of them a judge can tell."""
    fills, steps, sides = lines.fills[:-1], lines.steps[:-1], np.sign(lines.indents) + 1
    ends_stretch = text.bounds.take(text.bounds.searchsorted(gaps + 1)) == gaps + 1
    can_judge = (gaps >= 0) & ~ends_stretch
    is_raised = _before_raised_words(lines, text, gaps, can_judge)
    in_doubt = (fills != CERTAIN) & ((fills != RAGGED) | is_raised)
    if not in_doubt.any():
        return gaps[:0], gaps[:0], can_judge[:0]
    # A paragraph may hang, or open with an indent. In columns, only a heading lies that low.
    lies_low = (steps == RAISED) & (lines.indents[:-1] > 2 - in_columns)
    is_usual_step = (steps == HANGING) | ((steps == RAISED) & (sides[1:] == 1))
    # A model reads on from a heading as from the start of a sentence, so it is not asked there.
    may_be_heading = in_doubt & ((fills != FULL) | lies_low)
    in_doubt &= ~_reads_as_heading(lines, text, gaps, may_be_heading, is_raised | (fills == FULL))
    in_doubt &= ~lies_low | is_raised | (fills == FULL)
    in_doubt[-1] &= not _ends_with_title(lines, text, gaps)
    priors = np.select(
        [
            fills == RAGGED,
            is_raised,
            fills == SOFT,
            fills == LONE,
            (fills == SHORT) | lies_low,
            (fills == NEARLY_FULL) | (steps == LOWERED),
            is_usual_step | ((steps == LEVEL) & in_columns),
        ],
        [_RAISED_IN_PARAGRAPHS, _RAISED, _EITHER, _ONE_CASE, _NEARLY_ALWAYS, _MOSTLY, _SELDOM],
        _EITHER,
    )
    by_sides = 3 * (sides[:-1] > 1) + sides[1:]
    shapes = np.where(fills == FULL, steps, by_sides) * (fills != RAGGED)
    # Cues of one shape, fill and prior are one kind. `_weigh` reads the prior back from its number.
    kinds = (shapes * (RAGGED + 1) + fills) * len(_PRIORS) + priors
    # Several lines of a note all end in one gap of the main text, which says nothing of them.
    can_judge &= following(gaps, -1) != gaps
    return np.flatnonzero(in_doubt), kinds[in_doubt], can_judge[in_doubt]


def _before_raised_words(lines: Lines, text: Passages, gaps: Array, can_judge: Array) -> Array:
    """Which lines may have been cut short for the word that follows."""
    fills, steps, stands_out = lines.fills[:-1], lines.steps[:-1], lines.indents[1:] < 0
    found = is_honoured(text.codes, gaps)
    is_governed = found & governs(text.codes, gaps)
    # Where most lines that stand out begin with such a word, so may the others.
    rises = can_judge & stands_out & (steps == RAISED)
    if rises.sum() >= _FEWEST_RAISED and found[rises].mean() > _MOSTLY_RAISED:
        found |= stands_out
    found &= can_judge & (fills != LONE) & ((fills != FULL) | (steps == RAISED))
    # A paragraph here and there begins with such a word by chance, and so does 欽定四庫全書.
    if found.sum() < _MORE_THAN_CHANCE * np.count_nonzero(fills != CERTAIN):
        found &= fills != RAGGED
    ends = following(gaps, text.size - 1) + 1
    # A name alone on its line is no title if that line too was cut for the next word.
    may_be_title = (ends > gaps + 1) & ~following(found)
    if len(chosen := np.flatnonzero(found & (fills == RAGGED) & may_be_title)):
        found[chosen] = wording_log_odds(text.spans(gaps[chosen] + 1, ends[chosen])) < _SURE_HEADING
    return found | (is_governed & can_judge)


def with_cues(text: Text, line_ends: LineEnds | None) -> Asking[Gaps]:
    """Return the text's gaps, with what its line ends and spaces say of them."""
    passages, running = text.passages, text.plain
    layout = passages.gaps.layout.copy()

    def say(gaps: Array, chances: Array) -> None:
        layout[gaps] = np.where(layout[gaps] == FREE, to_layout(chances), layout[gaps])

    if line_ends and len(line_ends.offsets):
        main = text.offsets[: text.main_size]
        say(np.searchsorted(main, line_ends.offsets, side="right") - 1, line_ends.chances)
    if any(space in running.source for space in SPACES):
        spaces = np.flatnonzero(member_flags(SPACES).take(to_codes(running.source)))
        gaps = np.searchsorted(running.offsets, spaces) - 1
        gaps = gaps[run_starts(gaps)]
        gaps = gaps[(gaps >= 0) & ~np.isin(gaps, passages.lasts)]
        # A space beside a foreign word or a number is no cue.
        gaps = gaps[~_has_word(running, gaps)]
        if len(gaps):
            kinds = np.where(is_honoured(passages.codes, gaps), _SPACE_OF_RESPECT, _SPACE)
            rates, *_ = yield from _weigh(
                passages, gaps, kinds, np.ones(len(gaps), bool), each=False
            )
            say(gaps[rates >= _NEGLIGIBLE], rates[rates >= _NEGLIGIBLE])
    return passages.gaps._replace(layout=layout)


def _weigh(
    passages: Passages, gaps: Array, kinds: Array, can_judge: Array, *, each: bool = True
) -> Asking[tuple[Array, Array, Array]]:
    """Return for each cue its kind's rate, the chance that it is meant, and that of a break.

    A kind's rate is how often such a cue means a break in this text, and a sample tells it. With
    `each`, the other cues are judged too where the rate leaves them in doubt. To judge them all at
    once would cost more than punctuating the text.
    """
    sorts = kinds % len(_PRIORS)
    distinct, kinds = np.unique(kinds, return_inverse=True)
    chances = np.full(len(gaps), np.nan)

    def judge_at(cues: Array) -> Asking[None]:
        if len(cues):
            owners = np.searchsorted(passages.bounds, gaps[cues], side="right")
            starts = np.maximum(gaps[cues] + 1 - _CONTEXT, passages.bounds[owners - 1])
            around = passages.spans(
                starts, np.minimum(gaps[cues] + 1 + _CONTEXT, passages.bounds[owners])
            )
            chances[cues] = (yield around)[around.bounds[:-1] + gaps[cues] - starts]

    members = (np.flatnonzero(can_judge & (kinds == kind)) for kind in range(len(distinct)))
    sample = np.concatenate([cues[:: len(cues) // _SAMPLES + 1] for cues in members])
    yield from judge_at(sample)
    priors = _PRIORS[distinct % len(_PRIORS)]
    weights = rate_weights(break_ratios(chances[sample]), kinds[sample], priors)
    rates = (weights @ RATES)[kinds]
    if each:
        yield from judge_at(
            np.flatnonzero(can_judge & np.isnan(chances) & (rates > 0.5) & (rates < _SETTLED))
        )
    meant, judged = rates.copy(), np.flatnonzero(~np.isnan(chances))
    meant[judged] = case_chances(break_ratios(chances[judged]), weights[kinds[judged]])
    # On a page that raises any word, each such line has to show that it ends a sentence.
    least = np.where(sorts == _RAISED, _BREAK_BEFORE_RAISED, _NEGLIGIBLE)
    meant[np.isin(sorts, _RAISINGS) & (rates < _SETTLED) & ~(chances > least)] = 0
    return rates, meant, meant + (1 - meant) * np.nan_to_num(chances)


def _main_text(layout: Layout, lines: Lines) -> tuple[Array, Passages, Array]:
    """Return its offsets; its characters, cut at the certain ends; and each line end's gap."""
    shown = layout.shown()
    positions = np.flatnonzero(shown.kinds == CHARACTER)
    marks = shown.kinds.take(positions + 1, mode="clip")
    offsets = shown.place_of(positions)
    if layout.note_ranges:
        is_main = ~within(offsets, layout.note_ranges)
        positions, marks, offsets = positions[is_main], marks[is_main], offsets[is_main]
    gaps = np.searchsorted(offsets, lines.joints[0]) - 1
    bounds = np.concatenate([[0], gaps[lines.fills[:-1] == CERTAIN] + 1, [len(offsets)]])
    bounds = bounds[run_starts(bounds)]
    marked = Gaps.blank(len(offsets))._replace(marks=marks * is_mark(marks))
    return offsets, Passages(shown.codes.take(positions), marked, bounds), gaps


def _ends_with_title(lines: Lines, text: Passages, gaps: Array) -> bool:
    """A juan closes with its title, set low, however full the column before it is."""
    last = to_string(text.codes[gaps[-1] + 1 :][:_LONGEST_TITLE])
    return bool(lines.indents[-1] > lines.indents[-2] and _CLOSING_TITLE.fullmatch(last))


def _reads_as_heading(
    lines: Lines, text: Passages, gaps: Array, asked: Array, runs_on: Array
) -> Array:
    """A line that the one before it may run on into is none, unless it is set low."""
    starts = preceding(gaps + 1)
    goes_on = preceding(runs_on) & (lines.indents[:-1] < 2)
    chosen, found = np.flatnonzero(asked & ~goes_on & (starts <= gaps)), np.zeros(len(gaps), bool)
    if len(chosen):
        log_odds = wording_log_odds(text.spans(starts[chosen], gaps[chosen] + 1))
        found[chosen] = log_odds > np.where(
            lines.fills[chosen] == SOFT, _SURE_HEADING, _HEADING * (lines.indents[chosen] < 2)
        )
        found[chosen] &= ~(governs(text.codes, gaps[chosen]) & runs_on[chosen])
    return found


def _has_word(running: Text, gaps: Array) -> Array:
    codes = to_codes(running.source)
    words = np.flatnonzero((codes > ord(" ")) & (codes < 0x2000))
    return np.isin(gaps, np.searchsorted(running.offsets, words) - 1)
