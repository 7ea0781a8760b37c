"""crfseg's statistics, for every place in the text, each counted without the place's own work."""

import torch

LEAST_WORKS = (1, 2, 3)
EVIDENCE = (1, 2, 3, 4, 6, 10, 20, 50, 200)
FOLDED_BITS = 18


def ngrams(folded, length):
    """One key for the characters from each place on."""
    keys = folded.long()
    for offset in range(1, length):
        keys = keys << FOLDED_BITS | folded.roll(-offset)
    return keys


def break_bins(folded, breaks, works, counted):
    """Return (places, 9): for each 1- to 3-gram that touches the gap, its odds of a break there."""
    columns, whole = [], torch.ones_like(breaks)
    for length, least in enumerate(LEAST_WORKS, 1):
        whole = whole & (folded.roll(1 - length) > 0)
        events = [breaks.roll(1 - gap) for gap in range(length + 1)]
        others, cases = _count(ngrams(folded, length), events, works, counted & whole)
        for gap, bins in enumerate(_to_bins(others) * (others[-1] >= least)):
            columns.append((bins[cases] * whole).roll(gap - 1))
    return torch.stack(columns, 1)


def find(keys, wanted):
    """Return the place of each in `keys`, from 1, or else 0."""
    keys, order = torch.cat([keys, keys.new_full((1,), -1)]).sort()
    at = torch.searchsorted(keys, wanted).clamp_max(len(keys) - 1)
    return (order[at] + 1) * (keys[at] == wanted)


def _count(keys, events, works, counted):
    """Counts are (events + 2, n): each event's weight, that of all cases, and the number of works.

    Return those of other works for each key in each work, and which of these each place is.
    """
    distinct, numbers = keys.unique(return_inverse=True)
    pairs, cases = (numbers << 24 | works).unique(return_inverse=True)

    def summed(values, into, size):
        return values.new_zeros(size).index_add_(0, into, values)

    sums = [summed((flags & counted).float(), cases, len(pairs)) for flags in (*events, counted)]
    own = torch.stack([*(s / sums[-1].sqrt().clamp_min(1) for s in sums), sums[-1].sign()])
    totals = torch.stack([summed(row, pairs >> 24, len(distinct)) for row in own])
    return totals[:, pairs >> 24] - own, cases


def _to_bins(counts):
    seen = counts[-2].clamp_min(1)
    events = counts[:-2].clamp_min(0).minimum(seen)
    steps = (((events + 0.18) / (seen - events + 0.82)).log() * 1.5).round().clamp(-10, 10) + 10
    evidence = torch.searchsorted(seen.new_tensor(EVIDENCE), seen + 0.01) - 1
    return 1 + steps.byte() + evidence.byte() * 21
