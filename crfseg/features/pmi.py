"""Pointwise mutual information between neighbouring characters."""

from collections.abc import Iterator

import numpy as np

from ..corpora.corpus import Corpus
from ..tagging.index import Index
from ..tagging.modelfile import State
from ..tagging.stream import Stream, ngrams
from ..text.lexicon import FOLDED_BITS
from .base import Column, Windowed

# The PMI of a pair seen once or twice says how rare its characters are, and little else.
MIN_COUNT = 3
_LOWEST, _HIGHEST = -4, 12


class PMI(Windowed):
    """The PMI, in whole bits, of each bigram in the window, counted on the training text alone."""

    def __init__(self, width: int = 2) -> None:
        super().__init__(width)
        self._index, self._bins = Index(np.zeros(0, np.int64)), np.zeros(1, np.uint8)

    def fit(self, corpus: Corpus) -> PMI:
        stream = Stream(corpus.passages, 1)
        pairs = ngrams(stream.folded, 2)[:-1][stream.inside[:-1] & stream.inside[1:]]
        index = Index.of(pairs, min_count=MIN_COUNT)
        together = np.bincount(index.find(pairs), minlength=len(index) + 1)[1:]
        alone = np.bincount(stream.folded)
        first, second = np.divmod(index.keys, 1 << FOLDED_BITS)
        bits = np.log2(together / alone[first] / alone[second] * corpus.size)
        bins = np.clip(np.round(bits), _LOWEST, _HIGHEST) - _LOWEST + 1
        tables = {"keys": index.keys, "bins": np.append(0, bins).astype(np.uint8)}
        return self.restore(self.settings(), tables)

    def columns(self, stream: Stream) -> Iterator[Column]:
        bins = self._bins.take(self._index.find(ngrams(stream.folded, 2)))
        yield Column("pmi", bins, self.offsets(2), 2, _spell)

    def tables(self) -> State:
        return {"keys": self._index.keys, "bins": self._bins}

    def restore(self, settings: State, tables: State) -> PMI:
        restored = PMI(**settings)
        restored._index, restored._bins = Index(tables["keys"]), tables["bins"]
        return restored


def _spell(value: int) -> str:
    return str(value - 1 + _LOWEST) if value else "rare"
