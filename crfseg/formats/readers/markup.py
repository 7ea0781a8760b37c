"""What the parsers of marked-up formats find, in the same terms for all of them."""

import html
import re
from collections import defaultdict

import numpy as np

from ...plumbing.arrays import Array, run_starts, to_codes
from ...text.characters import CLINGING, LACUNA, LEADING
from ...text.clusters import glyph_named
from ..layout import PARAGRAPH, Layout, Ranges, at, merged, ranges_of, to_ranges, within

type Range = tuple[int, int]
(
    TEXT,  # all else is hidden
    VERBATIM,  # text in which & begins no reference and line ends count
    BOUNDARY,  # ends a paragraph
    LINE_BREAK,
    OPENING,  # a new opening sign goes before it
    CLOSING,  # a new mark goes after it
    HEADING,
    NOTE,
    SKIPPED,
    GLYPH,  # one character
    FIXED,  # text that names something, and so must stay as it is
) = range(11)
_REFERENCE = re.compile(r"&#?\w{1,40};")


class Markup:
    """Ranges of a source by their role. Those of one role may nest."""

    def __init__(self) -> None:
        self.ranges: dict[int, list[Range]] = defaultdict(list)
        self.pages: list[tuple[int, str]] = []  # where each begins, and its label
        # By their names: the footnotes, and the places that call them.
        self.footnotes: dict[str, Range] = {}
        self.callouts: dict[str, int] = {}

    def of(self, role: int) -> Ranges:
        ranges = to_ranges(self.ranges[role])
        return ranges[:, ranges[1] > ranges[0]]

    def apply(self, layout: Layout, *, flowing: bool) -> None:
        """In a `flowing` format a line end is only how the file was laid out."""
        source, verbatim = layout.source, self.of(VERBATIM)
        layout.show_only(merged(np.hstack([self.of(TEXT), verbatim])))
        if flowing:
            layout.hide(at(_line_ends_with_indents(to_codes(source), verbatim)))
        if "&" in source:
            references = ranges_of(_REFERENCE.finditer(source))
            is_real = layout.is_shown(references[0]) & ~within(references[0], [verbatim])
            _read_references(layout, references[:, is_real])
        glyphs, skipped = merged(self.of(GLYPH)), self.of(SKIPPED)
        layout.hide(skipped)
        readings = _glyph_readings(layout, glyphs)
        for role, code in ((OPENING, LEADING), (CLOSING, CLINGING), (LINE_BREAK, "\n")):
            layout.stand_in(self.of(role), ord(code))
        layout.stand_in(self.of(BOUNDARY), PARAGRAPH)
        layout.stand_in(glyphs, readings)
        layout.hide(skipped)  # again, since what stands in for markup may lie in it
        layout.set_apart(merged(self.of(NOTE)))
        layout.heading_ranges.append(self.of(HEADING))
        for start, label in self.pages:
            layout.matter.page_starts.append(start)
            layout.matter.page_labels.append(label)
        called = (name for name in self.footnotes if name in self.callouts)
        layout.matter.anchors = sorted((*self.footnotes[n], self.callouts[n]) for n in called)
        layout.fix(self.of(FIXED))


def _line_ends_with_indents(codes: Array, verbatim: Ranges) -> Array:
    """Other spaces stay, since they may part foreign words or items."""
    spaces = np.flatnonzero(codes <= ord(" "))
    runs = run_starts(spaces - np.arange(len(spaces)))
    is_layout = np.logical_or.reduceat(codes[spaces] < ord(" "), runs)
    spaces = spaces[np.repeat(is_layout, np.diff(runs, append=len(spaces)))]
    return spaces[~within(spaces, [verbatim])]


def _read_references(layout: Layout, references: Ranges) -> None:
    """An entity of the document's own stands for one character that Unicode lacks."""
    found = [layout.source[start:end] for start, end in references.T.tolist()]
    meanings = {reference: html.unescape(reference) for reference in set(found)}
    codes = {r: ord(m if len(m) == 1 else glyph_named(r[1:-1])) for r, m in meanings.items()}
    layout.stand_in(references, np.array([codes[reference] for reference in found], np.int32))


def _glyph_readings(layout: Layout, glyphs: Ranges) -> Array:
    """A glyph is read as the character that it shows, if it shows just one."""
    if not glyphs.size:
        return np.zeros(0, np.int32)
    positions = np.flatnonzero(layout.codes >= 0x3400)
    positions = np.append(positions[layout.is_shown(positions)], len(layout.source))
    firsts, ends = np.searchsorted(positions, glyphs)
    shown = layout.codes.take(positions[firsts], mode="clip")
    is_han = (shown < 0xA000) | ((shown >= 0xF900) & (shown < 0xFB00)) | (shown >= 0x20000)
    return np.where((ends - firsts == 1) & is_han, shown, LACUNA)
