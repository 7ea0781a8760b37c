"""Embedding tables: look-ups, their sparse gradients, and their compact stored form."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..plumbing.arrays import Array, run_starts


class RowGradient(NamedTuple):
    """The gradient of a table, for the few rows that a batch used."""

    rows: Array  # (used,) distinct
    values: Array  # (used, size)

    @staticmethod
    def summed(rows: Array, values: Array) -> RowGradient:
        """Add up the values of rows that repeat."""
        order = np.argsort(rows)
        starts = run_starts(rows[order])
        counts = np.diff(starts, append=len(rows))
        sums = values[order[starts]]
        # Most rows occur once or twice, and reduceat is slow on short runs, so those go by layer.
        for layer in (1, 2):
            deeper = np.flatnonzero(counts > layer)
            places = starts[deeper] + layer
            sums[deeper] += values.take(order.take(places), axis=0)
        if (frequent := np.flatnonzero(counts > 3)).size:
            ranks = np.arange(len(rows)) - np.repeat(starts, counts)
            rest = values[order[ranks > 2]]
            lengths = counts[frequent] - 3
            sums[frequent] += np.add.reduceat(rest, np.cumsum(lengths) - lengths)
        return RowGradient(rows[order[starts]], sums)


_LEVELS = np.arange(16, dtype=np.float32) - 7.5
_PAIRS = np.stack(np.meshgrid(_LEVELS, _LEVELS, indexing="ij"), axis=2).reshape(256, 2)


class Quantised(NamedTuple):
    """A table at four bits a value, which is less noise than the dropout that it was trained with.

    Rows are expanded as they are used, so loading is quick.
    """

    pairs: Array  # (rows, size / 2) two levels in a byte
    scales: Array  # (rows, 1) float16
    size: int

    @staticmethod
    def of(table: Array) -> Quantised:
        scales = np.maximum(abs(table).max(axis=1, keepdims=True) / 7.5, 1e-4).astype(np.float16)
        levels = np.clip(np.floor(table / scales) + 8, 0, 15).astype(np.uint8)
        levels = np.pad(levels, ((0, 0), (0, table.shape[1] % 2)))
        return Quantised(levels[:, ::2] << 4 | levels[:, 1::2], scales, table.shape[1])

    def take(self, rows: Array, axis: int) -> Array:
        levels = _PAIRS.take(self.pairs.take(rows, axis), 0).reshape(*rows.shape, -1)
        return levels[..., : self.size] * self.scales.take(rows, axis).astype(np.float32)

    def expand(self) -> Array:
        return self.take(np.arange(len(self.pairs)), 0)


def compact(parameters: dict[str, Any]) -> dict[str, Any]:
    """Return the parameters with the n-gram tables, which are most of their size, quantised."""
    return {
        name: Quantised.of(v) if name.endswith("grams") and not isinstance(v, Quantised) else v
        for name, v in parameters.items()
    }


def restore_tables(saved: dict[str, Any]) -> dict[str, Any]:
    """A model file gives a quantised table back as a list, and a bundled one has half precision."""
    return {
        name: Quantised(*v) if isinstance(v, list) else v.astype(np.float32, copy=False)
        for name, v in saved.items()
    }


def embed(
    tables: Sequence[Array | Quantised], ids: Sequence[Array], *fixed: Array
) -> tuple[Array, Callable[[Array], list[RowGradient]]]:
    """Return the rows of several tables side by side, then `fixed`: (*ids' shape, summed sizes)."""
    parts = [table.take(rows, 0) for table, rows in zip(tables, ids, strict=True)]
    cuts = np.cumsum([part.shape[-1] for part in parts])

    def backward(d_x: Array) -> list[RowGradient]:
        d_parts = np.split(d_x.reshape(ids[0].size, -1), cuts, axis=1)[:-1]
        return [RowGradient.summed(r.ravel(), d) for r, d in zip(ids, d_parts, strict=True)]

    return np.concatenate([*parts, *fixed], axis=-1), backward
