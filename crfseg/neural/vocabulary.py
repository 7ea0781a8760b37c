"""Which rows of the embedding tables a character uses."""

from dataclasses import dataclass

import numpy as np

from ..plumbing.arrays import Array
from ..tagging.index import Index
from ..tagging.modelfile import State
from ..tagging.stream import BLANK, Stream, ngrams
from ..text.lexicon import RADICAL_COUNT, fold, radicals
from .settings import Architecture

# Of the three blanks between passages, the outer two tell the network that a passage ends or
# begins there. The middle one is padding, which wipes its memory.
MARGIN = 3
UNKNOWN = 0


@dataclass(frozen=True)
class Inputs:
    ids: dict[str, Array]  # for each table, (steps, rows)
    padding: Array  # (steps, rows)


@dataclass(frozen=True)
class Vocabulary:
    characters: Index
    ngrams: tuple[Index, ...]  # bigrams, then trigrams
    radicals: bool

    @staticmethod
    def count(stream: Stream, architecture: Architecture) -> "Vocabulary":
        """Characters seen once stay unknown, which teaches the network what to do with such."""
        counts = architecture.ngram_counts[: len(architecture.ngram_sizes)]
        return Vocabulary(
            Index.of(stream.folded, min_count=2),
            tuple(
                Index.of(ngrams(stream.folded, length), min_count=count)
                for length, count in enumerate(counts, 2)
            ),
            bool(architecture.radical_size),
        )

    def rows(self) -> dict[str, int]:
        """The name and height of each table, those that depend on one character first."""
        rows = {"characters": len(self.characters) + 1}
        if self.radicals:
            rows["radicals"] = RADICAL_COUNT + 1
        return rows | {f"{n}-grams": len(index) + 1 for n, index in enumerate(self.ngrams, 2)}

    def character_ids(self, codes: Array) -> dict[str, Array]:
        """The radical is that of the form as written, so an unknown character still has one."""
        ids = {"characters": self.characters.find(fold(codes))}
        return ids | ({"radicals": radicals(codes)} if self.radicals else {})

    def encode(self, codes: Array) -> Inputs:
        """Read (rows, steps + 2) code points, whose first and last columns are context only."""
        folded = fold(codes)
        ids = self.character_ids(codes[:, 1:-1].T)
        for length, index in enumerate(self.ngrams, 2):
            # A bigram straddles the gap after its character; a trigram is centred on it.
            keys = ngrams(folded, length)[:, 3 - length : 1 - length]
            ids[f"{length}-grams"] = index.find(np.ascontiguousarray(keys.T))
        blank = codes == BLANK
        return Inputs(ids, (blank[:, :-2] & blank[:, 1:-1] & blank[:, 2:]).T)

    def state(self) -> State:
        keys = [index.keys for index in self.ngrams]
        return {"characters": self.characters.keys, "ngrams": keys, "radicals": self.radicals}

    @staticmethod
    def from_state(state: State) -> "Vocabulary":
        indices = tuple(map(Index, state["ngrams"]))
        return Vocabulary(Index(state["characters"]), indices, state["radicals"])
