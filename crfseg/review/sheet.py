"""A result laid out for proofreading, and the result that follows from corrections to it.

Corrections are entries by gap number: "m:7" has a mark, "q:3:9" and "t:3:9" say whether a quotation
or title runs from one character to another, and "h:0:9" and "c:0:9" whether that is a heading, and
is checked. scripts/edition.js reads them in the same way.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..options import Options
from ..plumbing.arrays import Array
from ..segmenter import Segmenter
from ..sources import Source
from ..text.characters import COMMA, STOP
from ..text.gaps import FREE, QUOTES, SEALED, TITLES
from ..text.pairs import Pairs, existing_pairs
from ..text.segmentation import Segmentation

Entries = dict[str, int]
SCALE, THRESHOLD = 1000, "threshold"
PAIR_KINDS = {"q": QUOTES, "t": TITLES}
# Marks are also chosen at this threshold, ready for when the slider goes down.
_LOW_THRESHOLD = 0.1


@dataclass(frozen=True)
class Sheet:
    result: Segmentation
    proposed: Array  # the mark that each gap gets if it is a break
    chances: Array  # out of SCALE; in a heading, as if it were none
    threshold: int

    @staticmethod
    def of(segmenter: Segmenter, source: Source, options: Options) -> "Sheet":
        result = segmenter.segment_source(source, options)
        text = result.parsed
        in_heading = np.repeat(text.headings, text.passages.lengths)
        layout = np.where(in_heading, FREE, text.passages.gaps.layout).astype(np.uint8)
        opened = text.with_gaps(text.passages.gaps._replace(layout=layout))
        marks = "breaks" if options.marks == "breaks" else "typed"
        low = replace(options, threshold=_LOW_THRESHOLD, precision=None, marks=marks, quotes=None)
        [eager] = segmenter.mark([(opened, result.document)], low)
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
        for (gap,), mark in spans_in(entries, "m"):
            marks[gap], chances[gap] = mark, mark > 0
        layout = np.where(is_heading, SEALED, np.where(was_heading, FREE, passages.gaps.layout))
        text = text.with_gaps(passages.gaps._replace(layout=layout.astype(np.uint8)))
        pairs = self._pairs(entries, is_settled)
        return replace(
            self.result, parsed=text, marks=marks, probabilities=chances, pairs=pairs, loans=None
        )

    def _pairs(self, entries: Entries, is_settled: Array) -> Pairs:
        said = {
            (first, last + 1, kind): present
            for letter, kind in PAIR_KINDS.items()
            for (first, last), present in spans_in(entries, letter)
        }
        added = [pair for pair, present in said.items() if present]
        found = zip(*(values.tolist() for values in self.result.pairs[:3]), strict=True)
        pairs = added + [
            pair
            for pair in found
            if pair not in said
            and not is_settled[pair[0]]
            and not any(_clash(pair, a) for a in added)
        ]
        old = existing_pairs(self.result.parsed.passages, QUOTES)[0]
        quotes = (
            np.array(
                [*zip(old.starts, old.ends, strict=True), *(p[:2] for p in pairs if p[2] == QUOTES)]
            )
            .reshape(-1, 2)
            .T
        )
        return Pairs.of(
            [
                (
                    a,
                    b,
                    kind,
                    int(((quotes[0] <= a) & (quotes[1] >= b)).sum()) - 1 if kind == QUOTES else 0,
                )
                for a, b, kind in sorted(pairs)
            ]
        )


def spans_in(entries: Entries, letter: str) -> list[tuple[list[int], int]]:
    """Return the gaps in the key, and the value, of each entry of one kind."""
    keys = (key for key in entries if key.startswith(f"{letter}:"))
    return [(list(map(int, key.split(":")[1:])), entries[key]) for key in keys]


def covered(entries: Entries, letter: str, flags: Array) -> Array:
    for (first, last), value in spans_in(entries, letter):
        flags[first : last + 1] = value
    return flags


def _clash(first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    (a, b, kind), (c, d, other) = first, second
    return a < c < b < d or c < a < d < b or (kind == other == TITLES and a < d and c < b)
