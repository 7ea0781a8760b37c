"""Finding the spans of a text of any length, with one run of the encoder where that will do."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..plumbing.arrays import Array, spread
from ..text.kinds import NAMES
from ..text.nesting import nested
from ..text.passages import Passages, Windows
from ..text.quotations import is_run_in
from ..text.spans import Spans
from .model import TopStage

# The encoder's states take 800 bytes a character, so only this many are held at a time.
_CHUNK = 1 << 16
_NOT_READ = 255


class SpanFinder:
    """Spans depend on the final marks, but by then the encoder's states are gone.

    So `observe` finds spans while the marks are decoded, from the marks that are then likeliest to
    stand. `finish` reads again only the passages whose marks have turned out otherwise.
    """

    def __init__(self, top: TopStage, kinds: Collection[int], passages: Passages) -> None:
        self._top, self._kinds, self._passages = top, kinds, passages
        self._marks_read = np.full(passages.size, _NOT_READ, np.uint8)
        self._found: list[Spans] = []

    def observe(self, start: int, chunk: Passages, states: Array) -> None:
        """`chunk` is the whole passages from character `start` on, with the model's marks."""
        part = slice(start, start + chunk.size)
        old = self._passages.marks[part]
        has_old = np.repeat(np.maximum.reduceat(old, chunk.bounds[:-1]) > 0, chunk.lengths)
        self._marks_read[part] = marks = np.where(has_old, old, chunk.marks)
        found = self._top.find(chunk.with_marks(marks), self._kinds, states)
        self._found.append(found.shifted(start))

    def finish(self, marks: Array, *given: Spans) -> Spans:
        """Return the new spans in order. They nest with each other and with the text's own.

        Each of `given` has names that are known beforehand, and outranks those before it.
        """
        passages, found = self._passages.with_marks(marks), Spans.join(self._found)
        is_stale = np.logical_or.reduceat(marks != self._marks_read, passages.bounds[:-1])
        owners = np.searchsorted(passages.lasts, found.starts)
        found = Spans.join([found.take(~is_stale[owners]), self._read(passages, is_stale)])
        found = found.take(~is_run_in(found, passages))
        for names in given:
            if len(names.starts) and NAMES[0] in self._kinds:
                found = _with_given(found, nested(names, passages), passages.size)
        return nested(found.in_order(), passages).in_order()

    def _read(self, passages: Passages, wanted: Array) -> Spans:
        at = spread(passages.bounds[:-1][wanted], passages.bounds[1:][wanted])
        parts, start = [], 0
        for chunk in _cut_short(passages.take(wanted)).chunks(_CHUNK):
            parts.append(self._top.find(chunk, self._kinds).shifted(start))
            start += chunk.size
        found = Spans.join(parts)
        return found._replace(starts=at[found.starts], ends=at[found.ends - 1] + 1)


def _with_given(found: Spans, given: Spans, size: int) -> Spans:
    """A given name replaces those that it overlaps. Unless sure, it yields to a longer one.

    So the reign name 貞觀 in a list leaves the date 貞觀十四年 whole.
    """
    is_name, owners = np.isin(found.kinds, NAMES), np.full(size, -1)
    names = found.take(is_name)
    owners[spread(names.starts, names.ends)] = np.repeat(
        np.flatnonzero(is_name), names.ends - names.starts
    )
    around = owners[given.starts]
    is_part = (around >= 0) & (around == owners[given.ends - 1]) & (given.chances < 1)
    outer, inner = found.take(around[is_part]), given.take(is_part)
    is_part[is_part] = (outer.kinds == inner.kinds) & (
        outer.ends - outer.starts > inner.ends - inner.starts
    )
    given = given.take(~is_part)
    return Spans.join([found.take(~(is_name & found.any_in(given.covered(size)))), given])


def _cut_short(passages: Passages) -> Passages:
    """Cut a passage that is longer than a chunk, at a mark if there is one near."""
    cuts = Windows.cut(passages.bounds[:-1], passages.bounds[1:], _CHUNK, 0).ends
    breaks = np.flatnonzero(passages.break_mask()) + 1
    moved = breaks[np.searchsorted(breaks, cuts)]
    return replace(passages, bounds=np.union1d(0, np.where(moved - cuts < _CHUNK, moved, cuts)))
