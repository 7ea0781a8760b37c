"""Stand-off spans of characters, such as quotations and titles. `kinds.py` lists their kinds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, spread
from .gaps import sign_counts
from .kinds import KINDS, signed_kinds
from .passages import Passages


class Spans(NamedTuple):
    """Each array is (spans,). A span encloses the characters from `starts` up to `ends`."""

    starts: Array
    ends: Array
    kinds: Array  # keys of KINDS
    depths: Array  # how many of its kind enclose it
    chances: Array

    @staticmethod
    def of(rows: Sequence[tuple[int, int, int, int]] = ()) -> Spans:
        """Each row is a start, an end, a kind and a depth."""
        columns = np.array(rows, np.int64).reshape(-1, 4).T
        return Spans(*columns, np.ones(len(rows), np.float32))  # type: ignore[call-arg]

    @staticmethod
    def join(parts: Sequence[Spans]) -> Spans:
        return Spans._make(map(np.concatenate, zip(Spans.of(), *parts, strict=True)))

    def take(self, which: Array | slice) -> Spans:
        return Spans._make(values[which] for values in self)

    def in_order(self) -> Spans:
        return self.take(np.argsort(self.starts, kind="stable"))

    def column(self, field: str) -> Array:
        """Return one field of `Kind` for each span."""
        return np.array([getattr(KINDS[kind], field) for kind in range(len(KINDS))])[self.kinds]

    @property
    def have_signs(self) -> Array:
        return np.isin(self.kinds, list(signed_kinds()))

    def any_in(self, flags: Array) -> Array:
        """Which spans have a character that is flagged."""
        at = np.flatnonzero(flags)
        return np.searchsorted(at, self.ends) > np.searchsorted(at, self.starts)

    def shifted(self, by: int) -> Spans:
        return self._replace(starts=self.starts + by, ends=self.ends + by)

    def covered(self, size: int) -> Array:
        """Which of so many characters lie in a span."""
        inside = np.zeros(size, bool)
        inside[spread(self.starts, self.ends)] = True
        return inside


def all_existing_spans(passages: Passages) -> Spans:
    return Spans.join([existing_spans(passages, kind)[0] for kind in signed_kinds()])


def existing_spans(passages: Passages, kind: int) -> tuple[Spans, Array]:
    """Return the spans that the text's signs show, inner ones first, and where all signs pair up.

    The second array has an entry for each passage. A sign without a partner reaches to its
    passage's edge, as speech does that runs over several.
    """
    opens, closes = (sign_counts(s, kind) for s in (passages.gaps.opens, passages.gaps.closes))
    at, whole = np.flatnonzero(opens | closes), np.ones(passages.count, bool)
    owners = np.searchsorted(passages.bounds, at, side="right") - 1
    is_last = np.diff(owners, append=-1) != 0
    rows: list[tuple[int, int, int, int]] = []
    waiting: list[int] = []
    signs = (values.tolist() for values in (at, opens[at], closes[at], owners, is_last))
    for character, opening, closing, owner, last in zip(*signs, strict=True):
        waiting += [character] * opening
        for _ in range(closing):
            if not waiting:
                whole[owner], waiting = False, [passages.bounds[owner]]
            rows.append((waiting.pop(), character + 1, kind, len(waiting)))
        while last and waiting:
            whole[owner] = False
            rows.append((waiting.pop(), passages.bounds[owner + 1], kind, len(waiting)))
    return Spans.of(rows), whole
