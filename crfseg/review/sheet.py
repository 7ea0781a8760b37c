"""A result laid out for proofreading, and the result that follows from corrections to it.

Corrections are entries by gap number: "m:7" has a mark, "q:3:9" says whether a span of the kind
with that letter runs from one character to another, and "h:0:9" and "c:0:9" whether that is a
heading, and is checked. scripts/edition.js reads them in the same way.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..options import Options
from ..plumbing.arrays import Array
from ..segmenter import Indexed, Segmenter, unfailing
from ..sources import Source
from ..text.characters import COMMA, STOP
from ..text.gaps import FREE, SEALED
from ..text.kinds import KINDS
from ..text.segmentation import Segmentation
from ..text.spans import Spans, all_existing_spans

type Entries = dict[str, int]
type Extent = tuple[int, int, int]  # the start, end and kind of a span
SCALE, THRESHOLD = 1000, "threshold"
# Marks are also chosen at this threshold, ready for when the slider goes down.
_LOW_THRESHOLD = 0.1


@dataclass(frozen=True)
class Sheet:
    result: Segmentation
    proposed: Array  # the mark that each gap gets if it is a break
    chances: Array  # out of SCALE; in a heading, as if it were none
    threshold: int

    @staticmethod
    def of(segmenter: Segmenter, source: Source, options: Options, editions: Indexed) -> Sheet:
        [result] = unfailing(segmenter.segment_sources([source], options, editions))
        text = result.parsed
        in_heading = np.repeat(text.headings, text.passages.lengths)
        layout = np.where(in_heading, FREE, text.passages.gaps.layout).astype(np.uint8)
        opened = text.with_gaps(text.passages.gaps._replace(layout=layout))
        marks = "breaks" if options.marks == "breaks" else "typed"
        low = replace(options, threshold=_LOW_THRESHOLD, precision=None, marks=marks, quotes=None)
        [eager] = segmenter.mark([(opened, result.file)], low, editions)
        usual = STOP if marks == "breaks" else COMMA
        proposed = np.where(result.marks, result.marks, np.where(eager.marks, eager.marks, usual))
        # Rounding must not move a gap across the threshold: it opens with what `punctuate` gives.
        threshold = math.ceil(round(segmenter.threshold(options) * SCALE, 6))
        chances = (result.probabilities * SCALE).astype(int)
        chances = np.where(result.marks, chances.clip(threshold), chances.clip(0, threshold - 1))
        chances[in_heading] = eager.probabilities[in_heading] * SCALE
        return Sheet(result, proposed.astype(np.uint8), chances, threshold)

    def corrected(self, entries: Entries) -> Segmentation:
        text, passages = self.result.parsed, self.result.parsed.passages
        was_heading = np.repeat(text.headings, passages.lengths)
        is_heading = covered(entries, "h", was_heading.copy())
        is_checked = covered(entries, "c", np.zeros(passages.size, bool))
        is_settled = is_heading | is_checked
        is_break = (self.chances >= entries.get(THRESHOLD, self.threshold)) | (passages.marks > 0)
        marks = np.where(is_settled, passages.marks, self.proposed * is_break)
        chances = np.where(is_settled, marks > 0, self.chances / SCALE)
        for (gap,), mark in entries_of(entries, "m"):
            marks[gap], chances[gap] = mark, mark > 0
        layout = np.where(is_heading, SEALED, np.where(was_heading, FREE, passages.gaps.layout))
        text = text.with_gaps(passages.gaps._replace(layout=layout.astype(np.uint8)))
        spans = self._spans(entries, is_settled)
        return replace(
            self.result, parsed=text, marks=marks, probabilities=chances, spans=spans, loans=None
        )

    def _spans(self, entries: Entries, is_settled: Array) -> Spans:
        """Return the spans that a person added, and those of the machine's that still stand."""
        said = {
            (first, last + 1, number): present
            for number, kind in KINDS.items()
            for (first, last), present in entries_of(entries, kind.letter)
        }
        added = [span for span, present in said.items() if present]
        standing = [
            span
            for span in _extents(self.result.spans)
            if span not in said
            and not is_settled[span[0]]
            and not any(_clash(span, own) for own in added)
        ]
        new = Spans.of([(*span, 0) for span in sorted(added + standing)])
        every = Spans.join([new, all_existing_spans(self.result.parsed.passages)])
        for number in np.flatnonzero(new.column("levels") > 1).tolist():
            encloses = (every.starts <= new.starts[number]) & (every.ends >= new.ends[number])
            new.depths[number] = np.count_nonzero(encloses & (every.kinds == new.kinds[number])) - 1
        return new


def entries_of(entries: Entries, letter: str) -> list[tuple[list[int], int]]:
    """Return the gaps in the key, and the value, of each entry of one kind."""
    keys = (key for key in entries if key.startswith(f"{letter}:"))
    return [(list(map(int, key.split(":")[1:])), entries[key]) for key in keys]


def covered(entries: Entries, letter: str, flags: Array) -> Array:
    for (first, last), value in entries_of(entries, letter):
        flags[first : last + 1] = value
    return flags


def _extents(spans: Spans) -> list[Extent]:
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), spans.kinds.tolist(), strict=True))


def _clash(first: Extent, second: Extent) -> bool:
    """Whether they cross, or overlap in a layer where one cannot hold the other."""
    (a, b, kind), (c, d, other) = first, second
    can_nest = KINDS[kind].levels > 1 if kind == other else KINDS[kind].layer != KINDS[other].layer
    return a < c < b < d or c < a < d < b or (not can_nest and a < d and c < b)
