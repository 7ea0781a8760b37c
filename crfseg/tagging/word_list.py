"""A user's words, which are kept whole, and which are names if the list gives their kind."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..formats.opening.word_lists import Entry, read_word_list, usable
from ..plumbing.arrays import spread
from ..plumbing.files import PathLike
from ..text.characters import CHARACTER, classify
from ..text.gaps import JOIN_STEPS
from ..text.kinds import DATE, KINDS, NAMES, OFFICE, PERSON, PLACE
from ..text.lexicon import folded
from ..text.passages import Passages
from ..text.spans import Spans
from .stream import Stream
from .trie import Trie

_UNTYPED = -1
_KINDS = {word: kind for kind in NAMES for word in (KINDS[kind].name, KINDS[kind].plural)}
_KINDS |= dict.fromkeys(("人名", "人物", "人"), PERSON) | dict.fromkeys(("地名", "地"), PLACE)
_KINDS |= dict.fromkeys(("官名", "官职", "职官", "官"), OFFICE)
_KINDS |= dict.fromkeys(("reign", "年号", "日期"), DATE)
# A match is trusted by this many log-odds: the most, less for every tenfold of the list's words
# of that length, and more for each character past two. Chosen on books.dev and mixed.dev.
_MOST_TRUST, _PER_TENFOLD, _PER_CHARACTER, _LEAST_TRUST = 9.0, 1.7, 1.0, 0.5


class WordList:
    """Make one from files, words and (word, type) pairs, to use it for many texts."""

    def __init__(self, words: PathLike | Iterable[PathLike | Entry]) -> None:
        entries, self.paths = _entries([words] if isinstance(words, str | os.PathLike) else words)
        forms = folded("\n".join(word for word, _ in entries)).split("\n")
        types = {
            kind: _KINDS.get(folded(kind).lower(), _UNTYPED) for kind in {k for _, k in entries}
        }
        kinds: dict[str, int] = {}
        for form, (_, kind) in zip(forms, entries, strict=True):
            # The model decides about a word that is listed under two kinds.
            kinds[form] = types[kind] if kinds.get(form, types[kind]) == types[kind] else _UNTYPED
        self._trie, self._kinds = Trie(list(kinds)), np.array(list(kinds.values()))
        lengths = self._trie.lengths
        crowding = _PER_TENFOLD * np.log10(np.bincount(lengths)[lengths])
        trust = _MOST_TRUST - crowding + _PER_CHARACTER * (lengths - 2)
        self._trust = trust.clip(_LEAST_TRUST, _MOST_TRUST)
        self._digest = hashlib.sha256("\n".join(kinds).encode() + self._kinds.tobytes()).hexdigest()

    def __repr__(self) -> str:
        return f"<WordList of {len(self._kinds):,} words, {self._digest[:16]}>"

    def find(self, passages: Passages) -> tuple[Passages, Spans]:
        """Return the passages with the gaps within words joined, and the words that are names."""
        stream = Stream(passages, 1)
        starts, ends, numbers = self._trie.match(stream.folded)
        blanks = np.searchsorted(np.flatnonzero(~stream.inside), starts)
        starts, ends, trust = starts - blanks, ends - blanks, self._trust[numbers]
        joins = np.zeros(passages.size, np.uint8)
        joins[spread(starts, ends - 1)] = np.repeat(trust * JOIN_STEPS, ends - starts - 1)
        chances = (1 / (1 + np.exp(-trust))).astype(np.float32)
        words = Spans(starts, ends, self._kinds[numbers], np.zeros_like(starts), chances)
        joined = replace(passages, gaps=passages.gaps._replace(joins=joins))
        return joined, words.take(words.kinds != _UNTYPED)


def _entries(items: Iterable[PathLike | Entry]) -> tuple[list[Entry], list[PathLike]]:
    """Return the files too. A string is a word if it is all Chinese and no file has that name."""
    entries, own, paths = [], [], []
    for item in items:
        if isinstance(item, tuple | list) and len(item) == 2:
            own.append((str(item[0]), str(item[1])))
        elif not isinstance(item, str | os.PathLike):
            raise InputError(f"a word list holds files, words and (word, type) pairs, not {item!r}")
        elif isinstance(item, str) and _is_chinese(item) and not os.path.exists(item):  # noqa: PTH110
            own.append((item, ""))
        else:
            entries += read_word_list(item)
            paths.append(item)
    if not (entries := entries + usable(own)):
        raise InputError("the word list has no Chinese word of two or more characters")
    return entries, paths


def _is_chinese(word: str) -> bool:
    return bool((classify(word)[1] == CHARACTER).all())
