"""Counting how often editions mark each known title as one."""

import numpy as np

from crfseg.features.bins import to_bins
from crfseg.tagging.index import Index
from crfseg.top.labels import ALONE, FIRST, LAST, MIDDLE
from crfseg.top.titles import KnownTitles, at_both_ends, title_keys

from .labels import UNTAUGHT


def count_titles(folded, labels, works):
    """Return the table, and each place's bins as they would be without the place's own work."""
    keys, bins, left_out, begun = [], [], [], labels == FIRST
    for offset, all_keys in enumerate(title_keys(folded)):
        last = np.roll(labels, -offset)
        is_marked = begun & (last == LAST) if offset else labels == ALONE
        begun &= (last == MIDDLE) | (offset == 0)
        index = Index.of(all_keys[is_marked])
        at = np.flatnonzero(numbers := index.find(all_keys))
        pairs, cases = np.unique(numbers[at] << 24 | works[at], return_inverse=True)
        marked, seen = (np.bincount(cases, flags[at]) for flags in (is_marked, labels != UNTAUGHT))
        # A work counts as the root of its cases, so that no large one decides alone.
        own = np.stack([*(np.stack([marked, seen]) / np.sqrt(seen.clip(1))), seen > 0])
        totals = np.stack([np.bincount(pairs >> 24, row, len(index) + 1) for row in own])
        others = totals[:, pairs >> 24] - own
        left_out.append(np.zeros_like(labels))
        left_out[-1][at] = (to_bins(others, 1)[0] * (others[0] > 1e-3))[cases]
        keys.append(index.keys)
        bins.append(to_bins(totals[:, 1:], 1)[0])
    return KnownTitles.of(np.concatenate(keys), np.concatenate(bins)), at_both_ends(left_out)
