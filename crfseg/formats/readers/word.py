"""Word files. Only what is in a run's text is shown, so a new mark takes its run's formatting."""

import posixpath
import re

from ..catalogue import Reading
from ..layout import Layout, to_ranges, within
from ..opening.archives import Archive, parts_of, resolve
from .markup import BOUNDARY, HEADING, LINE_BREAK, NOTE, SKIPPED, TEXT, Markup
from .xml_tree import ROOT, Tree, parse_xml

_HEADING_STYLE = re.compile(r"heading|(sub)?title|toc|caption|[標标][題题]", re.IGNORECASE)
_BODY_LEVEL = "9"
_ROLES = {
    "footnote": NOTE,
    "endnote": NOTE,
    "txbxContent": NOTE,
    "br": LINE_BREAK,
    "cr": LINE_BREAK,
}
_ROLES |= dict.fromkeys(("del", "moveFrom", "rt", "fldSimple"), SKIPPED)


def word_parts(archive: Archive) -> list[str]:
    """The styles come first, since they tell which paragraphs are headings."""

    def related(part: str, *kinds: str) -> list[str]:
        folder, name = posixpath.split(part)
        if (links := posixpath.join(folder, "_rels", f"{name}.rels")) not in archive.contents:
            return []
        found = archive.elements(links, "Relationship")
        targets = {
            link.get("Type", "").rpartition("/")[2]: link.get("Target", "") for link in found
        }
        return [resolve(part, targets[kind]) for kind in kinds if kind in targets]

    main = (related("", "officeDocument") or ["word/document.xml"])[0]
    return [*related(main, "styles"), main, *related(main, "footnotes", "endnotes")]


def read_word(layout: Layout, _reading: Reading) -> None:
    markup, tabs = Markup(), []
    heading_styles: set[str] = set()
    for part, start in parts_of(layout.source):
        tree = parse_xml(part, start)
        prefix = word_prefix(tree)
        names = [
            name.removeprefix(prefix) if name.startswith(prefix) else "" for name in tree.names
        ]
        if names[0] == "styles":
            heading_styles = _heading_styles(tree, names, prefix)
        else:
            tabs += _find_text(tree, names, prefix, heading_styles, markup)
            _skip_fields(tree, names, prefix, markup, layout.source)
    markup.apply(layout, flowing=False)
    ranges = to_ranges(tabs)
    layout.stand_in(ranges[:, ~within(ranges[0], [markup.of(SKIPPED)])], ord("\t"))


def word_prefix(tree: Tree) -> str:
    return tree.names[0][: tree.names[0].find(":") + 1]


def _heading_styles(tree: Tree, names: list[str], prefix: str) -> set[str]:
    bases, headings, style = {}, set(), ""
    for name, given in zip(names, tree.attributes, strict=True):
        value = given.get(f"{prefix}val", "")
        if name == "style":
            style = given.get(f"{prefix}styleId", "")
        elif name == "basedOn":
            bases[style] = value
        elif _HEADING_STYLE.match(value) if name == "name" else _is_level(name, value):
            headings.add(style)
    while derived := {style for style, base in bases.items() if base in headings} - headings:
        headings |= derived
    return headings - {""}


def _is_level(name: str, value: str) -> bool:
    return name == "outlineLvl" and value != _BODY_LEVEL


def _find_text(
    tree: Tree, names: list[str], prefix: str, heading_styles: set[str], markup: Markup
) -> list[tuple[int, int]]:
    """Return the ranges of the tabs."""
    ranges, tabs, parents, edges = markup.ranges, [], tree.parents, tree.edges
    for number, name in enumerate(names):
        if name == "t":
            ranges[TEXT].append((edges[number][1], edges[number][2]))
        elif name == "p":
            start, inside, close, end = edges[number]
            ranges[BOUNDARY].append((close, end) if inside < end else (start, end))
        elif name in ("footnoteReference", "endnoteReference"):
            kind = name.removesuffix("Reference")
            markup.callouts[kind + tree.attributes[number].get(f"{prefix}id", "")] = edges[number][
                0
            ]
        elif name in _ROLES or tree.names[number].endswith(":Fallback"):
            ranges[_ROLES.get(name, SKIPPED)].append(span := (edges[number][0], edges[number][3]))
            if name in ("footnote", "endnote"):
                markup.footnotes[name + tree.attributes[number].get(f"{prefix}id", "")] = span
        elif name == "tab" and names[parents[number]] == "r":
            tabs.append((edges[number][0], edges[number][3]))
        elif name in ("pStyle", "outlineLvl"):
            value, paragraph = (
                tree.attributes[number].get(f"{prefix}val", ""),
                parents[parents[number]],
            )
            is_styled = name == "pStyle" and (
                value in heading_styles or _HEADING_STYLE.match(value)
            )
            if (
                (is_styled or _is_level(name, value))
                and paragraph != ROOT
                and names[paragraph] == "p"
            ):
                ranges[HEADING].append((edges[paragraph][0], edges[paragraph][3]))
    return tabs


def _skip_fields(tree: Tree, names: list[str], prefix: str, markup: Markup, source: str) -> None:
    """Word writes a field's text afresh, and would lose any mark in it. A link's text stays."""
    begun: list[list[int]] = []
    for name, given, (start, inside, close, end) in zip(
        names, tree.attributes, tree.edges, strict=True
    ):
        if name == "fldChar":
            if (kind := given.get(f"{prefix}fldCharType")) == "begin":
                begun.append([start])
            elif kind == "end" and begun and (field := begun.pop()):
                markup.ranges[SKIPPED].append((field[0], end))
        elif name == "instrText" and begun and "HYPERLINK" in source[inside:close]:
            begun[-1].clear()
