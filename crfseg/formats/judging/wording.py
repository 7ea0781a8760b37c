"""How much a line reads like a heading, by its characters alone."""

from functools import cache

import numpy as np

from ...plumbing.arrays import Array, following, to_codes
from ...text.lexicon import FOLDED_BITS, fold
from ...text.passages import Passages
from ...text.tables import read_table

# The parts of a line's wording that have weights. Those from `pair` on are two characters.
PARTS = ("length", "any", "first", "last", "penultimate", "pair", "opening", "ending")


def wording_keys(lines: Passages) -> tuple[Array, Array]:
    """Return a key for each part of each line's wording, and the line that it is from."""
    folded, numbers = fold(lines.codes).astype(np.int64), np.arange(lines.count)
    pairs = folded << FOLDED_BITS | following(folded)
    owners, inner = np.repeat(numbers, lines.lengths), np.ones(lines.size, bool)
    inner[lines.lasts], long = False, numbers[lines.lengths > 1]
    firsts, lasts = lines.bounds[:-1], lines.lasts
    parts = [
        (lines.lengths + ord("0"), numbers),
        (folded, owners),
        (folded[firsts], numbers),
        (folded[lasts], numbers),
        (folded[lasts[long] - 1], long),
        (pairs[inner], owners[inner]),
        (pairs[firsts[long]], long),
        (pairs[lasts[long] - 1], long),
    ]
    keys = [values | part << 2 * FOLDED_BITS for part, (values, _) in enumerate(parts)]
    return np.concatenate(keys), np.concatenate([lines for _, lines in parts])


def wording_log_odds(lines: Passages, fitted: tuple[Array, Array] | None = None) -> Array:
    """A logistic regression, which lexicons/build/headings.py fits: keys and their weights."""
    (known, weights), (keys, owners) = fitted or _weights(), wording_keys(lines)
    rows = known[:-1].searchsorted(keys)
    return np.bincount(owners, weights[rows] * (known[rows] == keys), lines.count)


@cache
def _weights() -> tuple[Array, Array]:
    keys, weights = [], []
    for part, weight, wordings in read_table("headings"):
        codes, number = to_codes(wordings).astype(np.int64), PARTS.index(part)
        if number >= PARTS.index("pair"):
            codes = codes[::2] << FOLDED_BITS | codes[1::2]
        keys.append(codes | number << 2 * FOLDED_BITS)
        weights.append(np.full(len(codes), float(weight)))
    order = np.argsort(known := np.concatenate(keys))
    return known[order], np.concatenate(weights)[order]
