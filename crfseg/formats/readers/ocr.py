"""What OCR programs write: PAGE XML and ALTO. The lines of a region are one text."""

import re
from collections import defaultdict
from functools import lru_cache
from pathlib import PureWindowsPath

import numpy as np

from ..catalogue import Reading
from ..layout import Layout, at
from ..reasons import Reason
from .markup import BOUNDARY, HEADING, NOTE, TEXT, VERBATIM, Markup, Role, roles
from .xml_tree import Tree, is_well_formed, parse_xml, tags_of

# The types of regions and lines, in PAGE's own words and in SegmOnto's, without hyphens.
_TYPES = roles(
    {
        HEADING: "heading caption credit tocentry title headingline titlepagezone",
        NOTE: "marginalia footnote footnotecontinued endnote note commentary doubleline "
        "margintextzone interlinearline",
        Reason.RUNNING_HEAD: "header footer pagenumber catchword signaturemark runningtitlezone "
        "numberingzone quiremarkszone topmargin bottommargin",
    }
)
_CUSTOM_TYPE = re.compile(r"structure\s*\{[^{}]*?\btype:([^;{}]*)")
_CONTENT = re.compile(
    r"""(<[^\s<>]++(?:\s++(?!CONTENT\b)[^\s=<>]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'))*+"""
    r"""\s++CONTENT\s*+=\s*+)(?:"([^"]*+)"|'([^']*+)')"""
)


def read_page(layout: Layout, reading: Reading) -> None:
    tree, markup = parse_xml(layout.source), Markup()
    names = tree.local_names()
    chosen = _transcriptions(layout.source, tree, names)
    for start, end, owner, in_cdata in map(np.ndarray.tolist, tree.texts):
        if owner in chosen:
            markup.ranges[VERBATIM if in_cdata else TEXT].append((start, end))
    for number, (name, given) in enumerate(zip(names, tree.attributes, strict=True)):
        if name == "Page":
            label = PureWindowsPath(given.get("imageFilename", "")).stem
            markup.pages.append((tree.span(number)[0], label))
        elif name == "Metadata":
            markup.ranges[Reason.METADATA].append(tree.span(number))
        elif name in ("TextRegion", "TableCell", "TextLine"):
            custom = _CUSTOM_TYPE.search(given.get("custom", ""))
            kinds = [given.get("type", ""), custom[1] if custom else ""]
            _add_area(tree, number, kinds, markup, name != "TextLine", reading)
    _apply(markup, layout)
    layout.explain(tree.spans_of(names, "TextEquiv"), Reason.OTHER_READING)


def read_alto(layout: Layout, reading: Reading) -> None:
    tree, markup = parse_xml(layout.source), Markup()
    names, labels = tree.local_names(), {}
    for number, (name, given) in enumerate(zip(names, tree.attributes, strict=True)):
        if name == "String":
            if found := _CONTENT.match(layout.source, *tree.edges(number)[:2]):
                markup.ranges[TEXT].append(found.span(found.lastindex or 0))
        elif name == "Page":
            numbers = (given.get(key) for key in ("PRINTED_IMG_NR", "PHYSICAL_IMG_NR", "ID"))
            markup.pages.append((tree.span(number)[0], next(filter(None, numbers), "")))
        elif name.endswith("Tag"):
            labels[given.get("ID")] = given.get("LABEL", "")
        elif name in ("Description", "Tags", "Styles"):
            markup.ranges[Reason.METADATA].append(tree.span(number))
        elif name in ("TextBlock", "TextLine", "TopMargin", "BottomMargin"):
            kinds = [name, *(labels.get(tag, "") for tag in given.get("TAGREFS", "").split())]
            _add_area(tree, number, kinds, markup, name != "TextLine", reading)
    _apply(markup, layout)
    layout.explain(tree.spans_of(names, "String"), Reason.OTHER_READING)


def alto_structure(source: str) -> object:
    return is_well_formed(source), tags_of(_CONTENT.sub(r'\1""', source))


def _transcriptions(source: str, tree: Tree, names: list[str]) -> set[int]:
    """Return the Unicode elements to read.

    A text may be there for a region, for its lines, their words and their glyphs, and each in
    several versions. A line's first version is read, or else whichever has something in it.
    """
    versions = defaultdict(list)
    numbers = [number for number, name in enumerate(names) if name == "Unicode"]
    for number, (start, end) in zip(numbers, tree.bounds[numbers, 1:3].tolist(), strict=True):
        if source[start:end].strip():
            version = tree.parents[number]
            index = tree.attributes[version].get("index", "")
            versions[tree.parents[version]].append((int(index) if index.isdecimal() else 0, number))
    ancestry = lru_cache(lambda element: {element, *tree.ancestors(element)})
    chosen, covered, holders = set(), set[int](), set[int]()
    for level in ("TextLine", "Word", "Glyph", "TableCell", "TextRegion"):
        for owner in (owner for owner in versions if names[owner] == level):
            above = ancestry(tree.parents[owner])
            if owner not in holders and above.isdisjoint(covered):
                chosen.add(min(versions[owner])[1])
                covered.add(owner)
                holders |= above
    return chosen


@lru_cache
def _role_of(*kinds: str) -> Role | None:
    found = (_TYPES.get(re.sub(r"[-_ ]|[:#].*", "", kind).lower()) for kind in kinds)
    return next(filter(None, found), None)


def _add_area(
    tree: Tree, number: int, kinds: list[str], markup: Markup, is_region: bool, reading: Reading
) -> None:
    role = _role_of(*kinds)
    if role is None and not is_region and reading.lines != "paragraphs":
        return
    start, end = tree.span(number)
    if role is not None:
        markup.ranges[role].append((start, end))
    if is_region or role == HEADING or (reading.lines == "paragraphs" and role != NOTE):
        markup.ranges[BOUNDARY] += [(start, start + 1), (end - 1, end)]


def _apply(markup: Markup, layout: Layout) -> None:
    layout.notes_run_on = True  # from one line of small type into the next
    markup.apply(layout, flowing=True)
    # An engine that was made for other scripts puts a space wherever it sees a word's end.
    spaces = np.flatnonzero(layout.codes[1:-1] == ord(" ")) + 1
    is_between = (layout.codes[spaces - 1] > 0x2E80) & (layout.codes[spaces + 1] > 0x2E80)
    layout.hide(at(spaces[is_between]))
