"""The three chains of the network, and how a span of each is labelled."""

import numpy as np

from ..plumbing.arrays import Array
from ..text.kinds import QUOTES, TITLES
from ..text.spans import Spans

# Each head finds the pairs of one kind at one depth.
HEADS = {"quotes": (QUOTES, 0), "inner_quotes": (QUOTES, 1), "titles": (TITLES, 0)}
OUTSIDE, FIRST, MIDDLE, LAST, ALONE = LABELS = range(5)
OPENING, CLOSING = [FIRST, ALONE], [LAST, ALONE]
# ALLOWED[a, b] says whether b can follow a.
ALLOWED = np.isin(LABELS, (FIRST, MIDDLE))[:, None] == np.isin(LABELS, (MIDDLE, LAST))


def to_labels(pairs: Spans, size: int) -> Array:
    """The pairs must not overlap."""
    labels = pairs.covered(size) * np.uint8(MIDDLE)
    labels[pairs.starts] = FIRST
    labels[pairs.ends - 1] = np.where(pairs.ends - pairs.starts > 1, LAST, ALONE)
    return labels
