"""A machine's result, with all that is needed to apply any corrections to it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from ..errors import CrfsegError
from ..formats.opening.source_files import SourceFile
from ..formats.reading import read_edition
from ..options import Options
from ..plumbing.arrays import Array, spread, to_codes, to_string
from ..segmenter import Indexed, Segmenter
from ..text.characters import COMMA, STOP
from ..text.gaps import FREE
from ..text.segmentation import Segmentation
from ..text.text import Text
from .decisions import SCALE
from .drafts import Draft

# Marks are also chosen at this threshold, ready for when the slider goes down.
_LOW_THRESHOLD = 0.1


@dataclass(frozen=True, eq=False)
class Sheet:
    result: Segmentation
    proposed: Array  # the mark that each gap gets if it is a break
    chances: Array  # out of SCALE; in a heading, as if it were none
    threshold: int
    fixed: Array  # the gaps where a change would alter the markup, as in a link's target

    @staticmethod
    def of(
        segmenter: Segmenter, result: Segmentation, options: Options, editions: Indexed
    ) -> Sheet:
        """The other arguments are those that gave the `result`."""
        text = result.parsed
        in_heading = heading_mask(text)
        layout = np.where(in_heading, FREE, text.passages.gaps.layout).astype(np.uint8)
        opened = text.with_gaps(text.passages.gaps._replace(layout=layout))
        low = replace(options.marks_only(), threshold=_LOW_THRESHOLD, precision=None)
        [eager] = segmenter.mark([(opened, result.file)], low, editions)
        usual = STOP if options.marks == "breaks" else COMMA
        proposed = np.where(result.marks, result.marks, np.where(eager.marks, eager.marks, usual))
        # Rounding must not move a gap across the threshold: it opens with what `punctuate` gives.
        threshold = math.ceil(round(segmenter.threshold(options) * SCALE, 6))
        chances = (result.probabilities * SCALE).astype(int)
        chances = np.where(result.marks, chances.clip(threshold), chances.clip(0, threshold - 1))
        chances[in_heading] = eager.probabilities[in_heading] * SCALE
        fixed = fixed_gaps(result, options)
        return Sheet(result, proposed.astype(np.uint8), chances, threshold, fixed)

    def with_opinion(self, proposed: Array, chances: Array) -> Sheet:
        """Return it with another model's marks, as after learning."""
        exact = np.where(chances == self.chances, self.result.probabilities, chances / SCALE)
        result = replace(self.result, probabilities=exact)
        return replace(self, result=result, proposed=proposed, chances=chances)

    @cached_property
    def draft(self) -> Draft:
        return Draft.of(self.result.parsed.passages)


def heading_mask(text: Text) -> Array:
    return np.repeat(text.headings, text.passages.lengths)


def fixed_gaps(result: Segmentation, options: Options) -> Array:
    text, kind = result.parsed, cast(SourceFile, result.file).format
    fixed = (text.passages.marks > 0) & ~np.isin(text.slots, text.mark_ranges[0])
    if kind.structure:
        # Read without a model, it has no headings, whose gaps are sealed too.
        fixed |= read_edition(text.source, kind, options).passages.gaps.sealed
        starts, ends = text.mark_ranges[:, np.diff(text.mark_ranges, axis=0)[0] > 1]
        try:
            result.file.check(to_string(np.delete(to_codes(text.source), spread(starts, ends))))
        except CrfsegError:  # to this format, a mark such as &#x3002; is markup
            fixed |= np.isin(text.slots, starts) & (text.passages.marks > 0)
    return fixed
