"""The index of a reading edition: each underlined name, with the places where it occurs."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..text.kinds import KINDS, Kind
from .contents import Entry


class Indexed(NamedTuple):
    name: str
    places: dict[str, str]  # each label, with the anchor of the paragraph where it first has one


def index_of(entries: Sequence[Entry]) -> dict[str, list[Indexed]]:
    """Return the names under a title for each kind. Code points put them in order of radicals.

    A place is a page of the source or, where that has none, a heading, or else a paragraph.
    """
    found: dict[Kind, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    page = heading = ""
    for number, (block, level, anchor) in enumerate(entries, 1):
        if level:
            heading = block.plain
        words, starts = defaultdict[tuple[Kind, int], str](str), dict[tuple[Kind, int], str]()
        for stretch in block.stretches:
            page = stretch.page or page
            if stretch.kind and stretch.is_underlined:
                words[key := (stretch.kind, stretch.span)] += stretch.text
                starts.setdefault(key, page or heading or f"¶{number}")
        for key, name in words.items():
            found[key[0]][name].setdefault(starts[key], anchor)
    return {
        f"{kind.chinese}索引": [Indexed(*item) for item in sorted(found[kind].items())]
        for kind in KINDS.values()
        if kind in found
    }
