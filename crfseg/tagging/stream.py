"""Passages with blanks between them, so that no window reads from one into the next."""

from functools import cached_property

import numpy as np

from ..plumbing.arrays import Array, to_string
from ..text.gaps import Gaps
from ..text.lexicon import FOLDED_BITS, FOLDING, fold
from ..text.passages import Passages

BLANK = 0


class Stream:
    """What a feature or a network reads.

    `source` holds the code points as written and `folded` the same after folding. Both have
    `margin` blanks before and after every passage. `inside` is false at the blanks.
    """

    def __init__(self, passages: Passages, margin: int, folding: int = FOLDING) -> None:
        self.margin, self.folding, self._bounds = margin, folding, passages.bounds
        runs = np.full(2 * passages.count + 1, margin)
        runs[1::2] = passages.lengths
        self.inside = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
        self.source = self.place(passages.codes, BLANK)

    def __len__(self) -> int:
        return len(self.inside)

    @cached_property
    def folded(self) -> Array:
        return fold(self.source, self.folding)

    def passages(self) -> Passages:
        """Return the passages again, without their marks, which no feature may see."""
        codes = self.source[self.inside]
        return Passages(codes, Gaps.blank(len(codes)), self._bounds)

    def place(self, values: Array, blank: int) -> Array:
        """Lay out one value for each character as the stream is laid out."""
        placed = np.full(len(self), blank, values.dtype)
        placed[self.inside] = values
        return placed


def ngrams(folded: Array, length: int) -> Array:
    """Return one integer for the `length` characters from each position on, along the last axis."""
    keys = folded.astype(np.int64)
    for offset in range(1, length):
        keys <<= FOLDED_BITS
        keys[..., :-offset] |= folded[..., offset:]
    return keys


def ngrams_at(folded: Array, starts: Array, length: int) -> Array:
    """As `ngrams`, for some positions only."""
    keys = folded.take(starts, mode="clip").astype(np.int64)
    for offset in range(1, length):
        keys <<= FOLDED_BITS
        keys |= folded.take(starts + offset, mode="clip")
    return keys


def spell_ngram(key: int, length: int) -> str:
    """Undo `ngrams` for one key, with ∅ for a blank."""
    codes = (key >> FOLDED_BITS * np.arange(length)[::-1]) & ((1 << FOLDED_BITS) - 1)
    return to_string(codes).replace(chr(BLANK), "∅")
