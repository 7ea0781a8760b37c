"""Making probabilities honest, and finding the threshold for a wanted precision."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..plumbing.arrays import Array

THRESHOLDS = np.arange(1, 200) / 200
# A precision measured on fewer marks than this promises nothing.
FEWEST_MARKS = 30


@dataclass(frozen=True, eq=False)
class Calibration:
    """A straight line on the log-odds (Platt scaling), and what each threshold then gave."""

    slope: float
    shift: float
    precisions: Array  # (THRESHOLDS,) the lowest among the held-out sets

    @staticmethod
    def fit(sets: Sequence[tuple[Array, Array]]) -> Calibration:
        """Each set is a model's probabilities for some gaps, and whether those are breaks."""
        raw, gold = (np.concatenate(part) for part in zip(*sets, strict=True))
        inputs = np.stack([log_odds(raw), np.ones(len(raw))], axis=1)
        identity = np.array([1.0, 0.0])
        line = np.zeros(2)
        # Newton's method. A weak pull towards no change keeps a tiny or perfect set finite.
        for _ in range(30):
            predicted = _sigmoid(inputs @ line)
            curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + 5 * np.eye(2)
            line -= np.linalg.solve(
                curvature, inputs.T @ (predicted - gold) + 5 * (line - identity)
            )
        scaling = Calibration(float(line[0]), float(line[1]), np.zeros(0))
        curves = [precision_recall(scaling.apply(raw), gold)[0] for raw, gold in sets]
        return Calibration(scaling.slope, scaling.shift, np.min(curves, axis=0))

    def apply(self, probabilities: Array) -> Array:
        return _sigmoid(log_odds(probabilities) * self.slope + self.shift)

    def threshold_for(self, precision: float) -> float:
        if not (reached := self.precisions >= precision).any():
            raise InputError(
                f"this model never reached precision {precision:g} on its held-out text; "
                f"its highest was {np.floor(self.precisions.max() * 1000) / 1000:g}"
            )
        return float(THRESHOLDS[reached.argmax()])


def precision_recall(probabilities: Array, gold: Array) -> tuple[Array, Array]:
    """Return both at each of THRESHOLDS. Precision is 0 where too few marks are left to tell."""
    predicted = len(probabilities) - np.searchsorted(np.sort(probabilities), THRESHOLDS)
    hits = gold.sum() - np.searchsorted(np.sort(probabilities[gold]), THRESHOLDS)
    precision = hits / np.maximum(predicted, 1) * (predicted >= FEWEST_MARKS)
    return precision, hits / max(gold.sum(), 1)


def log_odds(probabilities: Array) -> Array:
    clipped = np.clip(probabilities, 1e-7, 1 - 1e-7)
    return np.log(clipped / (1 - clipped))


def _sigmoid(values: Array) -> Array:
    return np.tanh(values / 2) / 2 + 0.5
