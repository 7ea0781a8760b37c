"""Laying windows of text end to end in rows, so that hardly a step is spent on padding."""

import heapq
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, spread
from ..tagging.stream import BLANK
from ..text.passages import Passages, Windows


class Rows(NamedTuple):
    """Padding empties an LSTM's cell, so the windows of one row know nothing of each other."""

    codes: Array  # (rows, steps + 2), with a character of context at both ends
    padding: Array  # (rows, steps)
    answers: Array  # (rows, steps) the character that a step answers for, or -1

    @staticmethod
    def pack(passages: Passages, windows: Windows) -> "Rows":
        first, last = passages.bounds[windows.owners], passages.bounds[windows.owners + 1]
        # A window at the edge of its passage takes in the blank there.
        starts = windows.starts - (windows.starts == first)
        ends = windows.ends + (windows.ends == last)
        # A step on each side is padding for the LSTM, and context for the n-grams.
        widths = ends - starts + 2
        rows, columns = _deal(widths)
        shape = rows.max() + 1, (columns + widths).max()
        shifts = rows * shape[1] + columns - (starts - 1)

        def grid(empty: Array, begin: Array, end: Array, values: Array | bool) -> Array:
            empty.reshape(-1)[spread(begin + shifts, end + shifts)] = values
            return empty

        seen = np.maximum(starts - 1, first), np.minimum(ends + 1, last)
        core = windows.core_starts, windows.core_ends
        return Rows(
            grid(np.full(shape, BLANK, np.int32), *seen, passages.codes[spread(*seen)]),
            grid(np.ones(shape, bool), starts, ends, False)[:, 1:-1],
            grid(np.full(shape, -1), *core, spread(*core))[:, 1:-1],
        )

    def batches(self, most: int) -> list["Rows"]:
        """Split evenly. An even number of batches keeps two cores busy to the end."""
        count = -(-len(self.codes) // most)
        count += count % 2 if count > 1 else 0
        return list(map(Rows, *(np.array_split(values, count) for values in self)))


def _deal(widths: Array) -> tuple[Array, Array]:
    """Return a row and a column for each. The widest go first, each to the emptiest row."""
    filled = [(0, row) for row in range(-(-widths.sum() // widths.max()))]
    places, order = [], np.argsort(-widths, kind="stable")
    for width in widths[order].tolist():
        column, row = filled[0]
        heapq.heapreplace(filled, (column + width, row))
        places.append((row, column))
    rows, columns = np.array(places)[np.argsort(order)].T
    return rows, columns
