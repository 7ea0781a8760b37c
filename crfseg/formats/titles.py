"""Titles and bylines, which take no closing mark."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..plumbing.arrays import Array, spread, to_codes
from ..text.characters import member_flags
from ..text.lexicon import fold
from ..text.text import Text
from .layout import Spans, within

LONGEST_HEADING, LONGEST_FRONT_LINE, LONGEST_LABEL = 60, 16, 3

# All in folded characters.
_NUMBER = "[〇一二三四五六七八九十百千廿卅上中下首末]+"
_TITLE = re.compile(
    "|".join(
        [
            "[^也矣焉曰乃遂为请以其不者作立求]*"
            "(墓志铭?|志铭|[塔碑碣]铭|墓[碣表]|神道碑|碑记|行状|[志碑]文|[并有]序|撰并书|书丹|篆[额盖]|撰)",
            f"[^也矣焉曰凡见]{{0,20}}(卷[之第]?|第|其){_NUMBER}",
            f"[^也矣焉曰凡见作]{{1,20}}{_NUMBER}首",
            "[^也矣焉曰乃遂为请以其不者作立求之有无见自所]{1,11}[序跋记传赋碑编著辑]",
            "钦定四库全书.{0,12}|总[纂校]官.{2,24}|提要|目录|凡例|.部",
        ]
    )
)
_LAST_CHARACTERS = "志铭碣表碑记状文序书丹额盖撰跋传赋编著辑要录例部" + _NUMBER


def seal_titles(text: Text, spans: Sequence[Spans], *, in_context: bool) -> Text:
    """Seal the last gap of each title, and the gaps in it that have a space.

    A title lies in `spans`, looks like one, or is a short line above one at the top of the text.
    A label, which is a few characters in a note or among long paragraphs, counts too.
    """
    passages, plain = text.passages, text.running or text
    lengths, lasts = passages.lengths, passages.lasts
    is_title = within(text.offsets[lasts], spans)
    short = np.flatnonzero((lengths <= LONGEST_HEADING) & (passages.marks[lasts] == 0))
    if len(short):
        is_title[short] |= _look_like_titles(plain, short)
    if len(short) and in_context:
        is_note = np.arange(passages.count) >= passages.count - text.notes
        is_long = lengths > LONGEST_FRONT_LINE
        is_title[: np.flatnonzero(is_title[: is_long.argmax()]).max(initial=0)] = True
        is_label = (lengths <= LONGEST_LABEL) & (is_note | is_long.any())
        is_title |= is_label & ~_is_among(passages.codes[lasts], "曰云也哉")
    if not is_title.any():
        return text
    gaps = spread(passages.bounds[:-1][is_title], lasts[is_title])
    spaced = gaps[_is_among(to_codes(plain.source)[plain.slots[gaps]], " \u3000")]
    return text.with_gaps(passages.gaps.sealing(np.append(lasts[is_title], spaced)))


def _look_like_titles(text: Text, which: Array) -> Array:
    passages, codes = text.passages, to_codes(text.source)
    starts, ends = passages.bounds[which], passages.bounds[which + 1]
    before = codes[np.maximum(text.offsets[starts] - 1, 0)]
    after = codes[text.slots[ends - 1] - 1]
    found = _is_among(before, "●◎№") | (_is_among(before, "（(") & _is_among(after, "）)"))
    first, last = fold(passages.codes[starts]), fold(passages.codes[ends - 1])
    likely = np.flatnonzero(_is_among(last, _LAST_CHARACTERS) | _is_among(first, "钦总"))
    if len(likely):
        chosen = passages.take(which[likely])
        wordings = replace(chosen, codes=fold(chosen.codes)).strings()
        found[likely] |= np.array([bool(_TITLE.fullmatch(wording)) for wording in wordings])
    return found


def _is_among(codes: Array, members: str) -> Array:
    return member_flags(members).take(codes)
