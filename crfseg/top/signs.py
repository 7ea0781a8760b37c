"""From a head's scores to quotations or titles."""

import numpy as np

from ..plumbing.arrays import Array
from ..tagging.chain import Lattice, viterbi
from ..text.kinds import QUOTES, TITLES
from ..text.passages import Passages
from ..text.spans import Spans
from .labels import ALONE, FIRST, LAST, MIDDLE, SIGN_HEADS, allowed_moves, ends_of, keep_within

# A pair is written if its two ends are this likely on average. Chosen on genres.dev.
THRESHOLDS = {QUOTES: 0.45, TITLES: 0.45}
_OPENING, _CLOSING = [FIRST, ALONE], [LAST, ALONE]


def decode_signs(head: str, scores: Array, transitions: Array, passages: Passages) -> Spans:
    """Choose the pairs whose ends are likeliest, since a proofreader mends each end alone."""
    (kind, depth), firsts = SIGN_HEADS[head], passages.first_mask()
    keep_within(scores, passages.lasts)
    marginals = Lattice(scores, transitions, firsts).marginals()
    opening, closing = marginals[:, _OPENING].sum(axis=1), marginals[:, _CLOSING].sum(axis=1)
    gains = np.zeros_like(marginals)
    gains[:, _OPENING] += opening[:, None] - THRESHOLDS[kind]
    gains[:, _CLOSING] += closing[:, None] - THRESHOLDS[kind]
    # Without this, the likely ends of two doubtful pairs would join up across what is between.
    gains[:, MIDDLE] -= 0.25 * np.maximum(1 - 4 * marginals[:, MIDDLE], 0)
    keep_within(gains, passages.lasts)
    starts, lasts = ends_of(viterbi(gains, allowed_moves(gains.shape[1]), firsts))
    same = np.ones_like(starts)
    chances = (opening[starts] + closing[lasts]) / 2
    return Spans(starts, lasts + 1, kind * same, depth * same, chances)
