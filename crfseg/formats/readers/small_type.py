"""A name in small type, as in 韓公【琦】, belongs to the word before it. So does a sound gloss."""

import numpy as np

from ...plumbing.arrays import Array
from ...text.characters import CHARACTER, CLINGING, member_flags
from ..layout import Layout, at, merged, within

_LONGEST = 2
# A short note with one of these is a number, a label or a remark, and no part of the sentence.
_NO_NAME = "其一二三四五六七八九十闕阙缺序也云曰"
_NOTE_ENDS = "】〕）)}>"


def let_marks_follow_names(layout: Layout) -> None:
    """The bracket or tag that ends such a note becomes a part of the text that the mark follows."""
    shown, notes = layout.shown(), merged(np.hstack(layout.note_ranges))
    places = shown.place_of(np.arange(len(shown.codes)))
    characters = np.flatnonzero(shown.kinds == CHARACTER)
    firsts, ends = np.searchsorted(places[characters], notes)
    is_short = (ends > firsts) & (ends - firsts <= _LONGEST) & (firsts > 0)
    is_short &= member_flags(_NOTE_ENDS).take(layout.codes.take(notes[1] - 1))
    if not is_short.any():
        return
    chosen, firsts, ends = np.flatnonzero(is_short), firsts[is_short], ends[is_short]

    def is_main(numbers: Array) -> Array:
        return ~within(places[characters.take(numbers, mode="clip")], [notes])

    is_name = is_main(firsts - 1) & (is_main(ends) | (ends == len(characters)))
    # It stands right after its word, with no mark, space or line end between them.
    is_name &= np.searchsorted(places, notes[0, chosen]) == characters[firsts - 1] + 1
    is_name &= ~layout.is_shown(notes[1, chosen] - 1)
    for edge in (firsts, ends - 1):
        is_name &= ~member_flags(_NO_NAME).take(shown.codes[characters[edge]])
    notes[1, chosen[is_name]] -= 1
    layout.stand_in(at(notes[1, chosen[is_name]]), ord(CLINGING))
    layout.note_ranges = [notes]
