"""The network: embeddings, LSTM layers, a gap layer, and named heads that score each gap."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..plumbing.arrays import Array
from ..tagging.modelfile import State
from .dense import affine, dropout, gap_layer, relu, rms_norm
from .embedding import RowGradient, embed, restore_tables
from .lstm import LSTM, Lookup, Weights, initial_weights
from .settings import Architecture

type Parameters = dict[str, Any]  # arrays; the n-gram tables of a finished model are Quantised
type Gradients = dict[str, Array | RowGradient]
type Scores = dict[str, Array]  # for each head, (steps, rows, outputs)
MIXED = "mixed"  # stands among the scores for the layers' states, where the network has a `mix`
# Tables all learn at one rate, which is too quick for vectors that skip the LSTM.
_HABIT_SCALE = 0.1


class Inputs(NamedTuple):
    ids: dict[str, Array]  # for each embedding table, (steps, rows)
    measures: Array  # (steps, rows, measures) numbers that are read as they are
    padding: Array  # (steps, rows)
    habits: Array | None = None  # (rows,) into the table of that name; row 0 stays zero
    lookup: Lookup | None = None  # stands for the leading tables, which `ids` then lacks


def initial_parameters(
    architecture: Architecture,
    tables: dict[str, tuple[int, int]],
    measures: int,
    heads: dict[str, int],
    rng: np.random.Generator,
) -> Parameters:
    """`tables` has the shape of each embedding table, and `heads` each head's number of outputs."""
    parameters: Parameters = {}
    for name, shape in tables.items():
        parameters[name] = rng.standard_normal(shape, np.float32)
        # A rare n-gram is seldom updated, so it must not begin as noise.
        parameters[name] *= 0.01 if name.endswith("grams") else 0.3
    width = measures + sum(size for _, size in tables.values())
    directions = 1 + architecture.bidirectional
    for layer, units in enumerate(architecture.hidden):
        weights = initial_weights(width, units, directions, architecture.peepholes, rng)
        parameters |= _named(f"lstm{layer}", weights._asdict())
        width = directions * units
    for layer, units in enumerate(architecture.residual, len(architecture.hidden)):
        weights = initial_weights(width, units, directions, architecture.peepholes, rng)
        # It adds nothing at first, so it can go on top of a network that is already trained.
        output = {"output": np.zeros((directions * units, width))}
        parameters |= _named(f"lstm{layer}", weights._asdict() | output)
    if size := architecture.gap_size:
        parameters["gap.weights"] = rng.normal(0, width**-0.5, (2, width, size))
        parameters["gap.bias"], width = np.zeros(size), size
        if measures:
            parameters["gap.measures"] = rng.normal(0, 0.1, (measures, size))
    for head, outputs in heads.items():
        parameters[f"head.{head}.weights"] = rng.normal(0, 0.5 * width**-0.5, (width, outputs))
        parameters[f"head.{head}.bias"] = np.zeros(outputs)
    return {name: values.astype(np.float32, copy=False) for name, values in parameters.items()}


@dataclass(frozen=True, eq=False)
class Network:
    """Computes with the parameters as they are when first used. Make a new one if they change."""

    architecture: Architecture
    heads: dict[str, int]  # each one's number of outputs
    parameters: Parameters
    # For a stage that reads this network: a matrix for each layer. They take the layers' states
    # down to one vector.
    mix: list[Array] | None = None

    @cached_property
    def layers(self) -> list[LSTM]:
        parts = Weights._fields if self.architecture.peepholes else Weights._fields[:-1]
        count = len(self.architecture.hidden + self.architecture.residual)
        return [
            LSTM(Weights(*(self.parameters[f"lstm{index}.{part}"] for part in parts)))
            for index in range(count)
        ]

    @property
    def outputs(self) -> dict[str, int]:
        """The width of each array that a call returns."""
        return self.heads | ({MIXED: self.mix[0].shape[1]} if self.mix else {})

    def state(self) -> State:
        architecture = asdict(self.architecture)
        return {"architecture": architecture, "heads": self.heads, "parameters": self.parameters}

    @staticmethod
    def from_state(state: State) -> Network:
        architecture = Architecture(**state["architecture"])
        return Network(architecture, state["heads"], restore_tables(state["parameters"]))

    def __call__(
        self,
        inputs: Inputs,
        *,
        rng: np.random.Generator | None = None,
        dropout_rate: float = 0,
        states: list[Array] | None = None,
    ) -> tuple[Scores, Callable[[Scores], Gradients]]:
        """Return the heads' scores, and the function from their gradients to the parameters'.

        That function works only if there is an `rng`, which is what tells learning from use. Each
        layer's output is added to `states`.
        """
        gradients: Gradients = {}
        x, embed_backward = self._embed(inputs, gradients)
        # Each takes the gradient of a layer's output to that of its input.
        steps, mixed = [embed_backward, dropout(x, dropout_rate, rng)], dict[str, Array]()
        for index in range(len(self.layers)):
            layer = self._recur if index < len(self.architecture.hidden) else self._residual
            x, backward = layer(index, x, inputs, rng is not None, gradients)
            steps += [backward, dropout(x, dropout_rate, rng)]
            if states is not None:
                states.append(x)
            if self.mix:
                mixed[MIXED] = mixed.get(MIXED, 0) + _times(x, self.mix[index])
        if self.architecture.gap_size:
            x, backward = self._gap(x, inputs, gradients)
            steps += [backward, relu(x)]
        heads = {head: self._dense(affine, f"head.{head}", x, gradients) for head in self.heads}

        def backward_all(d_scores: Scores) -> Gradients:
            d_x, *others = (heads[head][1](d_head) for head, d_head in d_scores.items())
            for other in others:
                d_x += other
            for step in reversed(steps):
                d_x = step(d_x)
            return gradients

        return {head: scores for head, (scores, _) in heads.items()} | mixed, backward_all

    def project(self, ids: dict[str, Array]) -> Array:
        """Return the table for a `Lookup`, from the ids of its entries in the leading tables."""
        vectors, _ = embed([self.parameters[name] for name in ids], list(ids.values()))
        return self.layers[0].project(vectors)

    def _embed(self, inputs: Inputs, gradients: Gradients) -> tuple[Array, Callable[..., Any]]:
        tables = [self.parameters[name] for name in inputs.ids]
        x, backward = embed(tables, list(inputs.ids.values()), inputs.measures)
        return x, lambda d_x: gradients.update(zip(inputs.ids, backward(d_x), strict=True))

    def _recur(
        self, index: int, x: Array, inputs: Inputs, learning: bool, gradients: Gradients
    ) -> tuple[Array, Callable[[Array], Array]]:
        lookup = None if index else inputs.lookup
        y, layer_backward = self.layers[index](x, inputs.padding, lookup=lookup, learning=learning)

        def backward(d_y: Array) -> Array:
            d_x, d_weights = layer_backward(d_y)
            gradients.update(_named(f"lstm{index}", d_weights._asdict()))
            return d_x

        return y, backward

    def _residual(
        self, index: int, x: Array, inputs: Inputs, learning: bool, gradients: Gradients
    ) -> tuple[Array, Callable[[Array], Array]]:
        name = f"lstm{index}.output"
        normalised, norm_backward = rms_norm(x)
        states, layer_backward = self._recur(index, normalised, inputs, learning, gradients)
        y = _times(states, self.parameters[name])
        y += x

        def backward(d_y: Array) -> Array:
            gradients[name] = np.tensordot(states, d_y, ((0, 1), (0, 1)))
            return d_y + norm_backward(layer_backward(_times(d_y, self.parameters[name].T)))

        return y, backward

    def _gap(
        self, x: Array, inputs: Inputs, gradients: Gradients
    ) -> tuple[Array, Callable[[Array], Array]]:
        y, dense_backward = self._dense(gap_layer, "gap", x, gradients)
        measures = inputs.measures.reshape(inputs.padding.size, -1)
        if measures.size:
            y += (measures @ self.parameters["gap.measures"]).reshape(y.shape)
        if inputs.habits is not None:
            y += _HABIT_SCALE * self.parameters["habits"][inputs.habits]

        def backward(d_y: Array) -> Array:
            if measures.size:
                gradients["gap.measures"] = measures.T @ d_y.reshape(len(measures), -1)
            if inputs.habits is not None and len(rows := np.flatnonzero(inputs.habits)):
                d_rows = _HABIT_SCALE * d_y.sum(axis=0)[rows]
                gradients["habits"] = RowGradient.summed(inputs.habits[rows], d_rows)
            return dense_backward(d_y)

        return y, backward

    def _dense(
        self, layer: Callable[..., Any], name: str, x: Array, gradients: Gradients
    ) -> tuple[Array, Callable[[Array], Array]]:
        weights, bias = f"{name}.weights", f"{name}.bias"
        y, layer_backward = layer(x, self.parameters[weights], self.parameters[bias])

        def backward(d_y: Array) -> Array:
            d_x, gradients[weights], gradients[bias] = layer_backward(d_y)
            return d_x

        return y, backward


def _times(x: Array, matrix: Array) -> Array:
    """One large product, where `x @ matrix` would make a small one for each step."""
    return (x.reshape(-1, x.shape[-1]) @ matrix).reshape(*x.shape[:-1], -1)


def _named(layer: str, parts: dict[str, Array | None]) -> dict[str, Array]:
    return {f"{layer}.{part}": values for part, values in parts.items() if values is not None}
