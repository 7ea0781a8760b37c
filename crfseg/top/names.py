"""From the scores of the head for names to names."""

import numpy as np

from ..plumbing.arrays import Array, spread, to_bounds
from ..tagging.chain import Lattice, viterbi
from ..text.kinds import NAMES
from ..text.passages import Passages
from ..text.spans import Spans
from .labels import OUTSIDE, allowed_moves, ends_of, keep_within, kinds_and_parts

_SURELY_OUTSIDE = 0.995


def decode_names(scores: Array, transitions: Array, passages: Passages) -> Spans:
    """No name overlaps another or crosses a mark. Its chance is that of its least likely label."""
    keep_within(scores, np.flatnonzero(passages.break_mask()))
    chances = Lattice(scores, transitions, passages.first_mask()).marginals()
    # Most characters are plainly in no name, and leaving them out saves most of the time.
    at = np.flatnonzero(chances[:, OUTSIDE] < _SURELY_OUTSIDE)
    if not len(at):
        return Spans.of()
    chances, ends = chances[at], passages.break_mask()[at] | (np.diff(at, append=-1) != 1)
    gains = np.log(chances + 1e-9)
    keep_within(gains, np.flatnonzero(ends))
    labels = viterbi(gains, allowed_moves(gains.shape[1]), np.roll(ends, 1))
    firsts, lasts = ends_of(labels)
    inside = spread(firsts, lasts + 1)
    least = np.minimum.reduceat(chances[inside, labels[inside]], to_bounds(lasts + 1 - firsts)[:-1])
    kinds = np.take(NAMES, kinds_and_parts(labels[firsts])[0])
    return Spans(at[firsts], at[lasts] + 1, kinds, np.zeros_like(firsts), least)
