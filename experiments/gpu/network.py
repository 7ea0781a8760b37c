"""crfseg's network, over the same parameters, with cuDNN for the LSTMs."""

from dataclasses import dataclass

import torch
from torch.nn.functional import dropout, pad, relu, rms_norm

_SHUT = -100.0  # at padding, for the input and forget gates
_HABIT_SCALE = 0.1


@dataclass(frozen=True, kw_only=True)
class Shape:
    tables: dict  # (rows, size) for each
    measures: int
    hidden: tuple
    residual: tuple = ()
    gap_size: int
    heads: dict
    dense_size: int = 0  # a dense block after each residual layer, which only the teacher has


def initial_parameters(shape):
    """A residual layer adds nothing at first, so it can go on top of a trained network."""

    def matrix(*sizes, gain=1.0):
        return torch.randn(*sizes) * gain * sizes[-2] ** -0.5

    parameters = {name: 0.3 * torch.randn(size) for name, size in shape.tables.items()}
    width = shape.measures + sum(size for _, size in shape.tables.values())
    for layer, units in enumerate(shape.hidden + shape.residual):
        inputs = pad(matrix(2, width, 4 * units), (0, 0, 0, 1))
        inputs[:, -1, units : 2 * units] = 1
        parameters[f"lstm{layer}.inputs"] = inputs
        parameters[f"lstm{layer}.recurrent"] = matrix(2, units, 4 * units, gain=0.5)
        if layer < len(shape.hidden):
            width = 2 * units
            continue
        parameters[f"lstm{layer}.output"] = torch.zeros(2 * units, width)
        if shape.dense_size:
            parameters[f"dense{layer}.inputs"] = matrix(width, shape.dense_size)
            parameters[f"dense{layer}.output"] = torch.zeros(shape.dense_size, width)
    parameters["gap.weights"] = matrix(2, width, shape.gap_size)
    parameters["gap.bias"] = torch.zeros(shape.gap_size)
    parameters["gap.measures"] = matrix(shape.measures, shape.gap_size, gain=0.5)
    for head, outputs in shape.heads.items():
        parameters[f"head.{head}.weights"] = matrix(shape.gap_size, outputs, gain=0.5)
        parameters[f"head.{head}.bias"] = torch.zeros(outputs)
    return parameters


class Network:
    def __init__(self, shape, parameters):
        self.shape = shape
        self.parameters = {name: v.float().requires_grad_() for name, v in parameters.items()}
        self.dtype = torch.float16 if self.parameters["gap.bias"].is_cuda else torch.float32

    def __call__(self, ids, measures, padding, *, habits=None, dropout_rate=0.0):
        """Return each head's (steps, rows, outputs) scores, and each layer's states."""
        measures = measures.to(self.dtype)
        x = torch.cat([*(self.rows(name, ids[name]) for name in self.shape.tables), measures], 2)
        states = []
        for layer in range(len(self.shape.hidden)):
            x = self._lstm(layer, dropout(x, dropout_rate), padding)
            states.append(x)
        for layer in range(len(states), len(states) + len(self.shape.residual)):
            x = x + self._lstm(layer, normalised(x), padding) @ self[f"lstm{layer}.output"]
            if self.shape.dense_size:
                inner = relu(normalised(x) @ self[f"dense{layer}.inputs"])
                x = x + inner @ self[f"dense{layer}.output"]
            states.append(x)
        x = dropout(normalised(x) if self.shape.dense_size else x, dropout_rate)
        before, after = self["gap.weights"]
        y = x @ before + pad(x[1:] @ after, (0, 0, 0, 0, 0, 1))
        y = y + measures @ self["gap.measures"] + self["gap.bias"]
        if habits is not None:
            y = y + _HABIT_SCALE * self.rows("habits", habits) * (habits > 0)[:, None]
        return self._heads(relu(y)), states

    def __getitem__(self, name):
        return self.parameters[name].to(self.dtype)

    def rows(self, table, ids):
        return (
            self.parameters[table]
            .index_select(0, ids.flatten())
            .unflatten(0, ids.shape)
            .to(self.dtype)
        )

    def _heads(self, x):
        heads = self.shape.heads
        weights = torch.cat([self[f"head.{head}.weights"] for head in heads], 1)
        bias = torch.cat([self.parameters[f"head.{head}.bias"] for head in heads])
        scores = (x @ pad(weights, (0, -len(bias) % 8)))[..., : len(bias)].float() + bias
        return dict(zip(heads, scores.split(list(heads.values()), 2), strict=True))

    def _lstm(self, layer, x, padding):
        """The bias and the padding flag are two more features, filled up to a multiple of 8."""
        inputs, recurrent = self[f"lstm{layer}.inputs"], self[f"lstm{layer}.recurrent"]
        units, spare = recurrent.shape[1], -(x.shape[2] + 2) % 8
        flags = torch.stack([torch.ones_like(padding), padding], 2).to(self.dtype)
        shut = torch.zeros_like(inputs[:, :1])
        shut[..., : 2 * units] = _SHUT
        inputs = pad(torch.cat([inputs, shut], 1), (0, 0, 0, spare))
        weights = [_as_cudnn(matrix[side]) for side in (0, 1) for matrix in (inputs, recurrent)]
        empty = x.new_zeros(2, x.shape[1], units)
        x = torch.cat([x, pad(flags, (0, spare))], 2)
        return torch.lstm(
            x, (empty, empty), weights, False, 1, 0, torch.is_grad_enabled(), True, False
        )[0]


def normalised(x):
    return rms_norm(x, x.shape[-1:], eps=1e-4)


def _as_cudnn(matrix):
    admit, keep, show, candidate = matrix.T.chunk(4)
    return torch.cat([admit, keep, candidate, show])
