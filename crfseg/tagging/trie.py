"""Finding the words of a list in a text, the longest from the left."""

from collections.abc import Sequence

import numpy as np

from ..plumbing.arrays import Array, to_codes
from ..text.lexicon import FOLDED_BITS
from .index import Index

_NO_WORD = -1


class Trie:
    """The words are folded, and distinct."""

    def __init__(self, words: Sequence[str]) -> None:
        self.lengths = lengths = np.fromiter(map(len, words), np.int64)
        codes, starts = to_codes("".join(words)), np.cumsum(lengths) - lengths
        alive, nodes = np.arange(len(words)), np.zeros(len(words), np.int64)
        # For each depth, an index of (parent node, character), and the word that ends at each node.
        self._levels: list[tuple[Index, Array]] = []
        for depth in range(lengths.max()):
            keys = nodes << FOLDED_BITS | codes[starts[alive] + depth]
            index = Index.of(keys)
            nodes, ends = index.find(keys).astype(np.int64), lengths[alive] == depth + 1
            completed = np.full(len(index) + 1, _NO_WORD)
            completed[nodes[ends]] = alive[ends]
            self._levels.append((index, completed))
            alive, nodes = alive[~ends], nodes[~ends]

    def match(self, folded: Array) -> tuple[Array, Array, Array]:
        """Return the start, end and number of each word in a stream."""
        numbers = np.full(len(folded), _NO_WORD, np.int32)
        at, nodes = np.arange(len(folded)), np.zeros(len(folded), np.int64)
        for depth, (index, completed) in enumerate(self._levels):
            nodes = index.find(nodes << FOLDED_BITS | folded.take(at + depth, mode="clip"))
            at, nodes = at[nodes > 0], nodes[nodes > 0].astype(np.int64)
            whole = completed[nodes] != _NO_WORD
            numbers[at[whole]] = completed[nodes[whole]]
        chosen, free = [], 0
        candidates = np.flatnonzero(numbers != _NO_WORD)
        ends = candidates + self.lengths[numbers[candidates]]
        for start, end in zip(candidates.tolist(), ends.tolist(), strict=True):
            if start >= free:
                chosen.append(start)
                free = end
        starts = np.array(chosen, np.int64)
        return starts, starts + self.lengths[numbers[starts]], numbers[starts].astype(np.int64)
