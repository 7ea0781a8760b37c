"""What the second level sees: the first CRF's verdicts, and the clauses that they would make."""

from collections.abc import Iterator

import numpy as np

from ..features import Column
from ..plumbing.arrays import Array
from ..tagging.stream import Stream
from ..text.passages import Passages

MARGIN = 4
_LONGEST_CLAUSE = 9


def verdict_columns(passages: Passages, stream: Stream, probabilities: Array) -> Iterator[Column]:
    """`stream` has a margin of MARGIN, and `probabilities` are for the passages without marks."""
    clipped = np.clip(probabilities, 1e-3, 1 - 1e-3)
    log_odds = np.log(clipped / (1 - clipped))

    def binned(steps_per_unit: float) -> Array:
        return stream.place(np.round((log_odds + 7) * steps_per_unit).astype(np.int64) + 1, 0)

    yield Column("verdict", binned(2))
    yield Column("coarse_verdict", binned(0.75), range(-MARGIN, MARGIN + 1))
    yield Column("character", stream.folded, (0, 1))

    # A break is likelier if the clauses that it makes are as long as their neighbours.
    ends = np.append(-1, np.flatnonzero((probabilities >= 0.5) | passages.bare().break_mask()))
    gaps, is_last = np.arange(passages.size), np.isin(np.arange(passages.size), passages.lasts)
    previous = np.searchsorted(ends, gaps) - 1
    following = np.minimum(np.searchsorted(ends, gaps, side="right"), len(ends) - 1)
    opens, closes = np.isin(ends, passages.bounds - 1), np.isin(ends, passages.lasts)
    earlier = np.where(opens, 0, np.diff(ends, prepend=-1))[previous]
    later = np.where(closes, 0, np.diff(ends, append=ends[-1]))[following] * ~is_last
    lengths = [earlier, gaps - ends[previous], (ends[following] - gaps) * ~is_last, later]
    digits = np.minimum(lengths, _LONGEST_CLAUSE)
    for name, (start, end) in {"before": (0, 2), "around": (1, 3), "after": (2, 4)}.items():
        yield Column(f"lengths_{name}", stream.place(digits[start] * 10 + digits[end - 1], 0))
    yield Column("lengths", stream.place(np.array([1000, 100, 10, 1]) @ digits, 0))
