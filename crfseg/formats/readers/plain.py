"""What running text has in any format: notes in brackets. And the tags of old e-texts."""

import re

import numpy as np

from ...text.characters import CHARACTER, CLINGING, TAIL, member_flags
from ..layout import Layout, at, merged, ranges_of, within
from ..reasons import Reason

_ROUND = r"[^()（）\u2029]"
_NOTE = re.compile(
    rf"【[^【】\u2029]{{0,2000}}+】|[(（](?:{_ROUND}|[(（]{_ROUND}{{0,200}}+[)）]){{1,2000}}+[)）]"
    r"|〔(?<![)）]〔)[^〔〕\u2029]{3,2000}+〕|\{\{\{?[^{}\u2029]{1,4000}+\}\}\}?"
)
_LONGEST_SUPPLIED = 2  # in 〔〕, where an editor puts what the text has lost
_SMALL_TYPE = ("【臣】", "【妾】")
# Tags such as <篇名>, and the \x that sets off a heading in the medical e-texts.
_TAG = re.compile(r"<(?:/?[A-Za-z][^<>\r\n]{0,200}|篇名|目录|目錄)>|\\x")
_HEADING = re.compile(
    r"<(?:篇名|目录|目錄)>[^\r\n]*|\\x[^\r\n\\]*\\x|(?<![^\r\n])(?:书名|作者|朝代|年份)：[^\r\n]*"
)
_PAGE = re.compile(r"""<pb\s[^<>]{0,200}?\bn=["']([^"'<>]*)""")
_DIRECTIONS = re.compile(r"(?<![^\r\n])(?:［＃[^］\r\n]*］)+(?![^\r\n])")
_FIELD = re.compile(r"(?<![^\r\n])(?:属性|内容)：")


def read_old_tags(layout: Layout) -> None:
    if not ("<" in layout.source or "\\" in layout.source):
        return
    shown = layout.shown()
    layout.pass_over(shown.in_source(ranges_of(_TAG.finditer(shown.string))), Reason.MARKUP)
    if "<篇名>" in shown.string:
        fields = ranges_of(_FIELD.finditer(shown.string))
        layout.pass_over(shown.in_source(fields), Reason.MARKUP)
        layout.widening += [shown.place_of(fields[1] - 1)] * 2
        layout.heading_ranges.append(shown.in_source(ranges_of(_HEADING.finditer(shown.string))))


def read_pages(layout: Layout) -> None:
    """A scanner puts a form feed between pages. Some e-texts have TEI's tag for a page."""
    source, matter = layout.source, layout.matter
    if "<pb" in source and (found := list(_PAGE.finditer(source))):
        matter.page_starts, matter.page_labels = [f.start() for f in found], [f[1] for f in found]
    elif "\f" in source:
        matter.page_starts = [0, *(feed.start() for feed in re.finditer("\f", source))]
        matter.page_labels = [str(number + 1) for number in range(len(matter.page_starts))]


def read_notes(layout: Layout) -> None:
    """Set apart what is in brackets, unless it is a character, is supplied, or is a whole line."""
    shown = layout.shown()
    string, kinds = shown.string, shown.kinds
    if not any(opener in string for opener in "【（(〔{"):
        return
    found = [note for note in _NOTE.finditer(string) if not _is_whole_line(note)]
    ranges = ranges_of(found)
    lengths = np.diff(np.searchsorted(np.flatnonzero(kinds == CHARACTER), ranges), axis=0)[0]
    is_note = ~np.isin(kinds[ranges[0]], (CHARACTER, TAIL))
    is_note &= lengths > _LONGEST_SUPPLIED * (shown.codes[ranges[0]] == ord("〔"))
    is_note &= ~within(shown.place_of(ranges[0]), layout.note_ranges)
    is_small = np.array([note[0] in _SMALL_TYPE for note in found], bool)[is_note]
    ranges = ranges[:, is_note]
    braces = np.flatnonzero(member_flags("{}").take(shown.codes))
    brackets = np.union1d(np.append(ranges[0], ranges[1] - 1), braces[within(braces, [ranges])])
    layout.hide(shown.in_source(at(brackets)))
    layout.widening.append(shown.place_of(brackets))
    layout.stand_in(shown.in_source(at(ranges[1, is_small] - 1)), ord(CLINGING))
    layout.set_apart(merged(shown.in_source(ranges[:, ~is_small])))


def read_directions(layout: Layout) -> None:
    """Aozora Bunko's ［＃…］ tells a printer what to do. On a line of its own it is no text."""
    if "［＃" in layout.source:
        shown = layout.shown()
        found = ranges_of(_DIRECTIONS.finditer(shown.string))
        layout.pass_over(shown.in_source(found), Reason.MARKUP)


def _is_whole_line(note: re.Match[str]) -> bool:
    string, (start, end) = note.string, note.span()
    before, after = string[max(start - 8, 0) : start], string[end : end + 8]
    edges = before.rstrip(" \u3000\ufeff")[-1:] + after.lstrip(" \u3000")[:1]
    return string[start] not in "【{" and not edges.strip()
