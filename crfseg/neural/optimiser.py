"""Gradient clipping, SGD and Adam."""

import numpy as np

from ..plumbing.arrays import Array
from .embedding import RowGradient
from .network import Gradients, Parameters
from .settings import Schedule

_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.99, 1e-8


def norm(gradients: Gradients) -> float:
    parts = (g.values if isinstance(g, RowGradient) else g for g in gradients.values())
    return float(np.sqrt(sum(np.vdot(part, part) for part in parts)))


class Optimiser:
    """Updates parameters in place.

    Under Adam, embedding tables use Adagrad with one sum for each row instead: Adam's moments
    would triple their memory, and mean little for a row that is seen once an epoch.
    """

    def __init__(self, schedule: Schedule, moments: dict[str, Array]) -> None:
        self.schedule = schedule
        self.moments = moments

    def update(
        self, parameters: Parameters, gradients: Gradients, scale: float, step: int, factor: float
    ) -> None:
        """Take step number `step` along `scale * gradients`, at `factor` times the rate."""
        rate = self.schedule.learning_rate * factor
        for name, gradient in gradients.items():
            values = parameters[name]
            if isinstance(gradient, RowGradient):
                change = gradient.values * np.float32(scale)
                if self.schedule.optimiser == "adam":
                    change *= self._adagrad(name, len(values), gradient.rows, change) * factor
                else:
                    change *= rate
                values[gradient.rows] -= change
            elif self.schedule.optimiser == "adam":
                values -= self._adam(name, gradient * np.float32(scale), step + 1, rate)
            else:
                values -= gradient * np.float32(scale * rate)

    def _adam(self, name: str, gradient: Array, count: int, rate: float) -> Array:
        mean, square = self._moment(name, (2, *gradient.shape))
        mean *= _MOMENTUM
        mean += (1 - _MOMENTUM) * gradient
        square *= _MEMORY
        square += (1 - _MEMORY) * np.square(gradient, out=gradient)
        change = np.sqrt(square, out=gradient)
        change += _EPSILON
        np.divide(mean, change, out=change)
        change *= rate * (1 - _MEMORY**count) ** 0.5 / (1 - _MOMENTUM**count)
        return change

    def _adagrad(self, name: str, height: int, rows: Array, gradient: Array) -> Array:
        sums = self._moment(name, (height,))
        squares = np.einsum("ij,ij->i", gradient, gradient) / gradient.shape[1]
        sums[rows] += squares
        # The floor keeps a row's first step from being full size when its gradient is tiny.
        floor = np.median(squares) + _EPSILON**2
        return (self.schedule.table_rate / np.sqrt(sums[rows] + 4 * floor))[:, None]

    def _moment(self, name: str, shape: tuple[int, ...]) -> Array:
        if name not in self.moments:
            self.moments[name] = np.zeros(shape, np.float32)
        return self.moments[name]
