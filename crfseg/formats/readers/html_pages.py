"""HTML as browsers take it: end tags may be missing, and scripts may hold anything."""

import re
from collections import Counter
from html.parser import HTMLParser
from typing import Any, NamedTuple

from ...errors import InputError
from ..catalogue import Reading
from ..layout import Layout
from ..reasons import Reason
from .html_roles import TAGS, page_label, reading_of, role_of, shows_a_character
from .markup import (
    BLOCK,
    BOUNDARY,
    CALLOUT,
    HEADING,
    INLINE,
    LINE_BREAK,
    LINK,
    NAME,
    NOTE,
    TEXT,
    VERBATIM,
    Markup,
    Role,
    is_number,
    sides_in_text,
)
from .xml_tree import declare_utf8, is_well_formed

_Attributes = list[tuple[str, str | None]]
_VOID = frozenset(
    "area base br col embed hr img input link meta param source track wbr".split()  # noqa: SIM905
)
_CONTINUES_HEAD = {"title", "script", "style", "template", "noscript", "meta", "link", "base"}
_CHARSET = re.compile(r"""(<meta\s[^<>]*?charset\s*=\s*["']?)(?!utf-8\b)[\w.:-]+""", re.IGNORECASE)
_REST_OF_TAG = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+>?"""
_MARKUP = re.compile(
    r"<(?:!\[CDATA\[.*?(?:\]\]>|\Z)|(!--(?:-?>|.*?(?:--!?>|\Z))"
    rf"|(script|style|textarea|title|iframe)\b{_REST_OF_TAG}(?:(?<=/>)|.*?(?:</\2|\Z))"
    rf"|/?[a-z]{_REST_OF_TAG}|[!?/][^>]*+))",
    re.DOTALL | re.IGNORECASE,
)


class _Open(NamedTuple):
    name: str
    role: Role
    start: int
    inside: int
    is_page: bool


def read_html(layout: Layout, _reading: Reading) -> None:
    markup = Markup()
    find_html(layout.source, markup, is_xml="<?xml" in layout.source[:9])
    markup.apply(layout, flowing=True)


def find_html(source: str, markup: Markup, shift: int = 0, *, is_xml: bool = False) -> None:
    try:
        _Parser(source, markup, shift, is_xml).run()
    except AssertionError as error:  # how the parser rejects a marked section
        raise InputError(f"it cannot be read as HTML: {error}") from None


def html_structure(source: str) -> list[tuple[bool, list[Any]]]:
    """Return for each page whether it is XML too, and its markup as it is written."""
    return [(is_well_formed(page), _MARKUP.findall(page)) for page in source.split("\0")]


def declare_html_utf8(page: str) -> str:
    """Keep what the page says of its encoding true when it is written as UTF-8."""
    return _CHARSET.sub(r"\1utf-8", declare_utf8(page))


class _Parser(HTMLParser):
    def __init__(self, source: str, markup: Markup, shift: int, is_xml: bool) -> None:
        super().__init__()
        self._source, self._markup, self._shift, self._is_xml = source, markup, shift, is_xml
        self._ranges = markup.ranges
        self._line, self._line_start = 1, 0
        self._stack: list[_Open] = []
        self._open: Counter[str] = Counter()
        self._text_from: int | None = None

    def run(self) -> None:
        # What is left after `feed` is text, or a tag that never ends and that browsers drop.
        self.feed(self._source)
        rest, end = self._arrive(), len(self._source) + self._shift
        is_broken = self._source.startswith("<", rest - self._shift)
        self._ranges[Reason.UNKNOWN if is_broken else TEXT].append((rest, end))
        while self._stack:
            self._close(end, end)

    def handle_data(self, data: str) -> None:
        self._text_from = self._arrive()
        if self._stack and self._stack[-1].name == "head" and not data.isspace():
            self._close(self._text_from, self._text_from)

    def handle_comment(self, _data: str) -> None:
        self._arrive()

    handle_decl = handle_pi = handle_comment  # type: ignore[assignment]

    def unknown_decl(self, data: str) -> None:
        """A CDATA section is text in XHTML. A browser does not show it in HTML."""
        start = self._arrive() + len("<![")
        if data.startswith("CDATA["):
            role = VERBATIM if self._is_xml else Reason.UNKNOWN
            self._ranges[role].append((start + len("CDATA["), start + len(data)))

    def handle_starttag(self, tag: str, attrs: _Attributes) -> None:
        start, given = self._arrive(), dict(attrs)
        end = start + len(self.get_starttag_text() or "")
        while self._stack and self._is_ended_by(tag):
            self._close(start, start)
        if TAGS.get(tag) in (BLOCK, HEADING):
            self._ranges[BOUNDARY].append((start, end))
        if label := page_label(given) if given else None:
            self._markup.pages.append((start, label))
        if tag == "br":
            self._ranges[LINE_BREAK].append((start, end))
        elif tag == "img":
            sides = sides_in_text(self._source, start - self._shift, end - self._shift)
            if shows_a_character(given, sides):
                self._markup.add_glyph(start, end, reading_of(given))
        elif tag not in _VOID:
            self._stack.append(_Open(tag, role_of(tag, given), start, end, label is not None))
            self._open[tag] += 1

    def handle_startendtag(self, tag: str, attrs: _Attributes) -> None:
        self.handle_starttag(tag, attrs)
        if tag not in _VOID:
            self._close(end := self._stack[-1].inside, end)

    def handle_endtag(self, tag: str) -> None:
        start = self._arrive()
        end = start + len(f"</{tag}>")
        if not self._source.startswith(">", end - 1 - self._shift):  # it has more than its name
            found = _MARKUP.match(self._source, start - self._shift)
            end = found.end() + self._shift if found else start
        if self._open[tag]:
            while self._stack[-1].name != tag:
                self._close(start, start)
            self._close(start, end)
        if TAGS.get(tag) in (BLOCK, HEADING):
            self._ranges[BOUNDARY].append((start, end))

    def _arrive(self) -> int:
        """Return where the parser is, which ends any text before it."""
        line, column = self.getpos()
        while self._line < line:
            self._line_start = self._source.index("\n", self._line_start) + 1
            self._line += 1
        here = self._line_start + column + self._shift
        if self._text_from is not None:
            self._ranges[VERBATIM if self._open["pre"] else TEXT].append((self._text_from, here))
            self._text_from = None
        return here

    def _is_ended_by(self, tag: str) -> bool:
        """Whether the innermost element ends, without its end tag, where this one starts."""
        name, role, *_ = self._stack[-1]
        if name == "head":
            return tag not in _CONTINUES_HEAD
        if name in ("rt", "rp"):
            return tag in ("rt", "rp", "rb")
        if name in ("td", "th"):
            return tag in ("td", "th", "tr")
        if TAGS.get(tag) not in (BLOCK, HEADING):
            return name == tag == "a"
        is_in_line = TAGS.get(name) != BLOCK and not isinstance(role, Reason)
        return (
            name == "p"
            or name[1:].isdigit()
            or name == tag == "li"
            or bool(self._open["p"] and is_in_line)
        )

    def _close(self, close: int, end: int) -> None:
        name, role, start, inside, is_page = self._stack.pop()
        self._open[name] -= 1
        if is_page or role == CALLOUT:
            first, last = inside - self._shift, min(close, inside + 9999) - self._shift
            if not is_number(self._source[first:last]):
                role = NOTE if role == CALLOUT else role
            elif is_page:
                self._ranges[Reason.RUNNING_HEAD].append((inside, close))
                return
        if role in (INLINE, NAME, LINK):
            self._markup.add_inline(role, start, inside, close, end)
        elif role == Reason.RUBY:  # in a long ruby, a mark follows the reading of its character
            self._ranges[role].append((inside, close))
            self._ranges[CALLOUT].append((start, end))
        elif role != BLOCK:
            self._ranges[role].append((start, end))
