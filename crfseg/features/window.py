"""The characters and n-grams around the current character, and its place in the paragraph."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..tagging.stream import Stream, ngrams, spell_ngram
from ..text.lexicon import FOLDED_BITS
from .base import ABSENT, Column, Feature, Windowed

_OPENING = 8  # characters


class Window(Windowed):
    """Each character from -width to +width: w[-1]=敬."""

    def columns(self, stream: Stream) -> Iterator[Column]:
        spell = partial(spell_ngram, length=1)
        yield Column("w", stream.folded, self.offsets(), spell=spell, folded=True)


class Bigrams(Windowed):
    """Each pair of neighbours within the window: w[0_1]=天啟."""

    def columns(self, stream: Stream) -> Iterator[Column]:
        spell = partial(spell_ngram, length=2)
        yield Column("w", ngrams(stream.folded, 2), self.offsets(2), 2, spell, folded=True)


class Trigrams(Windowed):
    """Each run of three characters that touches the window's middle: w[-1_1]=敬天啟."""

    def columns(self, stream: Stream) -> Iterator[Column]:
        spell = partial(spell_ngram, length=3)
        yield Column("w", ngrams(stream.folded, 3), self.offsets(2), 3, spell, folded=True)


class Opening(Feature):
    """The distance from a paragraph's start, alone and with each neighbour: opening+w[0]=3山.

    It tells where a headword ends, in a gazetteer or a dictionary.
    """

    def columns(self, stream: Stream) -> Iterator[Column]:
        places = np.arange(len(stream))
        distances = places - np.maximum.accumulate(np.where(stream.inside, 0, places))
        is_near = distances <= _OPENING
        yield Column("opening", np.where(is_near, distances, ABSENT))
        for name, offset in (("opening+w", 0), ("opening+next", 1)):
            characters = np.roll(stream.folded, -offset)
            values = np.where(is_near, distances << FOLDED_BITS | characters, ABSENT)
            yield Column(name, values, spell=_spell_opening, folded=True)


def _spell_opening(value: int) -> str:
    return f"{value >> FOLDED_BITS}{spell_ngram(value, 1)}"
