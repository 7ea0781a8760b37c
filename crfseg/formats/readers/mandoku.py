"""Kanripo's Mandoku files, in which a line is a printed column."""

import re

import numpy as np

from ...plumbing.arrays import Array, spread
from ...text.characters import CHARACTER, OTHER, TAIL, member_flags
from ..catalogue import Reading
from ..layout import PARAGRAPH, Layout, Ranges, at, ranges_of, to_ranges, within
from ..reasons import Reason

_START, _REST, _END = r"(?<![^\r\n\ufeff]{0})", r"[^\r\n]*+", r"(?:\r\n?|\n|\Z)"
_TAG = r"<[a-z]++:[^<>\r\n]*+>"
# Each pattern begins with a literal, which `re` finds quickly, and then looks back for a line end.
_NOT_TEXT = {
    rf"#{_START.format('#')}{_REST}{_END}": Reason.METADATA,
    rf"@{_START.format('@')}fw{_REST}{_END}": Reason.RUNNING_HEAD,
    rf":{_START.format(':')}(?!END:)[A-Za-z]++:[ \t]*+{_END}"
    rf"(?:(?!:[A-Za-z]++:[ \t]*+{_END})[^\r\n]*+(?:\r\n?|\n))*+:END:{_REST}{_END}": (
        Reason.ANNOTATION
    ),
    # A page break is read across, with any empty lines around it.
    rf"<{_START.format('<')}{_TAG[1:]}(?:{_TAG})*+¶?[ \t]*+{_END}[\r\n]*+": Reason.MARKUP,
    _TAG: Reason.MARKUP,
    rf"\t{_REST}": Reason.ANNOTATION,
    # The links and tables of a Readme.org.
    r"\[\[[^\[\]\r\n]*+\](?:\[[^\[\]\r\n]*+\])?\]": Reason.NAVIGATION,
    rf"\|{_START.format('[|]')}{_REST}": Reason.ANNOTATION,
}
_EMPTY_LINES = re.compile(r"(?:\r\n?+|\n)(?:[¶ \u3000]*+(?:\r\n?+|\n))++")
_HEADING = re.compile(rf"(\*{_START.format('[*]')}\** ){_REST}")
_TITLE, _PAGE = re.compile(rf"#\+TITLE:({_REST})"), re.compile(r"<pb:([^<>\r\n]*+)>")
_JUAN = re.compile(rf"#\+PROPERTY: *JUAN({_REST})")
_NOTE = re.compile(r"\([^()\r\n\u2029]*+(?:\([^()\r\n\u2029]*+\)[^()\r\n\u2029]*+)*+\)")
_SMALL_TYPE = ("(臣/)", "(妾/)")


def read_mandoku(layout: Layout, _reading: Reading) -> None:
    source = layout.source
    layout.in_columns = layout.notes_run_on = True
    for pattern, reason in _NOT_TEXT.items():
        layout.pass_over(ranges_of(re.finditer(pattern, source)), reason)
    layout.hide(at(np.flatnonzero(member_flags("¶\ufeff ").take(layout.codes))))
    headings = list(_HEADING.finditer(source))
    layout.heading_ranges.append(ranges_of(headings))
    layout.hide(to_ranges(found.span(1) for found in headings))
    layout.matter.title = found[1].strip() if (found := _TITLE.search(source)) else ""
    layout.matter.juan = found[1].strip() if (found := _JUAN.search(source)) else ""
    for found in _PAGE.finditer(source):
        layout.matter.page_starts.append(found.start())
        layout.matter.page_labels.append(found[1].rpartition("_")[2])
    # An empty line or column ends a paragraph, unless a page break is what follows.
    empty = ranges_of(
        found
        for found in _EMPTY_LINES.finditer(source)
        if "¶" in found[0] or not source.startswith("<", found.end())
    )
    lasts = empty[1] - 1
    layout.stand_in(at(lasts[layout.is_shown(lasts)]), PARAGRAPH)
    _read_notes(layout)


def _read_notes(layout: Layout) -> None:
    """A glyph formula has brackets and slashes of its own, which are tails by now."""
    shown = layout.shown()
    kinds, found = shown.kinds, list(_NOTE.finditer(shown.string))
    brackets = ranges_of(found)
    is_real = ~np.isin(kinds[brackets[0]], (CHARACTER, TAIL))
    is_note = np.array([note[0] not in _SMALL_TYPE for note in found], bool)[is_real]
    brackets = brackets[:, is_real]
    slashes = np.flatnonzero((shown.codes == ord("/")) & (kinds == OTHER))
    slashes = slashes[within(slashes, [brackets])]
    layout.narrowing.append(shown.place_of(_shorter_halves(kinds, brackets, slashes)))
    layout.hide(shown.in_source(at(np.concatenate([slashes, brackets[0], brackets[1] - 1]))))
    layout.set_apart(shown.in_source(brackets[:, is_note]))


def _shorter_halves(kinds: Array, brackets: Ranges, slashes: Array) -> Array:
    """A note is as tall as its longer column: return as many of its places as the other has."""
    characters = np.flatnonzero(kinds == CHARACTER)
    middles = np.append(slashes, len(kinds))[np.searchsorted(slashes, brackets[0])]
    edges = np.searchsorted(
        characters, [brackets[0], np.minimum(middles, brackets[1]), brackets[1]]
    )
    return characters[spread(edges[0], edges[0] + np.diff(edges, axis=0).min(axis=0))]
