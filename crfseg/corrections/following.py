"""Which character of a later draft each character of an earlier one is.

An edition is aligned by its best guess. Here a guess would move a correction, so a character that
could be either of two, as when one of several like lines is cut, is none of them.
"""

from bisect import bisect
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, run_starts, to_bounds, to_string
from .drafts import RUN, Draft, run_hashes

_SHORT_RUN = 3  # between two edits that are close together
_SHORTEST_MOVED = 24  # a shorter match that is out of order may be a stock phrase
_LONGEST_TYPO = 2
_ALIKE = 0.5


class _Match(NamedTuple):
    start: int  # in the old characters
    place: int  # in the new ones
    length: int


@lru_cache(1024)
def follow(old: Draft, new: Draft) -> Array:
    """Return each old character's number in the new draft, or -1. No two get the same."""
    if old == new:
        return np.arange(old.size, dtype=np.int32)
    by_runs, by_lines = _by_runs(old.folded, new.folded, RUN), _by_lines(old, new)
    by_runs[np.isin(by_runs, by_lines)] = -1
    return np.where(by_lines >= 0, by_lines, by_runs).astype(np.int32)


def are_alike(old: Draft, new: Draft) -> bool:
    """Whether one could be the other after some editing."""
    if old.overlap(new) >= _ALIKE:
        return True
    return int(np.count_nonzero(follow(old, new) >= 0)) >= max(_ALIKE * min(old.size, new.size), 1)


def _by_lines(old: Draft, new: Draft) -> Array:
    """Follow the passages that each draft has exactly once."""
    places, theirs = np.full(old.size, -1), _single_lines(new)
    for line, start in _single_lines(old).items():
        if line in theirs:
            places[start : start + len(line)] = theirs[line] + np.arange(len(line))
    return places


def _single_lines(draft: Draft) -> dict[str, int]:
    bounds = to_bounds([len(line) for line in draft.lines.split("\n")]).tolist()
    folded = to_string(draft.folded)
    lines = [folded[start:end] for start, end in pairwise(bounds)]
    counts = Counter(lines)
    return {line: start for line, start in zip(lines, bounds, strict=False) if counts[line] == 1}


def _by_runs(old: Array, new: Array, run: int) -> Array:
    in_order, moved = _chosen(_matches(old, new, run))
    head, tail = _agreeing(old, new), _agreeing(old[::-1], new[::-1])
    ends = [_Match(0, 0, head), _Match(len(old) - tail, len(new) - tail, tail)]
    places = np.full(len(old), -1)
    old_claims, new_claims = np.zeros(len(old), int), np.zeros(len(new) + 1, int)
    for start, place, length in {*ends, *in_order, *moved}:
        places[start : start + length] = place + np.arange(length)
        old_claims[start : start + length] += 1
        new_claims[place : place + length] += 1
    places[(old_claims > 1) | (new_claims[places] > 1)] = -1
    for left, right in pairwise([ends[0], *in_order, ends[1]]):
        ours = slice(left.start + left.length, right.start)
        theirs = slice(left.place + left.length, right.place)
        if not (old_claims[ours].any() or new_claims[theirs].any()):
            found = _between(old[ours], new[theirs], run)
            places[ours] = np.where(found < 0, -1, found + theirs.start)
            new_claims[theirs] += 1
    return places


def _between(old: Array, new: Array, run: int) -> Array:
    """Follow what lies between two matches: a mended typo, or a few words between two edits."""
    if len(old) == len(new) and np.count_nonzero(old != new) <= max(_LONGEST_TYPO, len(old) // 8):
        return np.arange(len(old))
    if run > _SHORT_RUN and min(len(old), len(new)) >= _SHORT_RUN:
        places = _by_runs(old, new, _SHORT_RUN)
        if np.count_nonzero(places >= 0) >= _ALIKE * min(len(old), len(new)):
            return places
    return np.full(len(old), -1)


def _matches(old: Array, new: Array, run: int) -> list[_Match]:
    """Return the longest equal stretches around each run that both have exactly once."""
    (ours, starts), (theirs, places) = (_single_runs(codes, run) for codes in (old, new))
    _, our, their = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    starts, shifts = starts[our], places[their] - starts[our]
    order = np.lexsort((starts, shifts))
    starts, shifts = starts[order], shifts[order]
    firsts = np.union1d(run_starts(shifts), run_starts(starts - np.arange(len(starts))))
    matches, reached = [], dict[int, int]()
    for start, shift in zip(starts[firsts].tolist(), shifts[firsts].tolist(), strict=True):
        if start >= reached.get(shift, 0):
            back = _agreeing(old[:start][::-1], new[: start + shift][::-1])
            reached[shift] = start + _agreeing(old[start:], new[start + shift :])
            first = start - back
            matches.append(_Match(first, first + shift, reached[shift] - first))
    return matches


def _single_runs(codes: Array, run: int) -> tuple[Array, Array]:
    hashes, starts, counts = np.unique(
        run_hashes(codes, run), return_index=True, return_counts=True
    )
    return hashes[counts == 1], starts[counts == 1]


def _chosen(matches: list[_Match]) -> tuple[list[_Match], list[_Match]]:
    """Return those that keep their order, where the longest choose first, and those that moved."""
    in_order: list[_Match] = []
    moved = []
    for match in sorted(matches, key=lambda match: -match.length):
        at = bisect(in_order, match)
        if all(other.place < match.place for other in in_order[max(at - 1, 0) : at]) and all(
            match.place < other.place for other in in_order[at : at + 1]
        ):
            in_order.insert(at, match)
        elif match.length >= _SHORTEST_MOVED:
            moved.append(match)
    return in_order, moved


def _agreeing(ours: Array, theirs: Array) -> int:
    """Return how far they are equal. It looks ever further, so a short match costs little."""
    size, reach = min(len(ours), len(theirs)), 64
    while True:
        end = min(reach, size)
        differs = ours[:end] != theirs[:end]
        if differs.any() or end == size:
            return int(np.append(differs, True).argmax())
        reach *= 8
