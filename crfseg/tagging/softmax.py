"""The loss of choosing one of several classes, which both backends lower."""

import numpy as np

from ..plumbing.arrays import Array


def softmax_loss(scores: Array, targets: Array) -> tuple[float, Array]:
    """Return the summed cross-entropy and its gradient, which overwrites (n, classes) `scores`."""
    picked = np.arange(len(targets)), targets
    scores -= scores.max(axis=1, keepdims=True)
    gold = scores[picked].sum(dtype=np.float64)
    totals = np.exp(scores, out=scores).sum(axis=1, keepdims=True)
    scores /= totals
    scores[picked] -= 1
    return float(np.log(totals).sum(dtype=np.float64) - gold), scores
