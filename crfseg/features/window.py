"""The characters and bigrams around the current character."""

from collections.abc import Iterator
from functools import partial

from ..tagging.stream import Stream, ngrams, spell_ngram
from .base import Column, Windowed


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
