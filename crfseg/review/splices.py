"""Where in the source each mark and sign would go, so that a page with no server can write it.

Offsets count code points. The tables leave out a character that has nothing but characters beside
it: all goes just before or just after that.
"""

import base64
import re
from dataclasses import replace
from typing import Any

import numpy as np

from ..formats.opening.source_files import SourceFile
from ..formats.readers.word_room import OURS
from ..plumbing.arrays import Array
from ..text.characters import STOP, member_flags
from ..text.kinds import CLOSING, KINDS, OPENING, QUOTES, sign_forms, signed_kinds
from ..text.placing import place
from ..text.spans import Spans, existing_spans
from ..text.text import Text

# What the reader added to a Word file, so that a mark can stand beside a link or a field.
_ROOM = re.compile(rf"<((?:\w+:)?[rt]){OURS}.*?</\1>", re.DOTALL)


def splice_data(text: Text, file: SourceFile) -> dict[str, Any]:
    starts, ends = text.mark_ranges
    is_long, usual = ends - starts > 1, text.offsets + 1
    return {
        "source": text.source,
        "offsets": text.offsets.tolist(),
        "ends": _unusual(text.ends_of(np.arange(len(usual))), usual),
        "slots": _unusual(text.slots, usual),
        "speechSlots": _speech_slots(text),
        "signPlaces": {KINDS[kind].name: _sign_places(text, kind) for kind in signed_kinds()},
        "longMarks": dict(zip(starts[is_long].tolist(), ends[is_long].tolist(), strict=True)),
        "elements": text.matter.elements,
        "rooms": [found.span() for found in _ROOM.finditer(text.source)]
        if file.format.tidy
        else [],
        "roomTagEnd": OURS,
        "archive": _archive(file),
    }


def _sign_places(text: Text, kind: int) -> dict[str, dict[int, int]]:
    """Ask the writer itself, with a trial span at each character that has anything beside it."""
    offsets, size = text.offsets, text.passages.size
    is_apart = np.diff(offsets, prepend=-2, append=-2) != 1
    gaps = np.flatnonzero(is_apart[:-1] | is_apart[1:])

    def tried(firsts: Array, marks: Array, side: int, usual: Array) -> dict[int, int]:
        zeros = np.zeros(len(gaps), int)
        edits = place(text, marks, Spans(firsts, gaps + 1, zeros + kind, zeros, zeros))
        signs = edits.take(member_flags(sign_forms(side))[edits.codes])
        places = usual.copy()
        places[gaps[~signs.gaps]] = signs.starts
        return _unusual(places, usual)

    no_marks, stops = np.zeros(size, np.uint8), np.full(size, STOP, np.uint8)
    # The trial marks must not replace the source's own, and only a real pair is moved over tags.
    text = text.with_gaps(text.passages.gaps._replace(marks=no_marks))
    text = replace(text, matter=replace(text.matter, elements=[]))
    return {
        "opening": tried(gaps, no_marks, OPENING, offsets),
        "word": tried(gaps, no_marks, CLOSING, offsets + 1),
        # With a stop inside it and one at its end, a quotation is speech.
        "speech": tried((gaps - 1).clip(0), stops, CLOSING, offsets + 1),
    }


def _speech_slots(text: Text) -> dict[int, list[tuple[int, int]]]:
    """For each gap where the source's own quotations end, inner ones first: the first character
    of each, and where a new mark goes if that one is speech."""
    quotes, running = existing_spans(text.passages, QUOTES)[0], text.plain
    forms, slots = signed_kinds()[QUOTES].forms[CLOSING], dict[int, list[tuple[int, int]]]()
    for first, gap in zip(quotes.starts.tolist(), (quotes.ends - 1).tolist(), strict=True):
        if not text.passages.marks[gap]:
            own, reach = slots.setdefault(gap, []), range(running.offsets[gap], running.slots[gap])
            closers = [at for at in reach if running.source[at] in forms][len(own) :]
            own.append((first, int(text.after(closers[0] - 1) if closers else text.slots[gap])))
    return slots


def _archive(file: SourceFile) -> list[dict[str, Any]] | None:
    """A part's own bytes are given too where they are not its text, for when that is unchanged."""
    if file.archive is None:
        return None
    texts, entries = file.source.split("\0"), []
    for name, content in file.archive.contents.items():
        entry: dict[str, Any] = {"name": name}
        if name in file.parts:
            entry["part"] = file.parts.index(name)
        if name not in file.parts or texts[entry["part"]].encode(errors="replace") != content:
            entry["base64"] = base64.b64encode(content).decode()
        entries.append(entry)
    return entries


def _unusual(values: Array, usual: Array) -> dict[int, int]:
    at = np.flatnonzero(values != usual)
    return dict(zip(at.tolist(), values[at].tolist(), strict=True))
