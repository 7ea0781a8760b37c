"""What a network reads at each position: rows of its embedding tables, and break statistics."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..corpora.corpus import Corpus
from ..features.base import Column, Features
from ..features.bins import bin_measures
from ..features.statistics import BreakStatistics
from ..plumbing.arrays import Array
from ..tagging.index import Index
from ..tagging.modelfile import State
from ..tagging.stream import BLANK, Stream, ngrams, ngrams_at
from ..text.lexicon import RADICAL_COUNT, fold, radicals
from ..text.passages import Passages
from .network import Inputs
from .settings import Architecture

# Of the three blanks between passages, the outer two tell the network that a passage ends or
# begins there. The middle one is padding, which wipes its memory.
MARGIN = 3
UNKNOWN = 0


@dataclass(frozen=True)
class Vocabulary:
    characters: Index
    ngrams: tuple[Index, ...]  # bigrams, then trigrams
    radicals: bool
    folding: int
    statistics: tuple[BreakStatistics, ...] = ()

    @staticmethod
    def count(
        stream: Stream, architecture: Architecture, statistics: tuple[BreakStatistics, ...] = ()
    ) -> Vocabulary:
        """Characters seen once stay unknown, which teaches the network what to do with such."""
        counts = architecture.ngram_counts[: len(architecture.ngram_sizes)]
        return Vocabulary(
            Index.of(stream.folded, min_count=2),
            tuple(
                Index.of(ngrams(stream.folded, length), min_count=count)
                for length, count in enumerate(counts, 2)
            ),
            bool(architecture.radical_size),
            stream.folding,
            statistics,
        )

    def heights(self) -> dict[str, int]:
        """The name and height of each table, those that depend on one character first."""
        heights = {"characters": len(self.characters) + 1}
        if self.radicals:
            heights["radicals"] = RADICAL_COUNT + 1
        return heights | {f"{n}-grams": len(index) + 1 for n, index in enumerate(self.ngrams, 2)}

    def shapes(self, architecture: Architecture) -> dict[str, tuple[int, int]]:
        sizes = [architecture.character_size, architecture.radical_size, *architecture.ngram_sizes]
        tables = zip(self.heights().items(), filter(None, sizes), strict=True)
        return {name: (height, size) for (name, height), size in tables}

    def character_ids(self, codes: Array) -> dict[str, Array]:
        """The radical is that of the form as written, so an unknown character still has one."""
        ids = {"characters": self.characters.find(fold(codes, self.folding))}
        return ids | ({"radicals": radicals(codes, self.folding)} if self.radicals else {})

    def encode(self, passages: Passages) -> Encoded:
        """Lay out text that the statistics were not counted on."""
        stream = Stream(passages, MARGIN, self.folding)
        return Encoded(self, stream, Features(self.statistics).columns(stream))

    def encode_counted(self, stream: Stream, corpus: Corpus) -> Encoded:
        """Lay out the corpus that they were counted on."""
        return Encoded(self, stream, Features(self.statistics).training_columns(stream, corpus))

    def state(self) -> State:
        return {
            "characters": self.characters.keys,
            "ngrams": [index.keys for index in self.ngrams],
            "radicals": self.radicals,
            "folding": self.folding,
            "statistics": [
                {"settings": s.settings(), "tables": s.tables()} for s in self.statistics
            ],
        }

    @staticmethod
    def from_state(state: State) -> Vocabulary:
        return Vocabulary(
            Index(state["characters"]),
            tuple(map(Index, state["ngrams"])),
            state["radicals"],
            state["folding"],
            tuple(BreakStatistics().restore(**saved) for saved in state["statistics"]),
        )


class Encoded:
    """A stream, from which the inputs for any rows of positions are gathered as they are needed."""

    def __init__(self, vocabulary: Vocabulary, stream: Stream, columns: Iterable[Column]) -> None:
        self.vocabulary, self.stream, self._columns = vocabulary, stream, list(columns)
        evidence = vocabulary.statistics[0].evidence if vocabulary.statistics else (1,)
        self._measures = bin_measures(evidence)
        self.measure_count = len(self._columns) * self._measures.shape[1]

    def inputs(self, at: Array) -> Inputs:
        """`at` is (steps, rows) positions in the stream."""
        source, folded = self.stream.source, self.stream.folded
        codes = source.take(at)
        ids = self.vocabulary.character_ids(codes)
        for length, index in enumerate(self.vocabulary.ngrams, 2):
            # A bigram straddles the gap after its character; a trigram is centred on it.
            ids[f"{length}-grams"] = index.find(ngrams_at(folded, at + 2 - length, length))
        bins = np.empty((*at.shape, len(self._columns)), np.uint8)
        for number, column in enumerate(self._columns):
            bins[..., number] = column.values.take(at + column.offsets[0], mode="clip")
        measures = self._measures.take(bins, axis=0).reshape(*at.shape, self.measure_count)
        around = source.take(at - 1, mode="clip") | codes | source.take(at + 1, mode="clip")
        return Inputs(ids, measures, around == BLANK)
