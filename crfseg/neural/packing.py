"""Running a network over passages of any length, in rows that hardly spend a step on padding."""

import heapq

import numpy as np

from ..plumbing.arrays import Array, spread
from ..plumbing.threads import thread_map
from ..tagging.index import Index
from ..tagging.stream import BLANK
from ..text.passages import Passages, Windows
from .lstm import Lookup
from .network import Network, Scores
from .vocabulary import Encoded

# A longer passage is read in windows, each with this much context on both sides thrown away.
WINDOW, OVERLAP = 384, 24
ROWS = 32  # more are no quicker, and each takes about 5 MB in every thread
_PADDING = 0  # a position in every stream


def score_passages(network: Network, encoded: Encoded, passages: Passages) -> Scores:
    """Return (characters, outputs) for each head. Windows depend on their own passage alone."""
    # Projecting each distinct character once saves most of the first layer's work.
    distinct = Index.of(np.append(passages.codes, [BLANK]))
    own_ids = encoded.vocabulary.character_ids(np.append(BLANK, distinct.keys))
    projected, heads = network.project(own_ids), network.outputs
    scores = {head: np.empty((passages.size, n), np.float32) for head, n in heads.items()}

    def read(at: Array, answers: Array) -> None:
        inputs = encoded.inputs(np.ascontiguousarray(at))
        ids = {name: found for name, found in inputs.ids.items() if name not in own_ids}
        lookup = Lookup(projected, distinct.find(encoded.stream.source[at]))
        wanted = answers >= 0
        for head, values in network(inputs._replace(ids=ids, lookup=lookup))[0].items():
            scores[head][answers[wanted]] = values[wanted]

    if passages.size:
        grids = _pack(passages, encoded.stream.margin)
        count = -(-grids[0].shape[1] // ROWS)
        count += count % 2 if count > 1 else 0  # keeps two cores busy to the end
        with thread_map(count) as run:
            list(run(read, *(np.array_split(grid, count, axis=1) for grid in grids)))
    return scores


def _pack(passages: Passages, margin: int) -> tuple[Array, Array]:
    """Return, both (steps, rows), positions in the stream, and the character answered for or -1.

    Padding empties an LSTM's cell, so the windows of one row know nothing of each other.
    """
    windows = Windows.cut(passages.bounds[:-1], passages.bounds[1:], WINDOW, OVERLAP)
    # A window at the edge of its passage takes in the blank there.
    starts = windows.starts - (windows.starts == passages.bounds[windows.owners])
    ends = windows.ends + (windows.ends == passages.bounds[windows.owners + 1])
    widths = ends - starts + 1
    rows, columns = _deal(widths)
    shape = rows.max() + 1, (columns + widths).max() - 1
    to_grid, to_stream = rows * shape[1] + columns - starts, (windows.owners + 1) * margin

    def grid(empty: int, begin: Array, end: Array, shift: Array | int) -> Array:
        values = np.full(shape, empty)
        values.reshape(-1)[spread(begin + to_grid, end + to_grid)] = spread(
            begin + shift, end + shift
        )
        return values.T

    return grid(_PADDING, starts, ends, to_stream), grid(-1, *windows[3:], 0)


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
