"""Names as rows, each with its year and its sentence; and each distinct name with its count."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from ..plumbing.arrays import Array, to_string
from .kinds import DATE, PERSON
from .rows import Row, pieces_of, to_span_rows
from .spans import Spans
from .text import Text
from .years import Mention, years_of

NAME_FIELDS = (
    *("file", "page", "heading", "paragraph", "kind", "start", "end", "text", "doubt"),
    *("year", "sentence"),
)
COUNT_FIELDS = ("kind", "text", "count", "places")
_LONGEST_LEAD = 6  # enough for a dynasty and a ruler before a date


def to_name_rows(
    file: str, text: Text, marks: Array, names: Spans, ends: Array, sentences: list[str]
) -> list[Row]:
    """`sentences` are what the mask `ends` cuts the text into. Both are in the source's order."""
    names = names.take(np.argsort(text.offsets[names.starts], kind="stable"))
    lasts = np.flatnonzero(ends)
    ranks = np.argsort(np.argsort(text.offsets[np.append(0, lasts + 1)[:-1]]))
    own = ranks[np.searchsorted(lasts, names.starts)].tolist()
    rows = zip(
        to_span_rows(file, text, names), years_of_names(text, marks, names), own, strict=True
    )
    filled = (row | {"year": " ".join(map(str, y)), "sentence": sentences[s]} for row, y, s in rows)
    return [{field: row[field] for field in NAME_FIELDS} for row in filled]


def tagged_names(text: Text) -> Spans:
    """Return the names that the source tags. A note within one is no part of it."""
    order, passages, rows = np.argsort(text.offsets), text.passages, []
    edges = np.searchsorted(text.offsets, [name[:2] for name in text.matter.names], sorter=order)
    for (first, after), (*_, kind) in zip(edges.tolist(), text.matter.names, strict=True):
        if len(own := order[first:after]):
            own = own[own <= passages.lasts[np.searchsorted(passages.lasts, own.min())]]
            rows.append((own.min(), own.max() + 1, kind, 0))
    return Spans.of(rows)


def years_of_names(text: Text, marks: Array, names: Spans) -> list[list[int]]:
    """Return the years that each can mean. Dates are read by piece, as a reader meets them."""
    years: list[list[int]] = [[] for _ in names.starts]
    dates, passages = np.flatnonzero(names.kinds == DATE), text.passages
    places = text.matter.reading_places(text.offsets[names.starts[dates]])
    order = np.argsort(places, kind="stable")
    clause_starts = np.append(0, np.flatnonzero(passages.with_marks(marks).break_mask()) + 1)
    person_ends = set(names.ends[names.kinds == PERSON].tolist())

    def mention(number: int) -> Mention:
        start, end = int(names.starts[number]), int(names.ends[number])
        clause = clause_starts[np.searchsorted(clause_starts, start, side="right") - 1]
        before = to_string(passages.codes[max(clause, start - _LONGEST_LEAD) : start])
        follows_person = bool(before) and start in person_ends
        return Mention(to_string(passages.codes[start:end]), before, follows_person)

    in_pieces = zip(dates[order].tolist(), *pieces_of(text, places[order]), strict=True)
    for (_, heading), own in groupby(in_pieces, key=lambda date: date[1:]):
        numbers = [number for number, *_ in own]
        for number, found in zip(numbers, years_of([*map(mention, numbers)], heading), strict=True):
            years[number] = found
    return years


def counted(rows: Iterable[Row]) -> list[Row]:
    """Return each distinct name once, the commonest first. A place is a page or a paragraph."""
    places = defaultdict(list)
    for row in rows:
        place = row["page"] or f"¶{row['paragraph']}"
        places[row["kind"], row["text"]].append(f"{row['file']} {place}".lstrip())
    return [
        dict(zip(COUNT_FIELDS, (*name, len(own), "; ".join(dict.fromkeys(own))), strict=True))
        for name, own in sorted(places.items(), key=lambda item: -len(item[1]))
    ]
