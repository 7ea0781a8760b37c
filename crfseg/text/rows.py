"""Sentences and spans as rows that can be cited."""

from typing import Any

import numpy as np

from ..plumbing.arrays import Array
from .characters import without_stand_ins
from .matter import BYLINE_WORDING
from .spans import Spans
from .text import Text

FIELDS = ("file", "page", "kind", "paragraph", "start", "end", "text", "doubt", "heading")
type Row = dict[str, Any]


def to_rows(name: str, text: Text, ends: Array, sentences: list[str], doubts: Array) -> list[Row]:
    """`sentences` are what the mask `ends` cuts the text into, in the order of the source."""
    if not sentences:
        return []
    passages, lasts = text.passages, np.flatnonzero(ends)
    firsts, main = np.append(0, lasts[:-1] + 1), text.main_count
    owners = np.searchsorted(passages.lasts, lasts)
    kinds = np.select([owners >= main, text.headings[owners]], ["note", "heading"], "text")
    order, worst = np.argsort(text.offsets[firsts]), np.maximum.reduceat(doubts, firsts)
    return _cited(name, text, firsts[order], lasts[order], kinds[order], sentences, worst[order])


def to_span_rows(name: str, text: Text, spans: Spans) -> list[Row]:
    """They are in the order of the source. A span's text is as the source has it, less markup."""
    spans = spans.take(np.argsort(text.offsets[spans.starts], kind="stable"))
    running, lasts = text.plain, spans.ends - 1
    edges = zip(running.offsets[spans.starts], running.tail_ends(lasts), strict=True)
    words = [without_stand_ins(running.source[start:end]) for start, end in edges]
    return _cited(name, text, spans.starts, lasts, spans.column("name"), words, 1 - spans.chances)


def pieces_of(text: Text, places: Array) -> tuple[list[int], list[str]]:
    """Return the number and the title of the piece that each place in the source is in."""
    passages, running, titles = text.passages, text.plain, {}
    numbers = np.flatnonzero(text.headings)
    firsts, lasts = passages.bounds[numbers], passages.lasts[numbers]
    edges = running.offsets[firsts].tolist(), running.tail_ends(lasts).tolist()
    for place, start, end in zip(text.offsets[firsts].tolist(), *edges, strict=True):
        if not BYLINE_WORDING.match(title := without_stand_ins(running.source[start:end])):
            titles[place] = title
    # In a table, and in a list of texts, each record is a piece.
    starts = sorted(dict.fromkeys(text.matter.record_starts, "") | titles)
    pieces = np.searchsorted(starts, places, side="right").tolist()
    return pieces, [titles.get(starts[piece - 1], "") if piece else "" for piece in pieces]


def _cited(
    name: str,
    text: Text,
    firsts: Array,
    lasts: Array,
    kinds: Array,
    words: list[str],
    doubts: Array,
) -> list[Row]:
    """Return a row for each run of characters from one of `firsts` to one of `lasts`."""
    original, places = text.original or text, text.matter.reading_places(text.offsets[firsts])
    # A note is in the paragraph that it interrupts or follows.
    paragraphs = np.searchsorted(text.paragraph_starts, places, side="right").clip(1)
    columns = (
        text.matter.pages_at(places),
        kinds.tolist(),
        paragraphs.tolist(),
        original.offsets[firsts].tolist(),
        original.ends_of(lasts).tolist(),
        words,
        doubts.astype(float).round(3).tolist(),
        pieces_of(text, places)[1],
    )
    return [dict(zip(FIELDS, (name, *row), strict=True)) for row in zip(*columns, strict=True)]
