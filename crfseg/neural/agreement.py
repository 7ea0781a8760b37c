"""Marks that agree with each other: what a mark is depends on the marks before it.

A break's context is what its sentence has had so far. The network scores every mark in every
context, and the marks of a passage are then chosen together.
"""

from functools import cache

import numpy as np

from ..plumbing.arrays import Array
from ..tagging.chain import Lattice, viterbi
from ..text.characters import COLON, COMMA, LIST_COMMA, MARKS, SEMICOLON

# A context is the number of commas in a row, where 0 follows a sentence's end; or another mark.
_MOST_COMMAS = 4
_CONTEXT_AFTER = np.zeros(len(MARKS) + 1, np.uint8)
_CONTEXT_AFTER[[LIST_COMMA, SEMICOLON, COLON]] = _MOST_COMMAS + np.arange(1, 4)
CONTEXTS = _MOST_COMMAS + 4
# How much the fit with the marks before counts, beside being right. Chosen on the dev sets.
_AGREEMENT = 0.3
_RULED_OUT = np.float32(-1e3)


def contexts_of(marks: Array, firsts: Array) -> Array:
    """Return each break's context, given all their marks and which ones begin a passage."""
    previous = np.roll(marks, 1) * ~firsts
    numbers = np.arange(len(marks))
    commas = numbers - np.maximum.accumulate(numbers * (previous != COMMA))
    return np.where(commas, np.minimum(commas, _MOST_COMMAS), _CONTEXT_AFTER[previous])


def agreeing_marks(alone: Array, in_context: Array, firsts: Array) -> Array:
    """Choose a mark for each break, from (breaks, marks) and (breaks, contexts * marks) scores.

    A mark that `alone` scores -inf is ruled out. The chain's labels are (context, mark) pairs.
    """
    conditional = _log_softmax(in_context.reshape(len(alone), CONTEXTS, -1))
    conditional = np.where(np.isneginf(alone)[:, None], _RULED_OUT, conditional)
    conditional[firsts, 1:] = _RULED_OUT
    lattice = Lattice(conditional.reshape(len(alone), -1), _transitions(), firsts)
    likely = lattice.marginals().reshape(conditional.shape).sum(axis=1)
    likely += np.exp(_log_softmax(alone))
    # The likeliest mark of each break is most often right, but a row of those can be no sentence.
    gains = likely[:, None] / 2 + _AGREEMENT * conditional
    return viterbi(gains.reshape(len(alone), -1), _transitions(), firsts) % len(MARKS) + 1


@cache
def _transitions() -> Array:
    contexts, marks = np.divmod(np.arange(CONTEXTS * len(MARKS)), len(MARKS))
    commas = np.minimum(contexts * (contexts <= _MOST_COMMAS) + 1, _MOST_COMMAS)
    following = np.where(marks + 1 == COMMA, commas, _CONTEXT_AFTER[marks + 1])
    return np.where(following[:, None] == contexts, 0, _RULED_OUT).astype(np.float32)


def _log_softmax(scores: Array) -> Array:
    scores = scores - scores.max(axis=-1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True))
