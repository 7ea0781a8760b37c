from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfseg.tagging.chain import Lattice, viterbi


def random_chain(seed, lengths, labels, spread=2.0):
    rng = np.random.default_rng(seed)
    scores = rng.normal(0, 2, (sum(lengths), labels))
    scores[rng.random(len(scores)) < 0.15, :-1] = -np.inf
    starts = np.zeros(len(scores), bool)
    starts[np.cumsum([0, *lengths[:-1]])] = True
    return scores, rng.normal(0, spread, (labels, labels)), starts


@given(
    st.integers(0, 10**6), st.lists(st.integers(1, 5), min_size=1, max_size=12), st.integers(1, 3)
)
def test_chain_agrees_with_brute_force(seed, lengths, labels):
    scores, transitions, starts = random_chain(seed, lengths, labels)
    marginals, best, loss = np.zeros_like(scores), [], 0.0
    for start, end in pairwise(np.cumsum([0, *lengths])):
        at = np.arange(start, end)
        paths = np.array(list(product(range(labels), repeat=end - start)))
        totals = scores[at, paths].sum(axis=1) + transitions[paths[:, :-1], paths[:, 1:]].sum(
            axis=1
        )
        chances = np.exp(totals) / np.exp(totals).sum()
        for path, chance in zip(paths, chances, strict=True):
            marginals[at, path] += chance
        best += list(paths[totals.argmax()])
        loss -= np.log(chances.max())
    lattice = Lattice(scores, transitions, starts)
    np.testing.assert_allclose(lattice.marginals(), marginals, atol=1e-9)
    np.testing.assert_allclose(lattice.probability(-1), marginals[:, -1], atol=1e-9)
    assert viterbi(scores, transitions, starts).tolist() == best
    assert lattice.loss(np.array(best))[0] == pytest.approx(loss, abs=1e-8)


def test_a_chain_that_never_forgets_is_still_exact():
    size = 2000
    scores = np.zeros((size, 2), np.float32)
    scores[0, 0] = -np.inf
    alternate = np.array([[-30, 0], [0, -30]], np.float32)
    starts = np.arange(size) == 0
    expected = (np.arange(size) + 1) % 2
    np.testing.assert_allclose(
        Lattice(scores, alternate, starts).probability(1), expected, atol=1e-4
    )
    assert viterbi(scores, alternate, starts).tolist() == expected.tolist()


def test_extreme_scores_stay_finite():
    scores, transitions, starts = random_chain(0, [500, 300], 7, spread=200)
    marginals = Lattice((scores * 500).astype(np.float32), transitions, starts).marginals()
    np.testing.assert_allclose(marginals.sum(axis=1), 1, atol=1e-5)
