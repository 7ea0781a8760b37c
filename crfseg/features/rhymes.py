"""Middle Chinese readings, from the Guangyun and by the 106 rhymes of the Pingshuiyun."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import ClassVar

import numpy as np

from ..plumbing.arrays import Array, to_codes, to_string
from ..tagging.index import Index
from ..tagging.stream import Stream, ngrams, spell_ngram
from ..text.lexicon import fold
from ..text.tables import read_table
from .base import ABSENT, Column, Windowed

FIELDS = ("initial", "rhyme", "tone", "fanqie", "group")
# A value is its own name packed into an integer, so models do not depend on the table's order.
_LONGEST_NAME = 3


class _Readings(Windowed):
    prefix: ClassVar[str]
    fields: ClassVar[tuple[str, ...]]

    def columns(self, stream: Stream) -> Iterator[Column]:
        entries = _entries(stream)
        for field in self.fields:
            values = _values(field, stream.folding).take(entries, axis=0)
            yield Column(f"{self.prefix}.{field}", values, self.offsets(), spell=_spell)

    def coverage(self, stream: Stream) -> float:
        return float(np.mean(_entries(stream)[stream.inside] > 0))


class Guangyun(_Readings):
    """The initial, rhyme, tone and fanqie of all readings of each character in the window."""

    prefix, fields = "gy", ("initial", "rhyme", "tone", "fanqie")


class Pingshuiyun(_Readings):
    """The rhyme group and tone of all readings of each character in the window."""

    prefix, fields = "psy", ("group", "tone")


def _entries(stream: Stream) -> Array:
    """A character that is no headword has the readings of the headwords that fold as it does."""
    headwords, folded, _ = _dictionary(stream.folding)
    own, borrowed = headwords.find(stream.source), folded.find(stream.folded)
    return np.where(own > 0, own, (borrowed + len(headwords)) * (borrowed > 0))


@cache
def _dictionary(folding: int) -> tuple[Index, Index, list[list[list[str]]]]:
    """Index the headwords and their folded forms, and list the readings of each entry."""
    own: dict[str, list[list[str]]] = defaultdict(list)
    borrowed: dict[str, list[list[str]]] = defaultdict(list)
    for *reading, characters in read_table("guangyun"):
        for character in characters:
            own[character].append(reading)
    codes = to_codes("".join(own))
    for character, folded in zip(own, to_string(fold(codes, folding)), strict=True):
        borrowed[folded] += own[character]
    first, second = Index.of(codes), Index.of(fold(codes, folding))
    readings = [own[c] for c in to_string(first.keys)] + [
        borrowed[c] for c in to_string(second.keys)
    ]
    return first, second, [[], *readings]


@cache
def _values(field: str, folding: int) -> Array:
    """Return each entry's distinct values, (entries, most values)."""
    column = FIELDS.index(field)
    names = [sorted({r[column] for r in readings} - {""}) for readings in _dictionary(folding)[2]]
    counts = np.array([len(entry) for entry in names])
    padded = "".join(name.rjust(_LONGEST_NAME, "\0") for entry in names for name in entry)
    values = np.full((len(names), counts.max()), ABSENT)
    keys = ngrams(to_codes(padded), _LONGEST_NAME)[::_LONGEST_NAME]
    values[np.arange(counts.max()) < counts[:, None]] = keys
    return values


def _spell(value: int) -> str:
    return spell_ngram(value, _LONGEST_NAME).lstrip("∅")
