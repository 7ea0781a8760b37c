"""Telling an edition, which is left alone, from a text that is partly punctuated."""

from collections.abc import Sequence

import numpy as np

from ..plumbing.arrays import Array
from ..text.evidence import case_chances, rate_weights
from ..text.passages import Passages
from ..text.text import Text

# The share of the breaks that an editor marks, and that a partly punctuated text has.
_IN_EDITION, _IN_PART = 0.94, 0.6
_SUREST = 0.95  # editors differ, however sure the model is
# How likely each share of partly punctuated paragraphs is in one text, for each of RATES.
_PRIOR = np.array([0.55, 0.01, 0.02, 0.02, 0.02, 0.03, 0.35])
_EDITED_TO_OPEN = 4  # in an edition, at least this many characters to one
# The evidence at which a stretch between two marks is bare, whatever the rest of the text is.
_BARE_RUN, _BARE_PASSAGE = 3.9, 4.0  # three sure breaks
_BARE_END = 1.2  # one will do where the marks give out before the passage ends


def gaps_to_fill(passages: Passages, texts: Sequence[Text], missing: Array) -> Array:
    """Return which gaps are to be filled.

    `passages` are those of all the texts. `missing` has the probability of each mark that the
    model would add, and 0 elsewhere.
    Filling takes evidence away and adds none, so a second run opens nothing new.
    """
    starts, lasts, is_marked = passages.bounds[:-1], passages.lasts, passages.marks > 0
    believed = np.minimum(missing, _SUREST)
    evidence = np.log((1 - _IN_PART * believed) / (1 - _IN_EDITION * believed))
    evidence[lasts] = 0
    marks = np.add.reduceat(is_marked, starts, dtype=np.int32)
    inner_marks = marks - is_marked[lasts]
    totals = np.add.reduceat(evidence, starts) + inner_marks * np.log(_IN_PART / _IN_EDITION)
    ratios, is_bare = np.exp(totals.clip(-30, 30)), marks == 0
    counts = np.concatenate([np.diff(text.text_bounds) for text in texts])
    owners, priors = np.repeat(np.arange(len(counts)), counts), np.tile(_PRIOR, (len(counts), 1))
    notes = np.concatenate([np.arange(t.passages.count)[::-1] < t.notes for t in texts])
    weights = rate_weights(ratios[~is_bare], owners[~is_bare], priors)
    is_open = is_bare | (case_chances(ratios, weights[owners]) > 0.5)
    # In an edition, a line or a note that the editor left bare has to show that it wants marks.
    is_edition = (
        np.bincount(owners, passages.lengths * np.where(is_open, -_EDITED_TO_OPEN, 1))[owners] > 0
    )
    is_open &= ~(is_bare & is_edition & (totals < np.where(notes, _BARE_PASSAGE, 1)))

    ends = np.flatnonzero(passages.break_mask()) + 1
    runs = np.add.reduceat(evidence, np.append(0, ends[:-1]))
    gives_out = ~is_marked[ends - 1] & ~is_bare[np.searchsorted(lasts, ends - 1)]
    runs = runs > np.where(gives_out, _BARE_END, _BARE_RUN)
    opened = np.repeat(is_open, passages.lengths) | np.repeat(runs, np.diff(ends, prepend=0))
    opened[lasts] |= (missing[lasts] == 1) & ~is_bare & ~notes
    return opened
