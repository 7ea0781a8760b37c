"""Reign, place and office names, found by longest match."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy

import numpy as np

from ..errors import InputError
from ..plumbing.arrays import spread
from ..tagging.modelfile import State
from ..tagging.stream import Stream
from ..tagging.trie import Trie
from ..text.lexicon import folded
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
        forms = folded("\n".join(word for word, _ in pairs)).split("\n")
        types = defaultdict(set)
        for word, (_, kind) in zip(forms, pairs, strict=False):
            if len(word) > 1:
                types[word].add(kind)
        if not types:
            raise InputError("the word list has no word of two or more characters")
        self._hold(sorted(types), ["+".join(sorted(types[word])) for word in sorted(types)])

    def _hold(self, folded_words: list[str], types: list[str]) -> None:
        self._words, self._types = folded_words, types
        self._type_names, self._type_ids = np.unique(self._types, return_inverse=True)
        self._trie = Trie(self._words)

    def columns(self, stream: Stream) -> Iterator[Column]:
        starts, ends, numbers = self._trie.match(stream.folded)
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
        starts, ends, _ = self._trie.match(stream.folded)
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

    def _spell_tag(self, tag: int) -> str:
        kind, place = divmod(tag, len(_PLACES_IN_WORD))
        return f"{_PLACES_IN_WORD[place]}-{self._type_names[kind]}"


def _bundled_words() -> list[tuple[str, str]]:
    reigns = {name for name, _, _, dynasty, _ in read_table("reigns") if dynasty in ("唐", "武周")}
    words = [(word, kind) for word, kind in read_table("tang_words")]
    return [(name, "reign") for name in sorted(reigns)] + words
