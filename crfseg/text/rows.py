"""Sentences that can be cited."""

from typing import Any

import numpy as np

from ..plumbing.arrays import Array
from .text import Text

FIELDS = ("file", "page", "kind", "paragraph", "start", "end", "text", "doubt")


def to_rows(
    name: str, text: Text, ends: Array, sentences: list[str], doubts: Array
) -> list[dict[str, Any]]:
    """`sentences` are what the mask `ends` cuts the text into, in the order of the source."""
    if not sentences:
        return []
    passages, lasts = text.passages, np.flatnonzero(ends)
    firsts, main = np.append(0, lasts[:-1] + 1), passages.count - text.notes
    owners, cited = np.searchsorted(passages.lasts, lasts), text.original or text
    starts, stops = (
        cited.offsets[firsts],
        cited.after((cited.running or cited).tail_ends(lasts) - 1),
    )
    places = text.reading_places(text.offsets[firsts])
    # A note is in the paragraph that it interrupts or follows.
    hosts = np.searchsorted(text.paragraph_starts, places, side="right").clip(1)
    labels = np.array(["", *text.matter.page_labels], object)
    columns = (
        labels[np.searchsorted(text.matter.page_starts, places, side="right")],
        np.select([owners >= main, text.headings[owners]], ["note", "heading"], "text"),
        hosts,
        starts,
        stops,
    )
    order = np.argsort(text.offsets[firsts])
    worst = np.maximum.reduceat(doubts, firsts).astype(float).round(3)[order].tolist()
    cells = zip(*(column[order].tolist() for column in columns), sentences, worst, strict=True)
    return [dict(zip(FIELDS, (name, *row), strict=True)) for row in cells]
