"""Which character of an edition each character of a source is."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from ..plumbing.arrays import Array, to_string
from .seeds import SEED, SeedIndex, Stretches

# Texts of one genre share phrases that are nearly as long as this.
LEAST_SHARED = 24
# A passage that is shared nearly whole need not be that long.
_SHORTEST_WHOLE, _NEARLY_WHOLE = 8, 0.7
# Between two stretches of a chain, one text may have a long note that the other lacks.
_REACH, _LONGEST_DIFFERENCE = 512, 40
_RIVALS = 12
_LONGEST_ECHO, _SURELY_SHARED = 12, 36
_Stretch = tuple[int, int, int]


def align(source: Array, bounds: Array, edition: Array, index: SeedIndex) -> tuple[Array, Array]:
    """Return for each folded character its place in the edition or -1, and its chain's number.

    A chain is a run of stretches in the same order in both. The best chains choose first.
    """
    places, owners = np.full((2, len(source)), -1)
    for number, (score, chain) in enumerate(_chains(_without_echoes(index.shared(source)))):
        start, end = chain[0][0], chain[-1][0] + chain[-1][2]
        if score < LEAST_SHARED:
            after = np.searchsorted(bounds, (start + end) // 2, side="right")
            length = bounds[after] - bounds[after - 1]
            shared = min(end, bounds[after]) - max(start, bounds[after - 1])
            if length < _SHORTEST_WHOLE or min(shared, score) < _NEARLY_WHOLE * length:
                continue
        if (places[start:end] >= 0).all():
            continue
        for first, place, length in _filled_in(chain, source, edition):
            free = first + np.flatnonzero(places[first : first + length] < 0)
            places[free], owners[free] = free + place - first, number
    return places, owners


def _without_echoes(stretches: Stretches) -> Stretches:
    """Drop a common phrase that lies in a long stretch. The larger an edition, the more it has."""
    ends = stretches.starts + stretches.lengths
    reached = np.maximum.accumulate(ends * (stretches.lengths >= _SURELY_SHARED))
    is_kept = (stretches.lengths >= _LONGEST_ECHO) | (ends > reached)
    return Stretches._make(values[is_kept] for values in stretches)


def _chains(stretches: Stretches) -> Iterator[tuple[float, list[_Stretch]]]:
    """Yield the chains that could matter, the best first. A score counts shared characters."""
    starts, places, lengths = (values.tolist() for values in stretches)
    scores: list[float] = []
    links: list[int] = []
    near: dict[int, list[int]] = defaultdict(list)  # by where in the edition they end
    for number, (start, place, length) in enumerate(zip(starts, places, lengths, strict=True)):
        best, link = float(length), -1
        for region in (place // _REACH - 1, place // _REACH, place // _REACH + 1):
            for other in near[region][: -_RIVALS - 1 : -1] if region in near else ():
                if start - starts[other] - lengths[other] > _REACH:
                    continue
                gaps = (
                    start - starts[other] - lengths[other],
                    place - places[other] - lengths[other],
                )
                shorter, longer = min(gaps), max(gaps)
                if -SEED < shorter <= _LONGEST_DIFFERENCE and longer <= _REACH:
                    cost = (
                        0.25 * shorter + (longer - shorter) ** 0.25 if shorter >= 0 else 1 - shorter
                    )
                    if (score := scores[other] + length - cost) > best:
                        best, link = score, other
        scores.append(best)
        links.append(link)
        near[(place + length) // _REACH].append(number)
    taken = [False] * len(scores)
    for last in np.argsort(scores)[::-1].tolist():
        if scores[last] < _NEARLY_WHOLE * _SHORTEST_WHOLE:
            return
        chain, number = [], last
        while number >= 0 and not taken[number]:
            taken[number] = True
            chain.append((starts[number], places[number], lengths[number]))
            number = links[number]
        if chain:
            yield scores[last] - (scores[number] if number >= 0 else 0), chain[::-1]


def _filled_in(chain: list[_Stretch], source: Array, edition: Array) -> Iterator[_Stretch]:
    """Yield the stretches, and what else lies opposite each other between and beside them."""
    yield from chain
    for (start, place, length), (next_start, next_place, _) in pairwise(chain):
        start, place = start + length, place + length
        ours, theirs = next_start - start, next_place - place
        if ours == theirs and ours <= 2:
            yield start, place, max(ours, 0)
        elif min(ours, theirs) > 0 and max(ours, theirs) <= _LONGEST_DIFFERENCE:
            texts = to_string(source[start:next_start]), to_string(edition[place:next_place])
            for _, a, a_end, b, b_end in SequenceMatcher(None, *texts, False).get_opcodes():
                if a_end - a == b_end - b and (a_end - a <= 3 or texts[0][a] == texts[1][b]):
                    yield start + a, place + b, a_end - a
        else:
            yield (
                start,
                place,
                min(_agreeing(source[start:], edition[place:]), max(min(ours, theirs), 0)),
            )
    (start, place, _), (last, last_place, length) = chain[0], chain[-1]
    before = _agreeing(source[:start][::-1], edition[:place][::-1])
    yield start - before, place - before, before
    last, last_place = last + length, last_place + length
    yield last, last_place, _agreeing(source[last:], edition[last_place:])


def _agreeing(ours: Array, theirs: Array) -> int:
    """How far they go on together, across a changed character here and there."""
    size = min(len(ours), len(theirs), 3 * SEED)
    gains = np.cumsum(np.where(ours[:size] == theirs[:size], 1, -1))
    return int(gains.argmax()) + 1 if size and gains.max() > 0 else 0
