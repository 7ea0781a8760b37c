"""Spans that are taken one at a time, each only if it nests with those before it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..text.characters import without_stand_ins
from ..text.kinds import KINDS, signed_kinds
from ..text.spans import Spans, all_existing_spans
from ..text.text import Text
from .sheet import Sheet

_BLOCK = 64  # spans are filed by blocks of characters, so that each meets only its neighbours


class Span(NamedTuple):
    kind: int
    first: int
    last: int

    def encloses(self, other: Span) -> bool:
        return self.first <= other.first and other.last <= self.last

    def clashes(self, other: Span) -> bool:
        """Whether they overlap, and neither can hold the other."""
        overlaps = self.first <= other.last and other.first <= self.last
        return overlaps and not (self._holds(other) or other._holds(self))

    def _holds(self, other: Span) -> bool:
        if self.kind == other.kind:
            return KINDS[self.kind].levels > 1 and self != other and self.encloses(other)
        return KINDS[self.kind].layer < KINDS[other.kind].layer and self.encloses(other)


class Nest:
    def __init__(self, sheet: Sheet) -> None:
        self._passages, self._fixed = sheet.result.parsed.passages, sheet.fixed
        self._blocks: dict[int, list[Span]] = defaultdict(list)
        self.of_source = set(to_list(all_existing_spans(self._passages)))
        self.loose = {span for span in self.of_source if _is_loose(span, sheet.result.parsed)}
        for span in self.of_source:
            self.add(span)

    def add(self, span: Span) -> None:
        for block in _blocks_of(span):
            self._blocks[block].append(span)

    def suits_source(self, span: Span) -> bool:
        """It stays in its passage, out of markup, and clear of the source's signs of its kind."""
        (kind, first, last), passages = span, self._passages
        passage = np.searchsorted(passages.bounds, first, side="right")
        if last >= passages.bounds[passage]:
            return False
        is_first = first == passages.bounds[passage - 1]
        if KINDS[kind].signs and (self._fixed[last] or (self._fixed[first - 1] and not is_first)):
            return False
        if not KINDS[kind].holds_marks and passages.marks[first:last].any():
            return False
        for own in self._near(span) & self.of_source:
            is_clear = own.last < first or last < own.first or own.first < first <= last < own.last
            if span.clashes(own) or (own.kind == kind and not is_clear):
                return False
            is_outer = KINDS[kind].layer < KINDS[own.kind].layer
            if is_outer and own in self.loose and (own.first == first or own.last == last):
                return False
        return True

    def has_room(self, span: Span) -> bool:
        return not any(span.clashes(other) for other in self._near(span))

    def depth(self, span: Span) -> int:
        near = self._near(span) - {span}
        return sum(other.kind == span.kind and other.encloses(span) for other in near)

    def _near(self, span: Span) -> set[Span]:
        return {other for block in _blocks_of(span) for other in self._blocks[block]}


def to_list(spans: Spans) -> list[Span]:
    rows = np.stack([spans.kinds, spans.starts, spans.ends - 1], axis=1)
    return list(map(Span._make, rows.tolist()))


def _is_loose(span: Span, text: Text) -> bool:
    """Whether anything parts the source's own signs from their characters, as in 《**論語**》.

    A new sign at such an end would be written on the wrong side of the old one.
    """
    running, (kind, first, last) = text.plain, span
    opening, closing = signed_kinds()[kind].forms
    before, after = running.offsets[first] - 1, running.slots[last]
    tail = without_stand_ins(running.source[running.offsets[last] + 1 : after])
    return running.source[before] not in opening or not any(sign in tail for sign in closing)


def _blocks_of(span: Span) -> range:
    return range(span.first // _BLOCK, span.last // _BLOCK + 1)
