"""The heads of the top stage, and how a span of each is labelled."""

import numpy as np

from ..plumbing.arrays import Array
from ..text.kinds import QUOTES, TITLES
from ..text.spans import Spans

# Each of these heads finds the spans of one kind at one depth.
SIGN_HEADS = {"quotes": (QUOTES, 0), "inner_quotes": (QUOTES, 1), "titles": (TITLES, 0)}
# The head for names has one label for outside, and then the other four for each kind in turn.
OUTSIDE, FIRST, MIDDLE, LAST, ALONE = range(5)
IMPOSSIBLE = -1e4


def to_labels(spans: Spans, size: int) -> Array:
    """The spans must not overlap."""
    labels = spans.covered(size) * np.uint8(MIDDLE)
    labels[spans.starts] = FIRST
    labels[spans.ends - 1] = np.where(spans.ends - spans.starts > 1, LAST, ALONE)
    return labels


def kinds_and_parts(labels: Array) -> tuple[Array, Array]:
    """Return which of a head's kinds each label is of, and which of the five labels of a span."""
    kinds, parts = np.divmod(labels - 1, ALONE)
    return kinds, (parts + 1) * (labels != OUTSIDE)


def keep_within(scores: Array, breaks: Array) -> None:
    """Rule out the labels with which a span would cross these gaps. They include the very last."""
    parts = kinds_and_parts(np.arange(scores.shape[1]))[1]
    scores[breaks[:, None], np.isin(parts, (FIRST, MIDDLE))] = IMPOSSIBLE
    scores[np.append(0, breaks[:-1] + 1)[:, None], np.isin(parts, (MIDDLE, LAST))] = IMPOSSIBLE


def allowed_moves(label_count: int) -> Array:
    """Return transitions of 0 between the labels that can follow each other."""
    kinds, parts = kinds_and_parts(np.arange(label_count))
    goes_on, carries_on = np.isin(parts, (FIRST, MIDDLE))[:, None], np.isin(parts, (MIDDLE, LAST))
    is_allowed = (goes_on == carries_on) & (~goes_on | (kinds[:, None] == kinds))
    return np.where(is_allowed, 0, IMPOSSIBLE)


def ends_of(labels: Array) -> tuple[Array, Array]:
    """Return the first and the last character of each span."""
    parts = kinds_and_parts(labels)[1]
    firsts, lasts = (np.flatnonzero((parts == end) | (parts == ALONE)) for end in (FIRST, LAST))
    return firsts, lasts
