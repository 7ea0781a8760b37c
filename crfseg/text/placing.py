"""Where in the source each new mark and sign goes."""

import numpy as np

from ..plumbing.arrays import Array, to_codes
from .characters import LEADING, MARK_CODES, MARK_FORMS
from .edits import Edits
from .kinds import CLOSING, KINDS, OPENING, QUOTES, sign_forms, signed_kinds
from .quotations import is_speech, shapes_of
from .spans import Spans, existing_spans
from .text import Text

# The order of what is written at one place: 》」？」 and then 「『《 before the next character.
# Each step leaves room to order its signs by how deeply they nest.
_DEPTHS = 100
_END, _MARK, _SPEECH_END, _START = (step * 100 * _DEPTHS for step in range(4))


def place(text: Text, marks: Array, spans: Spans, quotes: str | None = None) -> Edits:
    """A mark is inserted where the gap had none, and replaces or removes an old one."""
    old, slots = text.passages.marks, mark_slots(text, marks)
    gaps = np.flatnonzero(marks != old)
    starts = slots.take(gaps)
    ends = starts.copy()
    if len(replaced := np.flatnonzero(old.take(gaps))):
        ranges = text.mark_ranges[:, np.argsort(text.mark_ranges[0])]
        ends[replaced] = ranges[1, np.searchsorted(ranges[0], starts[replaced])]
    edits = Edits(gaps, starts, ends, MARK_CODES.take(marks.take(gaps)))
    if not len(spans.starts) or not (has_signs := spans.have_signs).any():
        return edits.in_order()
    signs, ranks = _signs(text, marks, spans, np.flatnonzero(has_signs), quotes)
    order = np.argsort(np.append(np.full(len(gaps), _MARK), ranks), kind="stable")
    edits = Edits._make(np.append(*both)[order] for both in zip(edits, signs, strict=True))
    return _nested(edits.in_order(), text) if text.places is not None else edits.in_order()


def _nested(edits: Edits, text: Text) -> Edits:
    """Move each pair of signs over the tags beside it, so that both lie in the same elements.

    What is written between a sign and the text moves with it, and so keeps its order.
    """
    if not (elements := text.matter.elements):
        return edits
    by_start, by_inside, by_end = ({e[edge]: e for e in elements} for edge in (0, 1, 3))
    places, firsts = edits.starts.tolist(), dict[int, int]()
    pairs = [
        (firsts[span], last)
        for last, span in enumerate(edits.gaps.tolist())
        if span < 0 and firsts.setdefault(span, last) != last
    ]
    for first, last in sorted(pairs, key=lambda pair: pair[0] - pair[1]):
        start, end = places[first], places[last]
        while (element := by_inside.get(start)) and element[3] <= end:
            start = element[0]
        while (element := by_start.get(start)) and element[3] > end:
            start = element[1]
        while (element := by_end.get(end)) and element[1] <= start and element[2] < end:
            end = element[2]
        for number in range(first, last + 1):
            if edits.ends[number] == edits.starts[number]:
                places[number] = min(max(places[number], start), end)
        places[first] = start
    moved = np.array(places)
    return edits._replace(starts=moved, ends=edits.ends + moved - edits.starts).in_order()


def mark_slots(text: Text, marks: Array) -> Array:
    """Return where each gap's mark is or goes. The last mark of quoted speech goes inside it."""
    passages = text.passages
    if not passages.gaps.closes.any():
        return text.slots
    quotes = existing_spans(passages, QUOTES)[0]
    lasts = quotes.ends - 1
    is_inside = is_speech(quotes, marks, passages) & (passages.marks[lasts] == 0)
    # Inner spans come first, and a mark goes before the first of its gap's signs that ends speech.
    earlier = np.arange(len(lasts)) - np.searchsorted(lasts, lasts)
    gaps, firsts = np.unique(lasts[is_inside], return_index=True)
    running, slots = text.plain, text.slots.copy()
    forms = signed_kinds()[QUOTES].forms[CLOSING]
    for gap, skipped in zip(gaps.tolist(), earlier[is_inside][firsts].tolist(), strict=True):
        reach = range(running.offsets[gap], running.slots[gap])
        closers = [at for at in reach if running.source[at] in forms]
        if skipped < len(closers):
            slots[gap] = text.after(closers[skipped] - 1)
    return slots


def _signs(
    text: Text, marks: Array, spans: Spans, numbers: Array, quotes: str | None
) -> tuple[Edits, Array]:
    """Return an edit for each sign of the numbered spans, and its rank among those at its place."""
    spans = spans.take(numbers)
    speech = is_speech(spans, marks, text.passages)
    openings, closings = _sign_places(text.plain, spans, speech)
    shapes = to_codes("".join(shapes_of(text, spans, quotes))).reshape(-1, 2)
    places = np.append(text.before(openings), text.after(closings - 1))
    nesting = spans.column("layer") * _DEPTHS + spans.depths
    ranks = np.append(_START + nesting, np.where(speech, _SPEECH_END, _END) - nesting)
    return Edits(np.tile(~numbers, 2), places, places, shapes.T.ravel()), ranks


def _sign_places(running: Text, spans: Spans, speech: Array) -> tuple[Array, Array]:
    """A span goes around the old signs of inner kinds at its ends, and speech around its marks."""
    source, lasts = running.source, spans.ends - 1
    openings, closings = running.offsets[spans.starts], running.tail_ends(lasts)
    has_opening = running.passages.gaps.opens[spans.starts] > 0
    for kind in signed_kinds():
        before, after = (sign_forms(side, inside=KINDS[kind].layer) for side in (OPENING, CLOSING))
        for number in np.flatnonzero(spans.kinds == kind).tolist():
            start, end = openings[number], closings[number]
            while has_opening[number] and start and source[start - 1] in before:
                start -= 1
            onward = after + MARK_FORMS * bool(speech[number])
            while end < len(source) and source[end] in onward:
                end += 1
            openings[number], closings[number] = start, end
    slots = running.slots[lasts]
    closings = np.maximum(closings, slots * speech)
    return before_leading_markup(source, openings), closings


def before_leading_markup(running: str, places: Array) -> Array:
    """Move places in a running text back over markup, such as [[, that an opening sign precedes."""
    places = places.copy()
    for number in range(len(places)) if LEADING in running else ():
        while places[number] and running[places[number] - 1] == LEADING:
            places[number] -= 1
    return places
