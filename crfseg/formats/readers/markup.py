"""What the parsers of marked-up formats find, in the same terms for all of them."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain

import numpy as np

from ...plumbing.arrays import Array, run_starts, to_codes
from ...text.characters import CHARACTER, CLINGING, LACUNA, LEADING, kinds_alone
from ...text.clusters import glyph_named
from ..layout import PARAGRAPH, Layout, Ranges, at, merged, ranges_of, to_ranges, within
from ..reasons import Reason

type Range = tuple[int, int]
type Role = int | Reason  # a range with a reason is passed over
(
    TEXT,  # all else is hidden
    VERBATIM,  # text in which & begins no reference and line ends count
    BOUNDARY,  # ends a paragraph
    LINE_BREAK,
    OPENING,  # a new opening sign goes before it
    CLOSING,  # a new mark goes after it
    HEADING,
    NOTE,
    GLYPH,  # one character
    FIXED,  # text that markup depends on, and so must stay as it is
    NAME,  # takes no mark inside, unless it is long
    LINK,  # the same, and a line of links takes none at all
    CALLOUT,  # a note's number, which a new mark follows
    INLINE,  # this role and the next are for elements whose content is just text
    BLOCK,
) = range(15)
_REFERENCE = re.compile(r"&#?\w{1,40};")
_TAG = re.compile(r"<[^<>]*>")
_HAN = "\u3400-\u9fff\U00020000-\U0003ffff"
# Any other character makes it more than the number of a note or a page.
_WORDING = re.compile(rf"(?![零一二三四五六七八九十廿卅百千注註校第頁页葉叶上下])[{_HAN}]")
_BESIDE = re.compile(rf"[{_HAN}，。、；：？！]")
_LONGEST_NUMBER, _LONGEST_MARKUP = 24, 4000


def roles(names_by_role: Mapping[Role, str], separator: str = " ") -> dict[str, Role]:
    return {name: role for role, names in names_by_role.items() for name in names.split(separator)}


def is_number(content: str) -> bool:
    """Whether what is raised or set aside only numbers a note or a page."""
    shown = _TAG.sub("", content[:_LONGEST_MARKUP]).strip()
    is_short = len(content) <= _LONGEST_MARKUP and len(shown) <= _LONGEST_NUMBER
    return is_short and not _WORDING.search(html.unescape(shown))


def sides_in_text(source: str, start: int, end: int) -> int:
    """On how many of its two sides a range touches Chinese text."""
    return len(_BESIDE.findall(source[max(start - 1, 0) : start] + source[end : end + 1]))


class Markup:
    """Ranges of a source by their role. Those of one role may nest."""

    def __init__(self) -> None:
        self.ranges: dict[Role, list[Range]] = defaultdict(list)
        self.elements: list[tuple[int, int, int, int]] = []  # as `Matter` has them
        self.readings: dict[int, str] = {}  # by its start, the character that a glyph stands for
        self.pages: list[tuple[int, str]] = []  # where each begins, and its label
        # By their names: the footnotes, and the places that call them.
        self.footnotes: dict[str, Range] = {}
        self.callouts: dict[str, int] = {}

    def of(self, *wanted: Role) -> Ranges:
        ranges = to_ranges(chain.from_iterable(self.ranges.get(role, ()) for role in wanted))
        return ranges[:, ranges[1] > ranges[0]]

    def add_inline(self, role: Role, start: int, inside: int, close: int, end: int) -> None:
        """Add an element that lies within a line. A mark at its end follows it."""
        if inside < end:
            self.ranges[CLOSING].append((close, end))
            self.elements.append((start, inside, close, end))
        if role != INLINE:
            self.ranges[role].append((start, end))

    def add_glyph(self, start: int, end: int, reading: str = "") -> None:
        self.ranges[GLYPH].append((start, end))
        if len(reading) == 1 and kinds_alone(to_codes(reading))[0] == CHARACTER:
            self.readings[start] = reading

    def apply(self, layout: Layout, *, flowing: bool) -> None:
        """In a `flowing` format a line end is only how the file was laid out."""
        source, verbatim = layout.source, self.of(VERBATIM)
        layout.show_only(merged(np.hstack([self.of(TEXT), verbatim])))
        if flowing:
            layout.hide(at(_line_ends_with_indents(layout, verbatim)))
        if "&" in source:
            references = ranges_of(_REFERENCE.finditer(source))
            _read_references(layout, references[:, ~within(references[0], [verbatim])])
        reasons = [role for role in self.ranges if isinstance(role, Reason)]
        glyphs, callouts, skipped = merged(self.of(GLYPH)), self.of(CALLOUT), self.of(*reasons)
        layout.hide(skipped)
        readings = _glyph_readings(layout, glyphs)
        for number, start in enumerate(glyphs[0].tolist() if self.readings else ()):
            readings[number] = ord(self.readings.get(start, chr(readings[number])))
        for role, code in ((OPENING, LEADING), (CLOSING, CLINGING), (LINE_BREAK, "\n")):
            layout.stand_in(self.of(role), ord(code))
        layout.stand_in(self.of(BOUNDARY), PARAGRAPH)
        # A glyph that is not the text is no character to account for.
        is_read = ~within(glyphs[0], [skipped, callouts])
        layout.stand_in(glyphs[:, is_read], readings[is_read])
        _count_as_read(layout, glyphs[:, is_read & (readings != LACUNA)])
        layout.stand_in(merged(callouts), ord(CLINGING))
        layout.hide(skipped)  # again, since what stands in for markup may lie in it
        for reason in reasons:
            layout.explain(self.of(reason), reason)
        layout.explain(glyphs, Reason.GLYPH)
        layout.explain(callouts, Reason.CALLOUT)
        self._describe(layout)

    def _describe(self, layout: Layout) -> None:
        layout.set_apart(merged(self.of(NOTE)))
        layout.heading_ranges.append(self.of(HEADING))
        layout.link_ranges += [self.of(LINK)] if self.ranges.get(LINK) else []
        layout.fix(self.of(FIXED))
        layout.keep_whole(self.of(NAME, LINK))
        matter = layout.matter
        for start, label in sorted(self.pages):
            matter.page_starts.append(start)
            matter.page_labels.append(label)
        called = (name for name in self.footnotes if name in self.callouts)
        matter.anchors = sorted((*self.footnotes[n], self.callouts[n]) for n in called)
        matter.elements = self.elements


def _line_ends_with_indents(layout: Layout, verbatim: Ranges) -> Array:
    """Other spaces stay, since they may part foreign words or items."""
    codes = layout.codes
    spaces = np.flatnonzero((codes <= ord(" ")) & layout.is_shown(slice(None)))
    runs = run_starts(spaces - np.arange(len(spaces)))
    is_layout = np.logical_or.reduceat(codes[spaces] < ord(" "), runs)
    spaces = spaces[np.repeat(is_layout, np.diff(runs, append=len(spaces)))]
    return spaces[~within(spaces, [verbatim])]


def _read_references(layout: Layout, references: Ranges) -> None:
    """An entity of the document's own stands for one character that Unicode lacks."""
    found = [layout.source[start:end] for start, end in references.T.tolist()]
    meanings = {reference: html.unescape(reference) for reference in set(found)}
    codes = {r: ord(m if len(m) == 1 else glyph_named(r[1:-1])) for r, m in meanings.items()}
    layout.unescape(references, np.array([codes[reference] for reference in found], np.int32))


def _count_as_read(layout: Layout, glyphs: Ranges) -> None:
    """The character in a glyph's markup that it is read as has not been passed over."""
    for start, end in glyphs.T.tolist():
        inner = layout.codes[start + 1 : end]
        inner[np.flatnonzero(inner == layout.codes[start])[:1]] = 0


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
