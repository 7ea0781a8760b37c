"""SGD, Adam and Muon."""

import numpy as np

from ..plumbing.arrays import Array
from .embedding import RowGradient
from .settings import Schedule

_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.99, 1e-8
# A polynomial that takes singular values quickly to near 1, from Jordan et al.'s Muon.
_NEWTON_SCHULZ, _NEWTON_SCHULZ_STEPS = (3.4445, -4.775, 2.0315), 5
_MUON_MOMENTUM, _MUON_RATE_PER_ADAMS = 0.95, 3.5
_MATRICES = (".inputs", ".recurrent", ".output", "gap.weights")


def squared_norm(gradient: Array | RowGradient) -> float:
    values = gradient.values if isinstance(gradient, RowGradient) else gradient
    return float(np.vdot(values, values))


def orthogonalised(matrices: Array) -> Array:
    """Return (..., rows, columns) matrices with their singular values brought near 1."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalised(matrices.mT).mT
    x = matrices / (np.linalg.norm(matrices, axis=(-2, -1), keepdims=True) + _EPSILON**2)
    (a, b, c), diagonal = _NEWTON_SCHULZ, np.arange(x.shape[-2])
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        polynomial = b * gram + c * (gram @ gram.mT)
        polynomial[..., diagonal, diagonal] += a
        x = polynomial @ x
    return x


class Optimiser:
    """Updates parameters in place. Threads may update different ones at once.

    Except under SGD, embedding tables use Adagrad with one sum for each row: Adam's moments would
    triple their memory, and mean little for a row that is seen once an epoch.
    """

    def __init__(self, schedule: Schedule, moments: dict[str, Array]) -> None:
        self.schedule = schedule
        self.moments = moments

    def update(
        self,
        name: str,
        values: Array,
        gradient: Array | RowGradient,
        *,
        scale: float,
        step: int,
        factor: float,
    ) -> None:
        """Take step number `step` along `scale * gradient`, at `factor` times the rate."""
        rate, kind = self.schedule.learning_rate * factor, self.schedule.optimiser
        if isinstance(gradient, RowGradient):
            change = gradient.values * np.float32(scale)
            if kind == "sgd":
                change *= rate
            else:
                change *= self._adagrad(name, len(values), gradient.rows, change) * factor
            values[gradient.rows] -= change
        elif kind == "sgd":
            values -= gradient * np.float32(scale * rate)
        elif kind == "muon" and name.endswith(_MATRICES):
            rate *= _MUON_RATE_PER_ADAMS
            values *= 1 - rate * self.schedule.weight_decay
            values -= self._muon(name, gradient * np.float32(scale), rate)
        else:
            values -= self._adam(name, gradient * np.float32(scale), step + 1, rate)

    def _muon(self, name: str, gradient: Array, rate: float) -> Array:
        momentum = self._moment(name, gradient.shape)
        momentum *= _MUON_MOMENTUM
        momentum += gradient
        gradient += _MUON_MOMENTUM * momentum
        inputs, outputs = gradient.shape[-2:]
        return orthogonalised(gradient) * (rate * max(outputs / inputs, 1) ** 0.5)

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
