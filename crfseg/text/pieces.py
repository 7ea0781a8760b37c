"""Cutting a punctuated text into sentences or clauses."""

import numpy as np

from ..plumbing.arrays import Array
from .characters import CLOSER, LINE_END, TAIL, classify, is_mark, without_stand_ins
from .locating import parse_text
from .text import Text


def pieces(text: Text, rendered: str, ends: Array) -> list[str]:
    """Cut the running text with its marks, `rendered`, after each gap in the mask `ends`."""
    marked, kinds = parse_text(rendered), classify(rendered)[1]
    # A piece takes the marks and closing brackets that follow its last character.
    onward = np.append(
        np.flatnonzero(~is_mark(kinds) & ~np.isin(kinds, (CLOSER, TAIL))), len(kinds)
    )
    line_ends = np.concatenate([[-1], np.flatnonzero(kinds == LINE_END), [len(kinds)]])
    lasts = np.flatnonzero(ends)
    line = np.searchsorted(line_ends, marked.offsets[lasts])
    cuts = onward[np.searchsorted(onward, marked.slots[lasts])]
    cuts = np.where(np.isin(lasts, text.passages.lasts), line_ends[line], cuts)
    starts = np.maximum(np.append(0, cuts)[:-1], line_ends[line - 1] + 1)
    order = np.argsort(text.offsets[np.append(0, lasts + 1)[:-1]])
    spans = zip(starts[order].tolist(), cuts[order].tolist(), strict=True)
    return [without_stand_ins(rendered[a:b]).lstrip("\ufeff").strip() for a, b in spans]
