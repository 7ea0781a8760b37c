"""Learning a correction to scores that are given, which CRFsuite cannot do.

The weights are added to the given scores and pay a penalty, so that no evidence means no change.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..features import Column
from ..plumbing.arrays import Array
from ..tagging.softmax import softmax_loss
from .linear import Attributes, LinearChain
from .suite import Solver

_FOLDS, _LONGEST_RUN = 4, 100  # the folds take turns, a run of items at a time
# An attribute at which the given scores are off by this many standard errors is a habit of the
# text. The others are mostly noise, and pay this many times the penalty.
_EVIDENT, _NOISE_PENALTY = 4, 8
_MOST_STEPS, _HISTORY, _TOLERANCE = 60, 6, 1e-4


class Corrected(NamedTuple):
    chain: LinearChain
    held_out: Array  # (items, labels) each one's scores by weights that were learnt without it


def fit_correction(
    columns: Iterable[Column],
    inside: Array,
    given: Array,
    labels: Array,
    taught: Array,
    solver: Solver,
) -> Corrected:
    """`given` is (items, labels) log-chances. Only the items that are `taught` count.

    In cross-validation it must mend more errors than it makes, by a standard error, or change
    nothing. Otherwise there is no correction.
    """
    attributes, items = Attributes(columns, inside, solver), np.flatnonzero(taught)
    problem = _Problem(attributes.numbers(), given, labels, attributes.count)
    run = min(max(len(items) // (2 * _FOLDS), 1), _LONGEST_RUN)
    folds, held_out = np.arange(len(items)) // run % _FOLDS, given.copy()
    for own in (folds == fold for fold in range(_FOLDS)):
        weights = problem.take(items[~own]).solved(solver.c2)
        held_out[items[own]] = problem.take(items[own]).scores(weights)
    before, after = ((scores.argmax(axis=1) != labels)[items] for scores in (given, held_out))
    mended, made = (before & ~after).sum(), (after & ~before).sum()
    is_better = mended - made >= np.sqrt(mended + made)
    weights = problem.take(items if is_better else items[:0]).solved(solver.c2)
    return Corrected(attributes.independent(weights[:-1]), held_out if is_better else given)


class _Problem(NamedTuple):
    numbers: Array  # (items, slots) attributes; -1, for none, picks a last row of zeros
    given: Array
    labels: Array
    attributes: int

    def take(self, items: Array) -> _Problem:
        return _Problem(self.numbers[items], self.given[items], self.labels[items], self.attributes)

    def scores(self, weights: Array) -> Array:
        return self.given + sum(weights.take(slot, axis=0) for slot in self.numbers.T)

    def solved(self, penalty: float) -> Array:
        """Return (attributes + 1, labels) weights."""
        weights = np.zeros((self.attributes + 1, self.given.shape[1]), np.float32)
        if not self.numbers.size:
            return weights
        used, places = np.unique(self.numbers, return_inverse=True)
        own, width = self._replace(numbers=np.asfortranarray(places)), self.given.shape[1]
        flat, slots, is_real = places.ravel("F"), places.shape[1], (used >= 0)[:, None]

        def summed(values: Array) -> Array:
            sums = [np.bincount(flat, np.tile(column, slots), len(used)) for column in values.T]
            return (np.stack(sums, axis=1) * is_real).astype(np.float32)

        def objective(weights: Array) -> tuple[float, Array]:
            loss, d_scores = softmax_loss(own.scores(weights), self.labels)
            pulls = penalties * weights
            return loss + np.vdot(pulls, weights), summed(d_scores) + 2 * pulls

        chances = np.exp(self.given)
        errors, variances = (
            summed(chances - np.eye(width)[self.labels]),
            summed(chances - chances**2),
        )
        is_evident = abs(errors) > _EVIDENT * np.sqrt(variances + 0.5)
        penalties = np.where(is_evident, penalty, _NOISE_PENALTY * penalty).astype(np.float32)
        weights[used] = _minimised(objective, variances + 2 * penalties)
        return weights


def _minimised(objective: Callable[[Array], tuple[float, Array]], curvature: Array) -> Array:
    """L-BFGS from zero. Scaling by each weight's `curvature` evens out rare and common ones."""
    x, history = np.zeros_like(curvature), list[tuple[Array, Array]]()
    value, gradient = objective(x)
    for _ in range(_MOST_STEPS):
        direction, size = _direction(gradient, history, curvature), 1.0
        while (tried := objective(x - size * direction))[0] > value and size > _TOLERANCE:
            size /= 4
        gain, change, d_gradient = value - tried[0], -size * direction, tried[1] - gradient
        if gain <= 0:
            break
        x, (value, gradient) = x + change, tried
        if gain < _TOLERANCE * value:
            break
        history = [*history[1 - _HISTORY :], (change, d_gradient)]
    return x


def _direction(gradient: Array, history: list[tuple[Array, Array]], curvature: Array) -> Array:
    direction, shares = gradient.copy(), []
    for change, d_gradient in reversed(history):
        shares.append(np.vdot(change, direction) / np.vdot(change, d_gradient))
        direction -= shares[-1] * d_gradient
    direction /= curvature
    if history:
        change, d_gradient = history[-1]
        direction *= np.vdot(change, d_gradient) / np.vdot(d_gradient, d_gradient / curvature)
    for (change, d_gradient), share in zip(history, reversed(shares), strict=True):
        direction += change * (share - np.vdot(d_gradient, direction) / np.vdot(change, d_gradient))
    return direction
