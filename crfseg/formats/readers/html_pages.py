"""HTML as browsers take it: end tags may be missing, and scripts may hold anything."""

import re
from collections import Counter
from html.parser import HTMLParser

from ...errors import InputError
from ..catalogue import Reading
from ..layout import Layout
from .markup import BOUNDARY, CLOSING, HEADING, LINE_BREAK, NOTE, SKIPPED, TEXT, VERBATIM, Markup
from .xml_tree import declare_utf8

_Attributes = list[tuple[str, str | None]]
_INLINE, _BLOCK, _CALLOUT = range(-3, 0)
_VOID = frozenset(
    "area base br col embed hr img input link meta param source track wbr".split()  # noqa: SIM905
)
_ROLES = {
    name: role
    for role, names in {
        _BLOCK: "html body address article aside blockquote center dd details dialog div dl dt "
        "fieldset figure footer form header hgroup hr li main ol p pre section table tbody td "
        "tfoot thead tr ul",
        HEADING: "h1 h2 h3 h4 h5 h6 th caption figcaption legend summary",
        NOTE: "small sub",
        _CALLOUT: "sup",
        SKIPPED: "head title script style template noscript textarea select button nav svg math "
        "code kbd rt rp del iframe",
    }.items()
    for name in names.split()
}
_NOTE_CLASS = re.compile(r"note|zhu\b|comment|annot|gloss|small|[注註]", re.IGNORECASE)
_SKIPPED_CLASS = re.compile(r"editsection|pagenum|pagebreak", re.IGNORECASE)
_CONTINUES_HEAD = {"title", "script", "style", "template", "noscript", "meta", "link", "base"}
_CHARSET = re.compile(r"""(<meta\s[^<>]*?charset\s*=\s*["']?)(?!utf-8\b)[\w.:-]+""", re.IGNORECASE)


def read_html(layout: Layout, _reading: Reading) -> None:
    markup = Markup()
    find_html(layout.source, markup)
    markup.apply(layout, flowing=True)


def find_html(source: str, markup: Markup, shift: int = 0) -> None:
    try:
        _Parser(source, markup, shift).run()
    except AssertionError as error:  # how the parser rejects a marked section
        raise InputError(f"it cannot be read as HTML: {error}") from None


def declare_html_utf8(page: str) -> str:
    """Keep what the page says of its encoding true when it is written as UTF-8."""
    return _CHARSET.sub(r"\1utf-8", declare_utf8(page), count=1)


class _Parser(HTMLParser):
    def __init__(self, source: str, markup: Markup, shift: int) -> None:
        super().__init__()
        self._source, self._ranges, self._shift = source, markup.ranges, shift
        self._pages = markup.pages
        self._lines = [0, 0, *(found.end() for found in re.finditer("\n", source))]
        self._stack: list[tuple[str, int, int]] = []  # name, role, start
        self._open: Counter[str] = Counter()
        self._text_from: int | None = None

    def run(self) -> None:
        # What is left after `feed` is text, or a tag that never ends and that browsers drop.
        self.feed(self._source)
        rest, end = self._arrive(), len(self._source) + self._shift
        if not self._source.startswith("<", rest - self._shift):
            self._ranges[TEXT].append((rest, end))
        while self._stack:
            self._close(end, end)

    def handle_data(self, _data: str) -> None:
        self._text_from = self._arrive()

    def handle_comment(self, _data: str) -> None:
        self._arrive()

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def handle_starttag(self, tag: str, attrs: _Attributes) -> None:
        start = self._arrive()
        end, role = start + len(self.get_starttag_text() or ""), _role(tag, attrs)
        while self._stack and self._is_ended_by(tag):
            self._close(start, start)
        if _ROLES.get(tag) in (_BLOCK, HEADING):
            self._ranges[BOUNDARY].append((start, end))
        if role == SKIPPED and "pagebreak" in " ".join(v or "" for _, v in attrs):
            given = dict(attrs)
            self._pages.append(
                (start, given.get("title") or given.get("aria-label") or given.get("id") or "")
            )
        if tag == "br":
            self._ranges[LINE_BREAK].append((start, end))
        if tag not in _VOID:
            self._stack.append((tag, role, start))
            self._open[tag] += 1

    def handle_startendtag(self, tag: str, attrs: _Attributes) -> None:
        self.handle_starttag(tag, attrs)
        if tag not in _VOID:
            self._close(start := self._stack[-1][2], start)

    def handle_endtag(self, tag: str) -> None:
        start = self._arrive()
        end = self._source.index(">", start - self._shift) + 1 + self._shift
        if self._open[tag]:
            while self._stack[-1][0] != tag:
                self._close(start, start)
            self._close(start, end)
        if _ROLES.get(tag) in (_BLOCK, HEADING):
            self._ranges[BOUNDARY].append((start, end))

    def _arrive(self) -> int:
        """Return where the parser is, which ends any text before it."""
        line, column = self.getpos()
        here = self._lines[line] + column + self._shift
        if self._text_from is not None:
            self._ranges[VERBATIM if self._open["pre"] else TEXT].append((self._text_from, here))
            self._text_from = None
        return here

    def _is_ended_by(self, tag: str) -> bool:
        """Whether the innermost element ends, without its end tag, where this one starts."""
        name = self._stack[-1][0]
        if name == "head":
            return tag not in _CONTINUES_HEAD
        if name in ("rt", "rp"):
            return tag in ("rt", "rp", "rb")
        if name in ("td", "th"):
            return tag in ("td", "th", "tr")
        if _ROLES.get(tag) not in (_BLOCK, HEADING):
            return False
        return (
            name == "p"
            or name[1:].isdigit()
            or name == tag == "li"
            or bool(
                self._open["p"] and _ROLES.get(name) != _BLOCK and self._stack[-1][1] != SKIPPED
            )
        )

    def _close(self, start: int, end: int) -> None:
        name, role, opened = self._stack.pop()
        self._open[name] -= 1
        if role == _INLINE:
            self._ranges[CLOSING].append((start, end))
        elif role == _CALLOUT:
            self._ranges[CLOSING].append((opened, opened + 1))
            self._ranges[SKIPPED].append((opened + 1, start))
            self._ranges[CLOSING].append((start, end))
        elif role != _BLOCK:
            self._ranges[role].append((opened, end))


def _role(tag: str, attrs: _Attributes) -> int:
    role = _ROLES.get(tag, _INLINE)
    if not attrs or role == SKIPPED:
        return role
    kinds = " ".join(v for name, v in attrs if v and name in ("class", "epub:type", "role"))
    if _SKIPPED_CLASS.search(kinds):
        return SKIPPED
    if role in (_INLINE, _CALLOUT) and _NOTE_CLASS.search(kinds):
        return _CALLOUT if tag == "a" or "ref" in kinds else NOTE
    return role
