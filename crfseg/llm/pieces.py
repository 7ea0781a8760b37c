"""Cutting a text into the pieces that are sent."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array, spread, to_string
from ..text.characters import SENTENCE_ENDS
from ..text.text import Text

SHORTEST, LONGEST = 200, 450  # characters; a paragraph's last piece can be shorter
# A line is not sent for the few gaps that an edition or the text's own marks leave open.
_LEAST_WANTED = 0.2


class Draft(NamedTuple):
    """What is known of each gap of a text before any answer."""

    marks: Array
    chances: Array
    wanted: Array  # whether an answer may decide it


class Piece(NamedTuple):
    at: Array  # its characters in the text
    question: str  # those characters, with a line for each paragraph or note


def pieces_of(text: Text, draft: Draft) -> list[Piece]:
    """Short paragraphs share a piece, and so do notes, but a note never shares with the text."""
    bounds, pieces = text.passages.bounds.tolist(), []
    for own in (bounds[: text.main_count + 1], bounds[text.main_count :]):
        lines: list[tuple[int, int]] = []
        size = 0
        for start, end in _lines(own, draft):
            if size + end - start > LONGEST:
                pieces.append(_piece(text, lines))
                lines, size = [], 0
            lines.append((start, end))
            size += end - start
        if lines:
            pieces.append(_piece(text, lines))
    return pieces


def _lines(bounds: list[int], draft: Draft) -> Iterator[tuple[int, int]]:
    """A long passage is cut where the network is surest of a sentence's end."""
    for start, last in pairwise(bounds):
        while start < last:
            end = last
            if last - start > LONGEST:
                near = slice(start + SHORTEST, min(start + LONGEST, last - SHORTEST // 4))
                sureness = draft.chances[near] + np.isin(draft.marks[near], SENTENCE_ENDS)
                end = near.start + int(sureness.argmax()) + 1
            if end - start > 1 and draft.wanted[start : end - 1].mean() >= _LEAST_WANTED:
                yield start, end
            start = end


def _piece(text: Text, lines: list[tuple[int, int]]) -> Piece:
    question = "\n".join(to_string(text.passages.codes[start:end]) for start, end in lines)
    return Piece(spread(*np.array(lines).T), question)
