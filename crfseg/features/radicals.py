"""The Kangxi radicals of the characters in the window."""

import unicodedata
from collections.abc import Iterator

import numpy as np

from ..tagging.stream import Stream
from ..text.lexicon import radicals
from .base import ABSENT, Column, Windowed

_FIRST_RADICAL = 0x2F00


class Radicals(Windowed):
    """The radical of each character as it is written: 雲 has 雨, although it is folded to 云."""

    def columns(self, stream: Stream) -> Iterator[Column]:
        numbers = radicals(stream.source, stream.folding).astype(np.int16)
        numbers[numbers == 0] = ABSENT
        yield Column("radical", numbers, self.offsets(), spell=_spell)

    def coverage(self, stream: Stream) -> float:
        return float(np.mean(radicals(stream.source[stream.inside]) > 0))


def _spell(number: int) -> str:
    return unicodedata.normalize("NFKC", chr(_FIRST_RADICAL + number - 1))
