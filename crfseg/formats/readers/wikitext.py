"""Wikitext, as Wikisource has it."""

import re
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from ...errors import InputError
from ..catalogue import Reading
from ..layout import Layout
from .markup import (
    BOUNDARY,
    CLOSING,
    FIXED,
    GLYPH,
    HEADING,
    LINE_BREAK,
    NOTE,
    OPENING,
    SKIPPED,
    TEXT,
    Markup,
)

_INLINE, _BLOCK = -2, -1
# The role of a template's first parameter. Any other template is not the text.
_TEMPLATES = {
    name: role
    for role, names in {
        NOTE: "*|注|註|夾注|夹注|小字|small|annotate|sk notes|雙行註文|双行注文",
        _INLINE: "ul|du|u|專|专|propernoun|書|书|wavybookmark|yl|另|另2|參|参|校|ruby|"
        "big|sk anchor",
        _BLOCK: "quote|cquote|blockquote",
        HEADING: "center|right",
        GLYPH: "?|？|!|！|pua|skchar|skchar2|缺字",
    }.items()
    for name in names.split("|")
}
_TAGS = {
    name: role
    for role, names in {
        NOTE: "ref small sub",
        _BLOCK: "p div poem blockquote table tr td li dd dt ul ol hr pre",
        HEADING: "h1 h2 h3 h4 h5 h6 th center caption",
        SKIPPED: "rt rp del s sup code math gallery syntaxhighlight "
        "templatestyles references style",
    }.items()
    for name in names.split()
}
_NOT_SHOWN = re.compile(
    r"\s*(?:category|file|image|分[類类]|文件|檔案|[圖图]像|[a-z-]{2,12}(?=:[^|]*$)):",
    re.IGNORECASE,
)
# -{云}- keeps a character from being converted. With a form for each script, the first is read.
_CONVERSION = re.compile(r"(-\{(?:[A-Za-z]\|)?(?:\s*zh[\w-]*\s*:)?)[^;{}\n]*+([^{}\n]*+\}-)")
_PAIRS = (
    (re.compile(r"\{\{"), "}}"),
    (re.compile(r"\[\["), "]]"),
    (re.compile(r"<(?!br|hr|li|p\b|t[dhr]\b)[a-z][^<>]*+(?<!/)>", re.IGNORECASE), "</"),
)
_MOST_UNCLOSED = 500


def read_wikitext(layout: Layout, _reading: Reading) -> None:
    markup = Markup()
    _walk(_parse(layout.source), 0, markup)
    for found in _CONVERSION.finditer(layout.source):
        markup.ranges[OPENING].append(found.span(1))
        markup.ranges[CLOSING].append(found.span(2))
        if found[2] != "}-":
            markup.ranges[FIXED].append(found.span())
    markup.apply(layout, flowing=False)


def wikitext_structure(source: str) -> list[tuple[str, str]]:
    """Return each piece of markup, with the name or target that it has."""
    found = (node for node in _parse(source).ifilter() if not isinstance(node, nodes.Text))
    return [(type(node).__name__, _name(node)) for node in found]


def _parse(source: str) -> Wikicode:
    # The parser reads on to the end of the text from each opening that is never closed.
    unclosed = (len(opening.findall(source)) - source.count(closing) for opening, closing in _PAIRS)
    if max(unclosed) > _MOST_UNCLOSED:
        raise InputError(f"its wikitext has over {_MOST_UNCLOSED} brackets or tags left open")
    try:
        return mwparserfromhell.parse(source)
    except mwparserfromhell.parser.ParserError, RecursionError:
        raise InputError("its wikitext is nested too deeply to be read") from None


def _name(node: Any) -> str:
    field = {nodes.Template: "name", nodes.Wikilink: "title", nodes.Tag: "tag"}.get(type(node))
    return str(getattr(node, field)).strip().lower() if field else ""


def _walk(code: Wikicode, start: int, markup: Markup) -> None:
    """The parser gives no offsets, but every node spells itself as the source did."""
    ranges = markup.ranges
    for node in code.nodes:
        written = str(node)
        end = start + len(written)
        if isinstance(node, nodes.Text | nodes.HTMLEntity):
            ranges[TEXT].append((start, end))
        elif (shown := _shown_part(node, written)) is not None:
            role, content, offset = shown
            inside = start + offset
            close = inside + len(str(content or ""))
            if role in (_INLINE, FIXED):
                ranges[OPENING].append((start, inside))
                ranges[CLOSING].append((close, end))
            elif role in (_BLOCK, HEADING):
                ranges[BOUNDARY] += [(start, inside), (close, end)]
            if role >= 0:
                ranges[role].append((start, end))
            if content:
                _walk(content, inside, markup)
        start = end


def _shown_part(node: Any, written: str) -> tuple[int, Wikicode | None, int] | None:
    """Return a node's role, the part of it that a reader sees, and where that begins in it."""
    if isinstance(node, nodes.Heading):
        return HEADING, node.title, node.level
    if isinstance(node, nodes.Wikilink) and not _NOT_SHOWN.match(written[2:-2]):
        if node.text is None:
            return FIXED, node.title, 2
        return _INLINE, node.text, len(written) - 2 - len(str(node.text))
    if isinstance(node, nodes.ExternalLink) and node.title:
        return _INLINE, node.title, len(written) - 1 - len(str(node.title))
    if isinstance(node, nodes.Template) and (role := _TEMPLATES.get(_name(node))) is not None:
        reached = 2 + len(str(node.name))
        for parameter in node.params:
            reached += 1 + len(str(parameter))
            if parameter.name.strip() == "1":
                return role, parameter.value, reached - len(str(parameter.value))
        return (role, None, 0) if role == GLYPH else None
    if isinstance(node, nodes.Tag):
        role = LINE_BREAK if _name(node) == "br" else _TAGS.get(_name(node), _INLINE)
        if node.contents:
            return role, node.contents, written.rindex(str(node.contents))
        return (role, None, len(written)) if role in (LINE_BREAK, _BLOCK) else None
    return None
