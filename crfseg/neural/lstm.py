"""The LSTM layer of Han et al., equations 3 to 7, with both directions advancing together.

Gates are ordered input, forget, output, candidate. A step holds them as (gate, direction, row,
unit), so that every element-wise operation runs over contiguous memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array
from .products import multiplier

# Added to the input and forget gates at padding. That empties the cell exactly, so rows of
# unequal length need no mask, forwards or backwards.
_SHUT = -1e4
_ORDERS = (slice(None), slice(None, None, -1))


class Weights(NamedTuple):
    inputs: Array  # (directions, features + 1, 4 * units); the last row is the bias
    recurrent: Array  # (directions, units, 4 * units)
    peepholes: Array | None = None  # (3, directions, 1, units)


@dataclass(frozen=True)
class Lookup:
    """The leading features of the input, given as rows of a table that is already projected."""

    projected: Array  # (4, directions, entries, units)
    entries: Array  # (steps, rows)


def initial_weights(
    features: int, units: int, directions: int, peepholes: bool, rng: np.random.Generator
) -> Weights:
    inputs = rng.normal(0, features**-0.5, (directions, features + 1, 4 * units))
    inputs[:, -1] = 0
    inputs[:, -1, units : 2 * units] = 1  # begin by remembering
    recurrent = rng.normal(0, 0.5 * units**-0.5, (directions, units, 4 * units))
    return Weights(inputs, recurrent, np.zeros((3, directions, 1, units)) if peepholes else None)


class LSTM:
    """One layer, with its weights laid out for the loop. Make a new one when they change."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.directions, self.units = weights.recurrent.shape[:2]
        shut = np.zeros_like(weights.inputs[:, :1])
        shut[..., : 2 * self.units] = _SHUT
        self._matrix = self._by_gate(
            np.concatenate([weights.recurrent, weights.inputs, shut], axis=1)
        )
        self._peepholes = None if weights.peepholes is None else -weights.peepholes

    def project(self, vectors: Array) -> Array:
        """Return the table for a `Lookup`, from (entries, leading features) vectors."""
        return vectors @ self._matrix[:, :, self.units : self.units + vectors.shape[1]]

    def __call__(
        self, x: Array, padding: Array, *, lookup: Lookup | None = None, learning: bool = False
    ) -> tuple[Array, Callable[[Array], tuple[Array, Weights]]]:
        """(steps, rows, features) to (steps, rows, directions * units), and the backward function.

        That gives the gradients for `x` and the weights. It needs every step's gates, which are
        kept only when `learning`.
        """
        steps, rows = padding.shape
        shape, kept = (self.directions, rows, self.units), steps if learning else 1
        gates = np.empty((kept, 4, *shape), x.dtype)
        cells, squashed = np.empty((2, kept + learning, *shape), x.dtype)
        cells[0] = 0
        tape = self._tape(x, padding)
        self._run(tape, lookup, gates, cells, squashed)

        def backward(d_output: Array) -> tuple[Array, Weights]:
            d_states = self._split(d_output.reshape(steps, rows, self.directions, self.units))
            d_gates = self._run_back(d_states, gates, cells, squashed)
            flat = d_gates.reshape(self.directions, steps * rows, -1)
            d_matrix = tape[:, :-1].reshape(self.directions, steps * rows, -1).swapaxes(1, 2) @ flat
            d_peepholes = None
            if self._peepholes is not None:
                seen = (cells[:-1], cells[:-1], cells[1:])
                sums = [np.einsum("dtru,tdru->du", d_gates[..., g, :], seen[g]) for g in range(3)]
                d_peepholes = np.stack(sums)[:, :, None]
            d_inputs = flat @ self.weights.inputs[:, :-1].swapaxes(1, 2)
            d_x, *reversed_part = d_inputs.reshape(self.directions, *x.shape)
            for part in reversed_part:
                d_x += part[::-1]
            return d_x, Weights(
                d_matrix[:, self.units : -1], d_matrix[:, : self.units], d_peepholes
            )

        return self._output(tape), backward

    def _by_gate(self, matrix: Array) -> Array:
        """Split a matrix by gate. It is scaled so that one exp serves all four.

        Without AVX-512, exp takes half the time of tanh, and tanh(x) = 2 / (1 + exp(-2x)) - 1.
        """
        split = matrix.reshape(*matrix.shape[:2], 4, self.units).transpose(2, 0, 1, 3).copy()
        split[:3] *= -1
        split[3] *= -2
        return split

    def _tape(self, x: Array, padding: Array) -> Array:
        """Return all that a step multiplies: its previous state, its input, a 1, the padding flag.

        It is (directions, steps + 1, rows, width), each direction in its own order.
        """
        steps, rows, features = x.shape
        tape = np.empty((self.directions, steps + 1, rows, self.units + features + 2), x.dtype)
        tape[:, 0, :, : self.units] = 0
        for direction, order in enumerate(_ORDERS[: self.directions]):
            own = tape[direction, :-1]
            own[..., self.units : -2], own[..., -2], own[..., -1] = x[order], 1, padding[order]
        return tape

    @np.errstate(over="ignore")  # a shut gate is 1 / inf
    def _run(
        self, tape: Array, lookup: Lookup | None, all_gates: Array, cells: Array, squashed: Array
    ) -> None:
        """Write each step's state into the tape's next step."""
        matrix, states = self._matrix, tape[..., : self.units].swapaxes(0, 1)
        peepholes, term, one = self._peepholes, np.empty_like(cells[0]), tape.dtype.type(1)
        if lookup:
            leading = slice(self.units, self.units + matrix.shape[2] - tape.shape[3])
            matrix, looked_up = np.delete(matrix, leading, axis=2), np.empty_like(all_gates[0])
            table = lookup.projected.reshape(-1, self.units)
            firsts = np.arange(0, len(table), lookup.projected.shape[2]).reshape(4, -1, 1)
            entries = self._split(np.repeat(lookup.entries[..., None], self.directions, axis=2))
            rows = entries[:, None] + firsts

        def sigmoid(negated: Array) -> None:
            np.divide(one, np.add(np.exp(negated, negated), one, negated), negated)

        multiply = multiplier(matrix, tape.shape[2])
        for step in range(tape.shape[1] - 1):
            kept = step % len(all_gates)
            gates, old, cell = all_gates[kept], cells[kept], cells[(step + 1) % len(cells)]
            multiply(tape[:, step], gates)
            if lookup:
                gates += table.take(rows[step], 0, looked_up, "clip")
            admit, keep, show, candidate = gates
            if peepholes is None:
                sigmoid(gates)
            else:
                gates[:2] += peepholes[:2] * old
                sigmoid(gates[:2])
                sigmoid(candidate)
            candidate += candidate
            candidate -= one
            np.multiply(keep, old, cell)
            cell += np.multiply(admit, candidate, term)
            if peepholes is not None:  # the output gate looks at the new cell
                show += np.multiply(peepholes[2], cell, term)
                sigmoid(show)
            # A product into strided memory is slower than a product and a copy.
            states[step + 1] = np.multiply(show, np.tanh(cell, squashed[kept]), term)

    def _run_back(self, d_states: Array, all_gates: Array, cells: Array, squashed: Array) -> Array:
        """Return the gradient before the activations, (directions, steps, rows, 4, units)."""
        steps, _, directions, rows, units = all_gates.shape
        d_all = np.empty((directions, steps, rows, 4, units), all_gates.dtype)
        d_state, d_cell, term = (np.zeros_like(cells[0]) for _ in range(3))
        d_gates, peepholes = np.empty_like(all_gates[0]), self.weights.peepholes
        d_admit, d_keep, d_show, d_candidate = d_gates
        multiply = multiplier(self.weights.recurrent.swapaxes(1, 2), rows)
        for step in reversed(range(steps)):
            gates = all_gates[step]
            admit, keep, show, candidate = gates
            d_state += d_states[step]
            # Each gate's slope first, then times what the gate multiplied.
            np.square(gates, d_gates)
            np.subtract(gates[:3], d_gates[:3], d_gates[:3])
            np.subtract(1, d_candidate, d_candidate)
            d_show *= squashed[step]
            d_show *= d_state
            np.subtract(1, np.square(squashed[step], term), term)
            term *= show
            term *= d_state
            d_cell += term
            if peepholes is not None:
                d_cell += d_show * peepholes[2]
            d_admit *= candidate
            d_keep *= cells[step]
            d_gates[:2] *= d_cell
            d_candidate *= admit
            d_candidate *= d_cell
            d_cell *= keep
            if peepholes is not None:
                d_cell += d_admit * peepholes[0] + d_keep * peepholes[1]
            d_all[:, step] = d_gates.transpose(1, 2, 0, 3)
            multiply(d_all[:, step].reshape(directions, rows, -1), d_state)
        return d_all

    def _output(self, tape: Array) -> Array:
        states = zip(tape[:, 1:, :, : self.units], _ORDERS, strict=False)
        return np.concatenate([own[order] for own, order in states], axis=2)

    def _split(self, values: Array) -> Array:
        """(steps, rows, directions, ...) to (steps, directions, rows, ...) in their own order."""
        return np.stack([values[_ORDERS[d], :, d] for d in range(self.directions)], axis=1)
