"""Marks that agree with each other: what a mark is depends on the marks before it.

A break's context is what its sentence has had so far. The network scores every mark in every
context, and the marks of a passage are then chosen together.
"""

import numpy as np

from ..plumbing.arrays import Array
from ..text.characters import COLON, COMMA, LIST_COMMA, MARKS, SEMICOLON

# A context is the number of commas in a row, where 0 follows a sentence's end; or another mark.
_MOST_COMMAS = 4
_CONTEXT_AFTER = np.zeros(len(MARKS) + 1, np.uint8)
_CONTEXT_AFTER[[LIST_COMMA, SEMICOLON, COLON]] = _MOST_COMMAS + np.arange(1, 4)
CONTEXTS = _MOST_COMMAS + 4


def contexts_of(marks: Array, firsts: Array) -> Array:
    """Return each break's context, given all their marks and which ones begin a passage."""
    previous = np.roll(marks, 1) * ~firsts
    numbers = np.arange(len(marks))
    commas = numbers - np.maximum.accumulate(numbers * (previous != COMMA))
    return np.where(commas, np.minimum(commas, _MOST_COMMAS), _CONTEXT_AFTER[previous])
