"""Where in the source each new mark and sign goes."""

import numpy as np

from ..plumbing.arrays import Array, to_codes
from .characters import LEADING, MARK_CODES, MARK_FORMS, QUOTE_SIGNS, TITLE_SIGNS
from .edits import Edits
from .gaps import QUOTES, TITLES, sign_counts
from .pairs import Pairs, existing_pairs
from .quotations import is_speech, shapes_of
from .text import Text

# The order of what is written at one place: 》」？」 and then 「『《 before the next character.
_TITLE_END, _WORD_END, _MARK, _SPEECH_END, _QUOTE_START, _TITLE_START = range(0, 24, 4)


def place(text: Text, marks: Array, pairs: Pairs, quotes: str | None = None) -> Edits:
    """A mark is inserted where the gap had none, and replaces or removes an old one."""
    old, slots = text.passages.marks, mark_slots(text, marks)
    gaps = np.flatnonzero(marks != old)
    starts = slots.take(gaps)
    ends = starts.copy()
    if len(replaced := np.flatnonzero(old.take(gaps))):
        spans = text.mark_spans[:, np.argsort(text.mark_spans[0])]
        ends[replaced] = spans[1, np.searchsorted(spans[0], starts[replaced])]
    edits = Edits(gaps, starts, ends, MARK_CODES.take(marks.take(gaps)))
    if not len(pairs.starts):
        return edits.in_order()
    signs, ranks = _signs(text, marks, pairs, quotes)
    order = np.argsort(np.append(np.full(len(gaps), _MARK), ranks), kind="stable")
    return Edits._make(
        np.append(*both)[order] for both in zip(edits, signs, strict=True)
    ).in_order()


def mark_slots(text: Text, marks: Array) -> Array:
    """Return where each gap's mark is or goes. The last mark of quoted speech goes inside it."""
    passages = text.passages
    if not passages.gaps.closes.any():
        return text.slots
    quotes = existing_pairs(passages, QUOTES)[0]
    lasts = quotes.ends - 1
    is_inside = is_speech(quotes, marks, passages) & (passages.marks[lasts] == 0)
    # Inner pairs come first, and a mark goes before the first of its gap's signs that ends speech.
    earlier = np.arange(len(lasts)) - np.searchsorted(lasts, lasts)
    gaps, firsts = np.unique(lasts[is_inside], return_index=True)
    running, slots = text.running or text, text.slots.copy()
    for gap, skipped in zip(gaps.tolist(), earlier[is_inside][firsts].tolist(), strict=True):
        reach = range(running.offsets[gap], running.slots[gap])
        closers = [at for at in reach if running.source[at] in QUOTE_SIGNS[1]]
        if skipped < len(closers):
            slots[gap] = text.after(closers[skipped] - 1)
    return slots


def _signs(text: Text, marks: Array, pairs: Pairs, quotes: str | None) -> tuple[Edits, Array]:
    """Return an edit for each opening and closing sign, and its rank among those at its place."""
    running, passages = text.running or text, text.passages
    source, lasts = running.source, pairs.ends - 1
    is_title, speech = pairs.kinds == TITLES, is_speech(pairs, marks, passages)
    openings, closings = running.offsets[pairs.starts], running.tail_ends(lasts)
    titles_before = sign_counts(passages.gaps.opens[pairs.starts], TITLES)
    for number in np.flatnonzero(~is_title).tolist():
        # A quotation goes around the titles at its ends, and speech around its last marks too.
        start, end = openings[number], closings[number]
        while titles_before[number] and start and source[start - 1] in TITLE_SIGNS[0]:
            start -= 1
        onward = TITLE_SIGNS[1] + MARK_FORMS * bool(speech[number])
        while end < len(source) and source[end] in onward:
            end += 1
        openings[number] = start
        closings[number] = max(end, running.slots[lasts[number]]) if speech[number] else end
    for number in range(len(openings)) if LEADING in source else ():
        while openings[number] and source[openings[number] - 1] == LEADING:
            openings[number] -= 1
    shapes = to_codes("".join(shapes_of(text, pairs, quotes))).reshape(-1, 2)
    places = np.append(text.before(openings), text.after(closings - 1))
    opening_ranks = np.where(is_title, _TITLE_START, _QUOTE_START) + pairs.depths
    closing_ranks = np.select([is_title, speech], [_TITLE_END, _SPEECH_END], _WORD_END)
    ranks = np.append(opening_ranks, closing_ranks + 1 - pairs.depths)
    numbers = ~np.arange(len(lasts))
    return Edits(np.append(numbers, numbers), places, places, shapes.T.ravel()), ranks
