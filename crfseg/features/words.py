"""Reign, place and office names, found by longest match."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy

import numpy as np

from ..errors import InputError
from ..plumbing.arrays import Array, spread, to_codes, to_string
from ..tagging.index import Index
from ..tagging.modelfile import State
from ..tagging.stream import Stream
from ..text.lexicon import FOLDED_BITS, fold
from ..text.tables import read_table
from .base import ABSENT, Column, Windowed

_PLACES_IN_WORD = "BME"


class Words(Windowed):
    """The type of the word that a character is in and its place there, and the neighbouring words.

    `words` holds (word, type) pairs, such as `crfseg.read_word_list` returns. By default they are
    the bundled Tang reigns, offices and prefectures. Words of one character are left out.
    """

    def __init__(self, words: Iterable[tuple[str, str]] | None = None, *, width: int = 2) -> None:
        super().__init__(width)
        pairs = _bundled_words() if words is None else list(words)
        folded = to_string(fold(to_codes("\n".join(word for word, _ in pairs)))).split("\n")
        types = defaultdict(set)
        for word, (_, kind) in zip(folded, pairs, strict=False):
            if len(word) > 1:
                types[word].add(kind)
        if not types:
            raise InputError("the word list has no word of two or more characters")
        self._hold(sorted(types), ["+".join(sorted(types[word])) for word in sorted(types)])

    def _hold(self, folded_words: list[str], types: list[str]) -> None:
        self._words, self._types = folded_words, types
        self._type_names, self._type_ids = np.unique(self._types, return_inverse=True)
        self._trie = _build_trie(self._words)

    def columns(self, stream: Stream) -> Iterator[Column]:
        starts, ends, numbers = self._match(stream.folded)
        covered, lengths = spread(starts, ends), ends - starts
        word, tag = np.full((2, len(stream)), ABSENT)
        word[covered] = np.repeat(numbers, lengths)
        tag[covered] = np.repeat(self._type_ids[numbers] * len(_PLACES_IN_WORD) + 1, lengths)
        tag[starts] -= 1
        tag[ends - 1] += 1
        yield Column("type", tag, self.offsets(), spell=self._spell_tag)
        # Neighbours are counted in words, as in the paper's footnote 18, not in characters.
        before, after = np.roll(word, 1), np.roll(word, -1)
        before[covered] = np.repeat(before[starts], lengths)
        after[covered] = np.repeat(after[ends - 1], lengths)
        for name, values in (("previous_word", before), ("word", word), ("next_word", after)):
            yield Column(name, values, spell=self._words.__getitem__, folded=True)

    def coverage(self, stream: Stream) -> float:
        starts, ends, _ = self._match(stream.folded)
        return float((ends - starts).sum() / stream.inside.sum())

    def settings(self) -> State:
        digest = hashlib.sha256(repr((self._words, self._types)).encode()).hexdigest()[:16]
        return {"width": self.width, "words": len(self._words), "digest": digest}

    def tables(self) -> State:
        return {"words": self._words, "types": self._types}

    def restore(self, settings: State, tables: State) -> Words:
        restored = copy(self)  # the words stay as the model's own folding left them
        restored.width = settings["width"]
        restored._hold(tables["words"], tables["types"])
        return restored

    def _match(self, folded: Array) -> tuple[Array, Array, Array]:
        """Return the start, end and number of each word, taking the longest from the left."""
        lengths, numbers = np.zeros((2, len(folded)), np.int64)
        at, nodes = np.arange(len(folded)), np.zeros(len(folded), np.int64)
        for depth, (index, completed) in enumerate(self._trie):
            nodes = index.find(nodes << FOLDED_BITS | folded.take(at + depth, mode="clip"))
            at, nodes = at[nodes > 0], nodes[nodes > 0].astype(np.int64)
            whole = completed[nodes] >= 0
            lengths[at[whole]], numbers[at[whole]] = depth + 1, completed[nodes[whole]]
        chosen, free = [], 0
        candidates = np.flatnonzero(lengths)
        for start, length in zip(candidates.tolist(), lengths[candidates].tolist(), strict=True):
            if start >= free:
                chosen.append(start)
                free = start + length
        starts = np.array(chosen, np.int64)
        return starts, starts + lengths[starts], numbers[starts]

    def _spell_tag(self, tag: int) -> str:
        kind, place = divmod(tag, len(_PLACES_IN_WORD))
        return f"{_PLACES_IN_WORD[place]}-{self._type_names[kind]}"


def _build_trie(words: list[str]) -> list[tuple[Index, Array]]:
    """For each depth, index (parent node, character), and give the word that ends at each node."""
    lengths = np.array([len(word) for word in words])
    codes, starts = to_codes("".join(words)), np.cumsum(lengths) - lengths
    alive, nodes, trie = np.arange(len(words)), np.zeros(len(words), np.int64), []
    for depth in range(lengths.max()):
        keys = nodes << FOLDED_BITS | codes[starts[alive] + depth]
        index = Index.of(keys)
        nodes, ends = index.find(keys).astype(np.int64), lengths[alive] == depth + 1
        completed = np.full(len(index) + 1, ABSENT)
        completed[nodes[ends]] = alive[ends]
        trie.append((index, completed))
        alive, nodes = alive[~ends], nodes[~ends]
    return trie


def _bundled_words() -> list[tuple[str, str]]:
    return [
        (word, kind) for name in ("tang_reigns", "tang_words") for word, kind in read_table(name)
    ]
