"""Markdown: CommonMark with tables, footnotes and front matter."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyromark

from ...plumbing.arrays import byte_to_code_offsets, spread, to_codes, to_string
from ...text import kinds
from ...text.characters import MARK_FORMS
from ..catalogue import Reading
from ..layout import Layout, merged, ranges_of, to_ranges, within
from ..reasons import Reason
from .html_pages import find_html
from .html_roles import reading_of, shows_a_character
from .markup import (
    BOUNDARY,
    CLOSING,
    FIXED,
    HEADING,
    LINE_BREAK,
    LINK,
    NOTE,
    OPENING,
    TEXT,
    VERBATIM,
    Markup,
    Range,
    Role,
    sides_in_text,
)

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_WIKILINKS
    | pyromark.Options.ENABLE_HEADING_ATTRIBUTES
    | pyromark.Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
    | pyromark.Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
)
_INLINE = ("Emphasis", "Strong", "Link")
_ROLES: dict[str, Role] = {
    "Heading": HEADING,
    "TableHead": HEADING,
    "FootnoteDefinition": NOTE,
    "MetadataBlock": Reason.METADATA,
    "CodeBlock": Reason.CODE,
    "Image": Reason.MARKUP,
    "Strikethrough": Reason.DELETED,
}
_CHINESE = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")
_NAMED_BY_THEIR_TEXT = ("Shortcut", "Collapsed", {"WikiLink": {"has_pothole": False}})
# Pandoc's subscript, which sets a gloss in small type.
_GLOSS = re.compile(r"(?<!~)~[^\W\d_]{1,40}~(?!~)")
_DELIMITERS = re.compile(r"[*_]+")
_MARKS = dict.fromkeys(map(ord, MARK_FORMS + kinds.sign_forms(kinds.OPENING, kinds.CLOSING)))


def read_markdown(layout: Layout, _reading: Reading) -> None:
    source, markup = layout.source, Markup()
    ranges, html = markup.ranges, []
    unclosed: list[Range] = []
    reached = 0  # the end of the last text or inline markup
    for kind, name, details, (start, end) in _events(source):
        if kind in ("Html", "InlineHtml"):
            html.append((start, end))
        elif kind == "Text":
            ranges[TEXT].append((start, end))
        elif kind == "Code":
            ranges[Reason.CODE].append((start, end))
        elif kind in ("SoftBreak", "HardBreak"):
            ranges[LINE_BREAK].append((start, end))
        elif kind == "FootnoteReference":
            markup.callouts.setdefault(details, start)
            ranges[CLOSING].append((start, end))
        elif name in _INLINE and kind == "Start":
            unclosed.append((start, end))
            if name == "Link" and details["link_type"] in _NAMED_BY_THEIR_TEXT:
                ranges[FIXED].append((start, end))
            elif name == "Link" and details["link_type"] in ("Autolink", "Email"):
                ranges[Reason.MARKUP].append((start, end))
            if name == "Link":
                ranges[LINK].append((start, end))
            continue
        elif name in _INLINE:
            ranges[CLOSING].append((close := max(reached, start), end))
            markup.elements += _as_element(source, name, start, close, end)
        elif kind in ("Start", "End"):
            if kind == "Start" and name == "FootnoteDefinition":
                markup.footnotes[details] = start, end
            if kind == "Start" and name in _ROLES:
                _add_role(source, name, details, (start, end), markup)
            if name not in ("Image", "Strikethrough"):
                ranges[BOUNDARY].append((reached, min(reached + 1, len(source))))
                continue
            if kind == "Start":
                continue
        if unclosed:
            ranges[OPENING].append((unclosed[0][0], start))
            unclosed.clear()
        reached = end
    ranges[BOUNDARY] = [span for span in ranges[BOUNDARY] if span[0]]
    _read_glosses(source, markup)
    if html:
        _read_html(source, html, markup)
    _keep_delimiters(source, markup)
    layout.has_soft_breaks = True
    markup.apply(layout, flowing=False)


def markdown_structure(source: str) -> list[Any]:
    """Return all that the source says besides its text."""
    events = pyromark.events(_body(source), options=_OPTIONS)
    # A block of HTML comes with the text in it.
    found = (_unwrapped(event) for event in events)
    return [(k, v.translate(_MARKS) if k == "Html" else v) for k, v in found if k != "Text"]


def _body(source: str) -> str:
    """The parser does not take a CR alone for a line end, as CommonMark does."""
    return re.sub(r"\r(?!\n)", "\n", source.removeprefix("\ufeff"))


def _events(source: str) -> Iterator[tuple[str, str, Any, Range]]:
    """Yield each event's kind, the name and details of what it starts or ends, and its span."""
    body = _body(source)
    events = list(pyromark.events_with_range(body, options=_OPTIONS))
    ranges = to_ranges((found["start"], found["end"]) for _, found in events)
    ranges = byte_to_code_offsets(body.encode(), ranges) + len(source) - len(body)
    for (event, _), (start, end) in zip(events, ranges.T.tolist(), strict=True):
        kind, content = _unwrapped(event)
        name, details = _unwrapped(content) if kind in ("Start", "End") else ("", content)
        yield kind, name, details, (start, end)


def _unwrapped(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _as_element(
    source: str, name: str, start: int, close: int, end: int
) -> list[tuple[int, int, int, int]]:
    """Return it if signs may move into it. Between letters, one would undo an emphasis."""
    if name == "Link":
        return [(start, start + 1, close, end)] * (source[start + 1] != "[")
    is_apart = not any(map(str.isalnum, source[max(start - 1, 0) : start] + source[end : end + 1]))
    return [(start, start + end - close, close, end)] * is_apart


def _add_role(source: str, name: str, details: Any, span: Range, markup: Markup) -> None:
    written = source[slice(*span)]
    if name == "CodeBlock" and details == "Indented" and _is_chinese(written):
        return  # its writer meant the spaces as a paragraph's indent
    if name == "Image":
        image = {"alt": written[2:].partition("]")[0], "src": details["dest_url"]}
        if shows_a_character(image, sides_in_text(source, *span)):
            return markup.add_glyph(*span, reading_of(image))
    markup.ranges[_ROLES[name]].append(span)


def _is_chinese(block: str) -> bool:
    return 2 * len(_CHINESE.findall(block)) > len("".join(block.split()))


def _read_glosses(source: str, markup: Markup) -> None:
    for found in _GLOSS.finditer(source) if "~" in source else ():
        start, end = found.span()
        markup.ranges[NOTE].append((start, end))
        markup.ranges[Reason.MARKUP] += [(start, start + 1), (end - 1, end)]


def _read_html(source: str, html: list[Range], markup: Markup) -> None:
    """The HTML parser sees the tags that Markdown found, and the text between less its ASCII."""
    codes, visible = to_codes(source), np.full(len(source), ord(" "), np.int32)
    tags, texts = spread(*merged(to_ranges(html))), spread(*markup.of(TEXT))
    visible[texts] = np.where(codes[texts] > 0x7F, codes[texts], ord("x"))
    visible[tags] = codes[tags]
    inner = Markup()
    find_html(to_string(visible), inner)
    is_text = np.zeros(len(source) + 1, np.int8)
    is_text[np.intersect1d(spread(*inner.of(TEXT, VERBATIM)), tags)] = 1
    edges = np.flatnonzero(np.diff(is_text, prepend=0)).reshape(-1, 2).tolist()
    markup.ranges[TEXT] += [(start, end) for start, end in edges]
    for role in inner.ranges.keys() - {TEXT, VERBATIM}:
        markup.ranges[role] += inner.ranges[role]
    markup.elements, markup.readings = inner.elements, markup.readings | inner.readings


def _keep_delimiters(source: str, markup: Markup) -> None:
    """Whether * and _ delimit depends on the punctuation beside them.

    A new mark could make emphasis of a literal one, and the loss of an old one undo _ or *「.
    """
    runs = ranges_of(_DELIMITERS.finditer(source))
    fixed, literal = markup.ranges[FIXED], within(runs[0], [markup.of(TEXT)]).tolist()
    for (start, end), is_literal in zip(runs.T.tolist(), literal, strict=True):
        before, after = source[max(start - 1, 0) : start], source[end : end + 1]
        fixed.append((start, end))  # one emphasis may end where the next begins
        if is_literal:
            fixed.append((max(start - 1, 0), end + 1))
        elif source[start] == "_" or not (before.isalnum() or after.isalnum()):
            fixed += [(max(start - 1, 0), start), (end, end + 1)]
