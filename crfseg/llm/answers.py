"""What an answer says of a piece's gaps, where its characters line up with the piece's."""

import re
from typing import NamedTuple

import numpy as np

from ..editions.alignment import align
from ..editions.seeds import SeedIndex
from ..plumbing.arrays import Array, to_codes
from ..text.characters import STOP
from ..text.gaps import Gaps
from ..text.lexicon import fold
from ..text.locating import parse_text

_THINKING = re.compile(r"(?is)\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z")
_LONGEST_ANSWER = 20_000  # only the end of a longer one is read
_LEAST_KNOWN = 0.5
_FEWEST_MARKS_TO_TELL = 8  # that an answer writes 。 for every break


class Said(NamedTuple):
    """The arrays have an entry for each character of the piece."""

    known: Array  # whether it says what the gap holds
    gaps: Gaps  # the marks and signs
    typed: bool


def said_in(question: str, answer: str) -> Said | None:
    """Return None if most of the piece is missing from the answer."""
    said = parse_text(_THINKING.sub("", answer)[-_LONGEST_ANSWER:]).passages
    if not said.marks.any():
        return None
    # A line without a mark repeats the question, and would line up best of all.
    said = said.take(np.maximum.reduceat(said.marks, said.bounds[:-1]) > 0)
    ours, theirs = fold(to_codes(question.replace("\n", ""))), fold(said.codes)
    if np.array_equal(ours, theirs):  # also if it is too short to be aligned
        places = np.arange(len(ours))
    else:
        places = align(ours, np.array([0, len(ours)]), theirs, SeedIndex(theirs))[0]
    gaps, is_aligned = said.gaps.take(places), places >= 0
    goes_on = np.diff(places, append=-2) == 1
    known = is_aligned & (goes_on | ((gaps.marks > 0) & np.append(is_aligned[1:], True)))
    if known.mean() < _LEAST_KNOWN:
        return None
    gaps = Gaps._make(values * is_aligned for values in gaps)
    marks = gaps.marks[gaps.marks > 0]
    return Said(known, gaps, len(marks) < _FEWEST_MARKS_TO_TELL or bool((marks != STOP).any()))
