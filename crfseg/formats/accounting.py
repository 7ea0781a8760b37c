"""Accounting for the Han characters of a source that a reader has not shown as its text."""

from collections import Counter
from pathlib import PurePath

import numpy as np

from ..errors import InputError
from ..plumbing.arrays import Array, run_starts
from ..text.matter import PassedOver
from ..text.text import Text
from .catalogue import FORMATS
from .layout import Layout, within
from .reasons import UNEXPECTED, Reason

# So many characters, with at most a mark or an escape between them, are more than a name or label.
_SHORTEST_RUN, _WIDEST_STEP = 8, 12


def passed_over(layout: Layout, rest: Reason) -> list[PassedOver]:
    """Count them by reason. What the reader gave no reason for has that of the format, `rest`."""
    if not len(hidden := layout.hidden_characters()):
        return []
    counts: Counter[Reason] = Counter()
    running = set()
    for reason in Reason:
        is_own = within(hidden, layout.reasons.get(reason, []))
        if is_own.any():
            counts[reason] = int(is_own.sum())
            running |= {reason} if _has_run(layout, hidden[is_own]) else set()
            hidden = hidden[~is_own]
    if len(hidden):
        counts[rest] += len(hidden)
        running |= {rest} if _has_run(layout, hidden) else set()
    return [
        PassedOver(reason.value, count, reason in running and reason in UNEXPECTED)
        for reason, count in counts.most_common()
    ]


def require_something_read(text: Text, name: str, *, may_be_blank: bool) -> None:
    """A text in another language has been read. One of many files may be a blank page."""
    if text.passages.size:
        return
    if not text.source.strip("\ufeff \t\r\n\f\u3000"):
        # Only a text file can be empty on purpose. Any other is what a failed export leaves.
        if any(PurePath(name).suffix.lower() in kind.suffixes for kind in FORMATS.values()):
            raise InputError("no text was read from it: it is empty")
        return
    if places := ", and ".join(map(str, text.matter.passed_over)):
        raise InputError(f"no text was read from it: it has only {places}")
    if text.running and not may_be_blank and not any(map(str.isalnum, text.running.source)):
        raise InputError("no text was read from it: it has only markup, pictures or empty cells")


def _has_run(layout: Layout, positions: Array) -> bool:
    """Quotation marks and the like part a run, since they part the cells of a row."""
    steps = np.diff(positions, prepend=positions[0])
    after = layout.codes.take(positions[:-1] + 1)
    is_escape = np.isin(after, (ord("u"), ord("#")))
    goes_on = (steps[1:] <= np.where(is_escape, _WIDEST_STEP, 2)) & (is_escape | (after > 0x7F))
    starts = run_starts(np.append(0, np.cumsum(~goes_on)))
    return bool(np.diff(starts, append=len(positions)).max() >= _SHORTEST_RUN)
