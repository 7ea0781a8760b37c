"""A commentary that quotes only the words which it glosses, and not the whole text.

Its main text is a list of lemmas, which cannot be read across as a sentence.
"""

import numpy as np

from ...plumbing.arrays import Array, spread, to_codes
from ...text.gaps import SEALED, Gaps, to_layout
from ...text.text import Text
from ..layout import PARAGRAPH, Layout, at
from .lines import CERTAIN, Lines
from .wording import wording_log_odds

_FEWEST_NOTES, _LONGEST_LEMMA, _SHARE_OF_LEMMAS = 6, 4, 0.7
_SHORTEST_TITLE, _LEAST_TITLE_ODDS = 2, -3


def glossed_gaps(text: Text) -> Array:
    """Return the gap of the main text that each note stands in, or -1 before all of it."""
    firsts = text.passages.bounds[text.main_count : -1]
    places = text.matter.reading_places(text.offsets[firsts])
    return np.searchsorted(text.offsets[: text.main_size], places) - 1


def is_list_of_lemmas(text: Text) -> bool:
    if text.notes < _FEWEST_NOTES or 2 * text.main_size > text.passages.size:
        return False
    starts, ends = _lemmas(text)
    is_short = ends - starts <= _LONGEST_LEMMA
    return len(ends) >= _FEWEST_NOTES and bool(is_short.mean() >= _SHARE_OF_LEMMAS)


def join_hanging_lines(lines: Lines, layout: Layout) -> None:
    """Where titles stand out above the rest, a model need not guess which lines run on."""
    if lines.in_columns and (lines.indents < 0).any():
        runs_on = (lines.indents[1:] == 0) & (lines.indents[:-1] <= 0)
        layout.hide(lines.joints[:, runs_on & (lines.fills[:-1] != CERTAIN)])


def set_titles_apart(text: Text, layout: Layout) -> None:
    """A piece's title opens its paragraph, and a space parts it from the first lemma."""
    passages, running, main = text.passages, text.plain, text.main_count
    spaces = np.flatnonzero(to_codes(running.source[: text.notes_start]) == 0x3000)
    cuts = np.append(np.searchsorted(running.offsets, spaces), passages.size)
    starts, ends = passages.bounds[:main], passages.bounds[1 : main + 1]
    numbers = np.searchsorted(cuts, starts, side="right")
    has_space = cuts[numbers] < ends
    title_ends = np.minimum(cuts[numbers], ends)
    # A title may have a note of its own. Then a space follows, or it is too long to be a lemma.
    glossed = np.searchsorted(_lemmas(text)[1], [starts + 1, title_ends + 1])
    notes, lengths = glossed[1] - glossed[0], title_ends - starts
    reads_as_one = wording_log_odds(passages.spans(starts, title_ends)) > _LEAST_TITLE_ODDS
    is_title = reads_as_one | (has_space & (notes == 0)) | (lengths > 2 * _LONGEST_LEMMA)
    is_title &= (lengths >= _SHORTEST_TITLE) & (lengths > _LONGEST_LEMMA * (notes - has_space))
    layout.stand_in(at(text.before(spaces[numbers[is_title & has_space]])), PARAGRAPH)
    firsts, lasts = text.offsets[starts[is_title]], text.offsets[title_ends[is_title] - 1]
    layout.heading_ranges.append(np.stack([firsts, lasts + 1]))


def with_lemmas_apart(text: Text) -> tuple[Gaps, Array]:
    """Each lemma ends in a mark, and a short one has none inside. Return their last gaps too."""
    gaps, (starts, ends) = text.passages.gaps, _lemmas(text)
    is_short = ends - starts <= _LONGEST_LEMMA
    layout = gaps.layout.copy()
    layout[spread(starts[is_short], ends[is_short] - 1)] = SEALED
    lasts = np.setdiff1d(ends - 1, text.passages.lasts)
    layout[lasts[layout[lasts] != SEALED]] = to_layout(np.array(1.0))
    return gaps._replace(layout=layout), ends[is_short] - 1


def _lemmas(text: Text) -> tuple[Array, Array]:
    """Return the start and end of each stretch of the main text that a note follows."""
    ends = np.setdiff1d(glossed_gaps(text) + 1, [0])
    edges = np.union1d(text.passages.bounds, ends)
    return edges[np.searchsorted(edges, ends) - 1], ends
