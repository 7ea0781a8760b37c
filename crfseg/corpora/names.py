"""The names that a record lists, as `[start, end, kind]` in the code points of its text."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from ..text.kinds import KINDS, NAMES
from ..text.text import Text

_NUMBERS = {KINDS[kind].name: kind for kind in NAMES}


class ListedNames(dict[str, list[tuple[int, int, int]]]):
    """Under the characters of each passage, its names as (start, end, kind).

    So a passage keeps its names however the corpus is divided.
    """


def with_names_located(record: Mapping[str, Any], text: Text) -> Mapping[str, Any]:
    """A field `names` that holds anything but lists, such as a table's column, is not meant."""
    names = record.get("names")
    if not (isinstance(names, list) and all(isinstance(name, list | tuple) for name in names)):
        return record
    order, passages = np.argsort(text.offsets), text.passages
    strings = passages.strings()
    found: dict[int, list[tuple[int, int, int]]] = {number: [] for number in range(passages.count)}
    for name in names:
        match name:
            case [int(start), int(end), str(kind)] if 0 <= start < end <= len(text.source):
                own = order[slice(*np.searchsorted(text.offsets, [start, end], sorter=order))]
            case _:
                raise InputError(f"a name must be [start, end, kind] within its text, not {name}")
        if len(own) and kind in _NUMBERS:
            owner = int(np.searchsorted(passages.lasts, own[0]))
            first, last = (own[[0, -1]] - passages.bounds[owner]).tolist()
            found[owner].append((first, last + 1, _NUMBERS[kind]))
    return {**record, "names": ListedNames({strings[n]: own for n, own in found.items()})}


def labelled_kinds(record: Mapping[str, Any]) -> tuple[int, ...]:
    """A record says nothing about a kind that its field `kinds` leaves out."""
    kinds = record.get("kinds")
    return tuple(n for name, n in _NUMBERS.items() if not isinstance(kinds, list) or name in kinds)
