"""Forward-backward and Viterbi over a linear chain, for any number of labels and sequences.

All sequences lie end to end: `scores` is (positions, labels), `starts` flags the first position of
each sequence, and `transitions[a, b]` scores label b after a. A score of -inf forbids a label.

A Python loop over positions would be slow, so the positions are cut into blocks that advance side
by side. Each block begins from a guess, and is then run again from the message that its neighbour
really sends until the two runs agree. A chain soon forgets its beginning, so this takes few steps,
and the result is exact to rounding.
"""

from collections.abc import Callable
from math import isqrt

import numpy as np

from ..plumbing.arrays import Array, following

# Keeps the product of two messages within float32.
TRANSITION_RANGE = 35.0
_STEPS_BETWEEN_CHECKS = 8

# From the message into a position and that position's input, writes the message into the next.
type Advance = Callable[[Array, Array, Array], None]


class Lattice:
    """The result of forward-backward."""

    def __init__(self, scores: Array, transitions: Array, starts: Array) -> None:
        self._scores, self._starts = scores, starts
        self._size = len(scores)
        self._potentials = _to_blocks(scores, 0)
        self._peaks = self._potentials.max(axis=1, keepdims=True)
        self._potentials -= self._peaks
        np.exp(self._potentials, out=self._potentials)
        self._transitions = np.maximum(transitions - transitions.max(), -TRANSITION_RANGE)
        self._factors = np.exp(self._transitions).astype(scores.dtype)
        self._forward = self._sum_product(self._factors.T, following(starts, True), backward=False)
        self._backward = self._sum_product(self._factors, starts, backward=True)
        self._backward *= self._potentials
        self._joint = self._forward * self._backward
        self._totals = self._joint.sum(axis=1, keepdims=True)

    def marginals(self) -> Array:
        """Return the probability of each label at each position, (positions, labels)."""
        return _from_blocks(self._joint / self._totals, self._size)

    def probability(self, label: int) -> Array:
        """Return one column of the marginals."""
        return _from_blocks(self._joint[:, [label]] / self._totals, self._size)[:, 0]

    def loss(self, labels: Array) -> tuple[float, Array, Array]:
        """Return -log P(labels), and its gradients for the scores and the transitions."""
        positions, count = np.arange(self._size), self._scores.shape[1]
        filtered = self._forward * self._potentials
        norms = filtered.sum(axis=1, keepdims=True)
        log_partition = _from_blocks(np.log(norms) + self._peaks, self._size).sum(dtype=np.float64)
        follows = ~self._starts[1:]
        pairs = labels[:-1][follows].astype(np.intp) * count + labels[1:][follows]
        seen = np.bincount(pairs, minlength=count * count).reshape(count, count)
        gold = self._scores[positions, labels].sum(dtype=np.float64)
        gold += (seen * self._transitions).sum()

        d_scores = self.marginals()
        d_scores[positions, labels] -= 1
        left = _from_blocks(filtered / norms, self._size)[:-1][follows]
        right = _from_blocks(self._backward / self._totals, self._size)[1:][follows]
        d_transitions = self._factors * (left.T @ right) - seen.astype(d_scores.dtype)
        return float(log_partition - gold), d_scores, d_transitions

    def _sum_product(self, factors: Array, resets: Array, *, backward: bool) -> Array:
        # The added row of ones yields the normaliser in the same product.
        matrix = np.vstack([factors, np.ones_like(factors[:1])])
        weighted = np.empty_like(self._potentials[0])
        product = np.empty((len(matrix), weighted.shape[1]), weighted.dtype)
        sums, norm = product[:-1], product[-1]

        def advance(message: Array, potentials: Array, out: Array) -> None:
            np.multiply(message, potentials, weighted)
            np.dot(matrix, weighted, product)
            np.divide(sums, norm, out)

        neutral = np.ones_like(weighted)
        return _sweep(advance, self._potentials, resets, neutral, backward=backward, floor=0)


def viterbi(scores: Array, transitions: Array, starts: Array) -> Array:
    """Return the best label for each position."""
    blocks, ends = _to_blocks(scores, 0), following(starts, True)
    moves = transitions.astype(scores.dtype)[:, :, None]

    def maximise(message: Array, scores: Array, out: Array) -> None:
        best = message + scores
        best -= best.max(axis=0)
        np.maximum.reduce(best[:, None] + moves, axis=0, out=out)

    neutral = np.zeros_like(blocks[0])
    blocks += _sweep(maximise, blocks, ends, neutral, backward=False, floor=TRANSITION_RANGE)

    # Tracing back is a sweep too, whose message is the next label, or 0 where a sequence ends.
    moves_into = np.hstack([np.zeros_like(moves[:, :1, 0]), moves[:, :, 0]])

    def trace(next_label: Array, best: Array, out: Array) -> None:
        np.add((best + moves_into.take(next_label[0], axis=1)).argmax(axis=0), 1, out[0])

    none = np.zeros((1, blocks.shape[2]), np.intp)
    next_labels = _sweep(trace, blocks, starts, none, backward=True, floor=0)
    best = blocks + moves_into.T[next_labels[:, 0]].transpose(0, 2, 1)
    return _from_blocks(best, len(scores)).argmax(axis=1)


def _sweep(
    advance: Advance, blocks: Array, resets: Array, neutral: Array, *, backward: bool, floor: float
) -> Array:
    """Return the message into every position. A position in `resets` sends the neutral one."""
    steps = len(blocks)
    cuts = _to_blocks(resets[:, None], True)[:, 0]
    messages = np.empty((steps + 1, *neutral.shape), neutral.dtype)
    senders, receivers = slice(None, -1), slice(1, None)
    ordered = messages
    if backward:
        blocks, cuts, ordered = blocks[::-1], cuts[::-1], messages[::-1]
        senders, receivers = receivers, senders
    cut_steps, cut_blocks = np.divmod(np.flatnonzero(cuts), cuts.shape[1])
    firsts, blank = np.searchsorted(cut_steps, np.arange(steps + 1)).tolist(), neutral.flat[0]
    tolerance = 64 * np.finfo(neutral.dtype).eps if neutral.dtype.kind == "f" else 0

    def differ(old: Array, new: Array) -> bool:
        return bool((abs(old - new) > tolerance * (abs(new) + floor)).any())

    def run(again: bool) -> None:
        for step in range(steps):
            out = ordered[step + 1]
            check = again and step % _STEPS_BETWEEN_CHECKS == _STEPS_BETWEEN_CHECKS - 1
            old = out.copy() if check else out
            advance(ordered[step], blocks[step], out)
            if firsts[step] < firsts[step + 1]:
                out[:, cut_blocks[firsts[step] : firsts[step + 1]]] = blank
            if check and not differ(old, out):
                return

    ordered[0] = neutral
    run(again=False)
    while differ(ordered[0][:, receivers], ordered[steps][:, senders]):
        ordered[0][:, receivers] = ordered[steps][:, senders]
        run(again=True)
    return messages[1:] if backward else messages[:-1]


def _to_blocks(values: Array, padding: float) -> Array:
    """(positions, width) to (steps, width, blocks), so that each step is contiguous."""
    size, width = values.shape
    # An odd block length keeps the transposition from fighting over one set of the cache.
    steps = min(max(isqrt(size) // 3, 16), 256, size) | 1
    whole, rest = divmod(size, steps)
    blocks = np.empty((steps, width, whole + bool(rest)), values.dtype)
    blocks[:, :, :whole] = values[: size - rest].reshape(whole, steps, width).transpose(1, 2, 0)
    if rest:
        blocks[:rest, :, whole], blocks[rest:, :, whole] = values[size - rest :], padding
    return blocks


def _from_blocks(blocks: Array, size: int) -> Array:
    return blocks.transpose(2, 0, 1).reshape(-1, blocks.shape[1])[:size]
