"""A linear-chain CRF over columns: fitted by CRFsuite, applied as NumPy look-ups."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..errors import InputError, ModelError
from ..features import ABSENT, Column
from ..plumbing.arrays import Array
from ..tagging.backend import Run
from ..tagging.index import Index
from ..tagging.modelfile import State
from . import suite

# The score of a label that training never saw. It is finite so that it can still be forced.
_UNSEEN_LABEL = -50.0
# SGD takes one step for each sequence, and a step from a very long one overshoots.
_LONGEST_SEQUENCE = 300


@dataclass(frozen=True, eq=False)
class Table:
    """The weights of one column."""

    names: tuple[str, ...]  # of the column at each offset
    index: Index
    weights: Array  # (offsets, values + 1, labels); row 0, for unknown values, is zero

    @cached_property
    def padded(self) -> Array:
        """The weights less the last label's, which changes no probability and can save a column.

        `take` has a fast path for rows whose size is a power of two.
        """
        *shape, labels = self.weights.shape
        padded = np.zeros((*shape, _padded_width(labels)), np.float32)
        np.subtract(
            self.weights[..., :-1],
            self.weights[..., -1:],
            padded[..., : labels - 1],
            dtype=np.float32,
        )
        return padded

    @cached_property
    def by_byte(self) -> Array:
        """As `padded`, by the value itself. That spares a look-up for a column of bytes."""
        return self.padded.take(self.index.find(np.arange(256)), axis=1)

    def write_terms(self, column: Column, out: Array) -> Iterator[int]:
        """Write each position's weights into `out`, for one offset after another, and yield it."""
        if column.values.dtype == np.uint8 and column.values.shape == out.shape[:1]:
            rows, further, tables = column.values, [], self.by_byte
        else:
            rows, *layers = self.index.find(_as_layers(column, len(out)))
            further = [(at, layer[at]) for layer in layers if len(at := np.flatnonzero(layer))]
            tables = self.padded
        for offset, weights in zip(column.offsets, tables, strict=True):
            weights.take(rows, 0, out, "clip")
            for at, more in further:
                out[at] += weights[more]
            yield offset


@dataclass(frozen=True, eq=False)
class LinearChain:
    tables: tuple[Table, ...]
    transitions: Array  # (labels, labels)
    bias: Array  # (labels,)

    @staticmethod
    def fit(
        columns: Iterable[Column],
        inside: Array,
        bounds: Array,
        labels: Array,
        count: int,
        solver: suite.Solver,
        run: Run,
    ) -> LinearChain:
        """Learn `labels`, of `count` kinds, for the positions that are `inside`.

        `bounds` divides those positions into sequences.
        """
        attributes = Attributes(columns, inside, solver)
        sequences = attributes.sequences(bounds, labels)
        return attributes.chain(suite.train(sequences, count, solver, run.seed, run.progress))

    def scores(self, columns: Iterable[Column], inside: Array) -> Array:
        """Return (positions that are inside, labels), up to a constant at each position."""
        size, labels = len(inside), len(self.bias)
        total = np.zeros((size, _padded_width(labels)), np.float32)
        term = np.empty_like(total)
        for column, table in zip(columns, self.tables, strict=True):
            for offset in table.write_terms(column, term):
                first, last = max(-offset, 0), size - max(offset, 0)
                total[first:last] += term[first + offset : last + offset]
        scores = total.compress(inside, axis=0)[:, :labels]
        if scores.shape[1] < labels:
            scores = np.stack([*scores.T, np.zeros_like(scores[:, 0])]).T
        if self.bias.any():
            scores += self.bias
        return scores

    def check(self, columns: Iterable[Column]) -> None:
        if [_names(column) for column in columns] != [table.names for table in self.tables]:
            raise ModelError("the extractors give other columns than the model was trained with")

    def compact(self, smallest: float) -> LinearChain:
        """Return it in half precision, less the values whose weights are all below `smallest`."""
        tables = []
        for table in self.tables:
            kept = abs(table.weights).max(axis=(0, 2)) >= smallest
            kept[0] = True
            weights = table.weights[:, kept].astype(np.float16)
            tables.append(Table(table.names, Index(table.index.keys[kept[1:]]), weights))
        return replace(self, tables=tuple(tables))

    def state(self) -> State:
        tables = [
            {"names": t.names, "keys": t.index.keys, "weights": t.weights} for t in self.tables
        ]
        return {"tables": tables, "transitions": self.transitions, "bias": self.bias}

    @staticmethod
    def from_state(state: State) -> LinearChain:
        tables = (Table(tuple(t["names"]), Index(t["keys"]), t["weights"]) for t in state["tables"])
        return LinearChain(tuple(tables), state["transitions"], state["bias"])


class Attributes:
    """Numbers each value of each column at each offset, as CRFsuite needs them."""

    def __init__(self, columns: Iterable[Column], inside: Array, solver: suite.Solver) -> None:
        self._positions = np.flatnonzero(inside)
        self._columns: list[tuple[tuple[str, ...], Index]] = []
        self._slots: list[tuple[Array, int, int]] = []  # rows, offset, first number
        self.count, scales = 0, []
        for column in columns:
            layers = _as_layers(column, len(inside))
            index = Index.of(layers, min_count=solver.min_count)
            found = index.find(layers)
            rows = [layer.astype(np.int32) for layer in found if layer.any()]
            scales += [solver.scales(np.bincount(found.ravel(), minlength=len(index) + 1))] * len(
                column.offsets
            )
            self._columns.append((_names(column), index))
            for offset in column.offsets:
                self._slots += [(layer, offset, self.count) for layer in rows]
                self.count += len(index) + 1
        self._scales = np.concatenate(scales)

    def sequences(self, bounds: Array, labels: Array) -> Iterator[tuple[Array, Array, Array]]:
        cuts = [c for a, b in pairwise(bounds.tolist()) for c in range(a, b, _LONGEST_SEQUENCE)]
        cuts.append(len(labels))
        for first in range(0, len(cuts) - 1, 256):
            group = cuts[first : first + 257]
            numbers = self._numbers(self._positions[group[0] : group[-1]])
            for start, end in pairwise(group):
                own = numbers[start - group[0] : end - group[0]]
                yield own, self._scales[own], labels[start:end]

    def numbers(self) -> Array:
        """Return (positions, slots) attributes, or ABSENT."""
        return self._numbers(self._positions)

    def chain(self, weights: suite.Weights) -> LinearChain:
        flat = np.zeros((self.count, len(weights.known)), np.float32)
        flat[weights.attributes, weights.labels] = weights.values * self._scales[weights.attributes]
        bias = np.where(weights.known, 0, _UNSEEN_LABEL).astype(np.float32)
        return replace(self.independent(flat), transitions=weights.transitions, bias=bias)

    def independent(self, flat: Array) -> LinearChain:
        """Return a chain of these (attributes, labels) weights, with no transitions."""
        tables, labels = [], flat.shape[1]
        for names, index in self._columns:
            own, flat = np.split(flat, [len(names) * (len(index) + 1)])
            tables.append(Table(names, index, own.reshape(len(names), len(index) + 1, -1)))
        zeros = np.zeros((labels, labels), np.float32)
        return LinearChain(tuple(tables), zeros, zeros[0])

    def _numbers(self, positions: Array) -> Array:
        numbers = np.empty((len(self._slots), len(positions)), np.int32)
        for out, (rows, offset, first) in zip(numbers, self._slots, strict=True):
            found = rows[positions + offset]
            out[:] = np.where(found, found + first, ABSENT)
        return np.ascontiguousarray(numbers.T)


def _as_layers(column: Column, size: int) -> Array:
    """Return a column's values as (values at a position, positions)."""
    values = column.values
    if values.dtype.kind not in "biu" or values.ndim not in (1, 2) or len(values) != size:
        raise InputError(
            f"column {column.name} must hold integers or strings, one row for each position"
        )
    return values.reshape(size, -1).T.astype(np.int64, order="C", copy=False)


def _names(column: Column) -> tuple[str, ...]:
    return tuple(map(column.label, column.offsets))


def _padded_width(labels: int) -> int:
    return 1 << (labels - 2).bit_length()
