"""The network: embeddings, LSTM layers, a gap layer, and scores for labels and marks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..plumbing.arrays import Array
from ..tagging.chain import Lattice
from ..text.characters import MARKS
from .batches import Batch
from .dense import affine, dropout, gap_layer, softmax_loss
from .embedding import RowGradient, embed
from .lstm import LSTM, Lookup, Weights, initial_weights
from .settings import Architecture

Parameters = dict[str, Any]  # arrays; the n-gram tables of a finished model are Quantised
Gradients = dict[str, Array | RowGradient]
MARK_LOSS_WEIGHT = 0.5


def initial_parameters(
    architecture: Architecture, rows: dict[str, int], labels: int, rng: np.random.Generator
) -> Parameters:
    """`rows` gives the height of each embedding table."""
    sizes = [architecture.character_size, architecture.radical_size, *architecture.ngram_sizes]
    parameters: Parameters = {}
    for (name, height), size in zip(rows.items(), filter(None, sizes), strict=True):
        parameters[name] = rng.standard_normal((height, size), np.float32)
        # A rare n-gram is seldom updated, so it must not begin as noise.
        parameters[name] *= 0.01 if name.endswith("grams") else 0.3
    width, directions = sum(sizes), 1 + architecture.bidirectional
    for layer, units in enumerate(architecture.hidden):
        weights = initial_weights(width, units, directions, architecture.peepholes, rng)
        parameters |= _named(layer, weights)
        width = directions * units
    if size := architecture.gap_size:
        parameters["gap.weights"] = rng.normal(0, width**-0.5, (2, width, size))
        parameters["gap.bias"], width = np.zeros(size), size
    parameters["output.weights"] = rng.normal(0, width**-0.5, (width, labels + len(MARKS)))
    parameters["output.bias"] = np.zeros(labels + len(MARKS))
    if architecture.output == "crf":
        parameters["transitions"] = np.zeros((labels, labels))
    return {name: values.astype(np.float32, copy=False) for name, values in parameters.items()}


class Network:
    """Computes with the parameters as they are now. Make a new one when they change."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.layers: list[LSTM] = []
        while (prefix := f"lstm{len(self.layers)}.") + "inputs" in parameters:
            weights = Weights._make(parameters.get(prefix + part) for part in Weights._fields)
            self.layers.append(LSTM(weights))
        self.labels = len(parameters["output.bias"]) - len(MARKS)
        # A chain without transitions is a softmax at each position.
        none = np.zeros((self.labels, self.labels), np.float32)
        self.transitions = parameters.get("transitions", none)

    def vectors(self, ids: dict[str, Array]) -> Array:
        return embed([self.parameters[name] for name in ids], list(ids.values()))[0]

    def predict(self, lookup: Lookup, ids: dict[str, Array], padding: Array) -> Array:
        """Return (steps, rows, labels + marks). `ids` are for the tables not in the look-up."""
        x = self.vectors(ids) if ids else np.zeros((*padding.shape, 0), lookup.projected.dtype)
        for layer in self.layers:
            x = layer.predict(x, padding, lookup if layer is self.layers[0] else None)
        for name, dense in self._dense_layers():
            x, _ = dense(x, self.parameters[f"{name}.weights"], self.parameters[f"{name}.bias"])
        return x

    def gradients(
        self, batch: Batch, dropout_rate: float, rng: np.random.Generator
    ) -> tuple[float, Gradients]:
        """Return the loss, summed over the batch, and its gradient for every parameter."""
        ids, padding = batch.inputs.ids, batch.inputs.padding
        x, embed_backward = embed([self.parameters[name] for name in ids], list(ids.values()))
        drop_input, lstm_steps, dense_steps = dropout(x, dropout_rate, rng), [], []
        for layer in self.layers:
            x, lstm_backward = layer.forward(x, padding)
            lstm_steps.append((lstm_backward, dropout(x, dropout_rate, rng)))
        for name, dense in self._dense_layers():
            weights, bias = self.parameters[f"{name}.weights"], self.parameters[f"{name}.bias"]
            x, backward = dense(x, weights, bias)
            dense_steps.append((name, backward))

        loss, d_x, d_transitions = self._loss(x, batch)
        gradients: Gradients = {}
        if "transitions" in self.parameters:
            gradients["transitions"] = d_transitions
        for name, backward in reversed(dense_steps):
            d_x, gradients[f"{name}.weights"], gradients[f"{name}.bias"] = backward(d_x)
        for index, (lstm_backward, drop) in reversed(list(enumerate(lstm_steps))):
            d_x, d_weights = lstm_backward(drop(d_x))
            gradients |= _named(index, d_weights)
        return loss, gradients | dict(zip(ids, embed_backward(drop_input(d_x)), strict=True))

    def _dense_layers(self) -> list[tuple[str, Callable[..., Any]]]:
        gap = [("gap", gap_layer)] if "gap.bias" in self.parameters else []
        return [*gap, ("output", affine)]

    def _loss(self, output: Array, batch: Batch) -> tuple[float, Array, Array]:
        scores = output.reshape(-1, output.shape[2])
        d_scores, labels = np.zeros_like(scores), self.labels
        lattice = Lattice(scores[batch.positions, :labels], self.transitions, batch.starts)
        loss, d_scores[batch.positions, :labels], d_transitions = lattice.loss(batch.labels)
        typed = batch.positions[batch.marks > 0]
        mark_loss, d_marks = softmax_loss(scores[typed, labels:], batch.marks[batch.marks > 0] - 1)
        d_scores[typed, labels:] = MARK_LOSS_WEIGHT * d_marks
        return loss + MARK_LOSS_WEIGHT * mark_loss, d_scores, d_transitions


def _named(layer: int, weights: Weights) -> dict[str, Array]:
    parts = weights._asdict().items()
    return {f"lstm{layer}.{part}": values for part, values in parts if values is not None}
