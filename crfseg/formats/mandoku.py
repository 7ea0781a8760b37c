"""Kanripo's Mandoku files, in which a line is a printed column."""

import re

import numpy as np

from ..plumbing.arrays import Array, to_codes
from ..text.characters import CHARACTER, LACUNA_NOTE, LINE_END, OTHER, TAIL, classify, member_flags
from .catalogue import Reading
from .layout import PARAGRAPH, Layout, Spans, at, spans_of, within
from .wrapping import usual_width

LONGEST_LOWERED_HEADING = 45

_COMMENT = re.compile(r"#(?<![^\r\n\ufeff]#)[^\r\n]*")
_HEADING = re.compile(r"\*(?<![^\r\n]\*)\** [^\r\n]*")
_TAG = re.compile(r"<[a-z]+:[^<>\r\n]*>")
# A note may hold a glyph formula, which has brackets and slashes of its own.
_NOTE = re.compile(rf"(?=\()(?!{LACUNA_NOTE})\((?:[^()\[\r\n]++|\[[^\]\r\n]*\]|\([^()\r\n]*\))*+\)")
_SMALL_TYPE = ("(臣/)", "(妾/)")
_IDEOGRAPHIC_SPACE = ord("\u3000")


def read_mandoku(layout: Layout, reading: Reading) -> None:
    source, codes = layout.source, to_codes(layout.source)
    kinds = classify(source)[1]
    markup = np.hstack([spans_of(_COMMENT.finditer(source)), spans_of(_TAG.finditer(source))])
    layout.hide(np.hstack([markup, at(np.flatnonzero(member_flags("¶\ufeff \t").take(codes)))]))
    brackets = spans_of(_NOTE.finditer(source))
    brackets = brackets[:, layout.is_shown(brackets[0]) & (kinds[brackets[0]] != TAIL)]
    slashes = np.flatnonzero((codes == ord("/")) & (kinds == OTHER))
    slashes = slashes[within(slashes, [brackets])]
    is_note = np.array([source[a:b] not in _SMALL_TYPE for a, b in brackets.T.tolist()], bool)

    columns = _Columns(layout, codes, kinds, brackets, slashes)
    goes_on = columns.continued(reading.lines)
    headings = spans_of(_HEADING.finditer(source))
    is_heading = np.isin(columns.starts, headings[0])
    goes_on &= ~is_heading & ~np.roll(is_heading, -1)
    layout.hide(
        at(np.concatenate([np.flatnonzero(kinds == LINE_END), slashes, *(brackets - [[0], [1]])]))
    )
    layout.hide(np.stack([columns.starts, columns.starts + columns.indents]))
    layout.stand_in(at(columns.ends[~goes_on & (columns.ends < len(source))]), PARAGRAPH)
    layout.title_spans += [columns.titles(goes_on), headings]

    # A note goes on into the next if nothing is shown between them.
    notes = brackets[:, is_note]
    shown = np.flatnonzero(layout.is_shown(np.arange(len(source))))
    joined = np.searchsorted(shown, notes[0, 1:]) == np.searchsorted(shown, notes[1, :-1])
    layout.stand_in(at(notes[1][~np.append(joined, False)[: notes.shape[1]]] - 1), PARAGRAPH)
    layout.set_apart(notes)


class _Columns:
    """Arrays over the lines that have text. A two-column note is as tall as its longer half."""

    def __init__(
        self, layout: Layout, codes: Array, kinds: Array, brackets: Spans, slashes: Array
    ) -> None:
        characters = np.flatnonzero(kinds == CHARACTER)
        characters = characters[layout.is_shown(characters)]
        spaces = np.flatnonzero(codes == _IDEOGRAPHIC_SPACE)

        def count(positions: Array, starts: Array, ends: Array) -> Array:
            return np.searchsorted(positions, ends) - np.searchsorted(positions, starts)

        ends = np.append(np.flatnonzero(kinds == LINE_END), len(codes))
        starts = np.append(0, ends[:-1] + 1)
        has_text = count(characters, starts, ends) > 0
        # A line with only ¶ is an empty column, unlike one with only a page break.
        empty = starts[~has_text & (np.append(codes, [0])[starts] == ord("¶"))]
        self.starts, self.ends = starts[has_text], ends[has_text]
        self._before_empty = (
            count(empty, self.ends, np.append(self.starts[1:], len(codes))[: len(self.ends)]) > 0
        )
        others = np.append(np.flatnonzero(codes != _IDEOGRAPHIC_SPACE), len(codes))
        self.indents = others[np.searchsorted(others, self.starts)] - self.starts

        middles = np.minimum(
            np.append(slashes, len(codes))[np.searchsorted(slashes, brackets[0])], brackets[1]
        )
        halves = count(characters, brackets[0], middles), count(characters, middles, brackets[1])

        def by_column(values: Array) -> Array:
            totals = np.append(0, np.cumsum(values))
            return (
                totals[np.searchsorted(brackets[0], self.ends)]
                - totals[np.searchsorted(brackets[0], self.starts)]
            )

        self._main = count(characters, self.starts, self.ends) - by_column(halves[0] + halves[1])
        self._heights = (
            self._main + by_column(np.maximum(*halves)) + count(spaces, self.starts, self.ends)
        )

    def continued(self, lines: str | None) -> Array:
        """Which columns run on into the next: the full ones, unless the indent changes."""
        if lines == "paragraphs" or len(self.starts) < 2:
            return np.zeros(len(self.starts), bool)
        full = (self._heights >= usual_width(self._heights)[0] - 1) & ~self._before_empty
        step = np.diff(self.indents, append=-9)
        # Some books hang every column after a paragraph's first by one place.
        flush = full & (self.indents == self.indents.min())
        hangs = (flush & (step == 1)).sum() > (flush & (step == 0)).sum()
        return full & ((step == 0) | (flush & (step == 1) & hangs))

    def titles(self, goes_on: Array) -> Spans:
        """Short paragraphs that are set lower than the body, unless they are lines of verse."""
        if not len(self.starts):
            return np.zeros((2, 0), np.int64)
        lasts = np.flatnonzero(~goes_on)
        firsts = np.append(0, lasts[:-1] + 1)
        lengths, indents = np.add.reduceat(self._main, firsts), self.indents[firsts]
        body = np.bincount(indents, lengths).argmax()
        alike = (
            (np.diff(lengths) == 0)
            & (np.diff(indents) == 0)
            & np.isin(lengths[1:], (8, 10, 14, 16))
        )
        is_verse = np.append(alike, False) | np.append(False, alike)
        chosen = (indents > body) & (lengths <= LONGEST_LOWERED_HEADING) & ~is_verse
        return np.stack([self.starts[firsts[chosen]], self.ends[lasts[chosen]]])
