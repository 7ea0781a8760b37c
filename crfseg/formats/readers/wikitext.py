"""Wikitext, as Wikisource has it."""

import re
from typing import Any

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from ...errors import InputError
from ..catalogue import Reading
from ..layout import Layout
from ..reasons import Reason
from .markup import (
    BLOCK,
    BOUNDARY,
    CLOSING,
    FIXED,
    GLYPH,
    HEADING,
    INLINE,
    LINE_BREAK,
    LINK,
    NAME,
    NOTE,
    OPENING,
    TEXT,
    Markup,
    Role,
    is_number,
    roles,
    sides_in_text,
)

# An _ANCHOR is a title if it has its line to itself. The tags of a _WRAPPER only say where its
# text is shown, and a mark that followed them would be lost there.
_ANCHOR, _WRAPPER = -2, -1
# The role of the parameter that has a template's text: the first, unless it is in _TEXT_COMES_LAST.
_TEMPLATES = roles(
    {
        NOTE: "*|**|注|註|夾注|夹注|夾註|批|原注|原註|小字|small|smaller|-|annotate"
        "|sk notes|雙行註文|双行注文|分注|refn|efn",
        INLINE: "u|另|另2|參|参|校|別|别|big|larger|x-larger|xx-larger|+|++|b|red|blue|green"
        "|gray|grey|nowrap|lang|color|colour|font color|fontcolor|font|font-size|fs|resize|size"
        "|楷體|楷体|kai|補|补|異體字|异体字|僻字",
        NAME: "ul|du|專|专|propernoun|書|书|wavybookmark|yl|ruby|ruby-zh|udots",
        _ANCHOR: "sk anchor",
        BLOCK: "quote|cquote|blockquote|ppoem|block center|center block|left|indent|hi",
        HEADING: "center|c|right|署名",
        GLYPH: "?|？|!|！|pua|skchar|skchar2|缺字",
        Reason.METADATA: "header|header2|footer|skqs header|skqs footer|novel|novel-f|textquality"
        "|檢索|检索|wikipedia|album header",
    },
    "|",
)
_TEXT_COMES_LAST = {"lang", "font", "font-size", "fs", "resize", "size", "indent", "hi"}
_TEXT_COMES_LAST |= {"color", "colour", "font color", "fontcolor"}
_TAGS = roles(
    {
        NOTE: "ref small sub sup",
        BLOCK: "p div poem blockquote table tr td li dd dt ul ol hr pre",
        HEADING: "h1 h2 h3 h4 h5 h6 th center caption",
        NAME: "ruby",
        _WRAPPER: "onlyinclude includeonly noinclude",
        Reason.RUBY: "rt rp",
        Reason.DELETED: "del s",
        Reason.CODE: "code math syntaxhighlight",
        Reason.MARKUP: "gallery templatestyles references style",
    }
)
_NOT_SHOWN = re.compile(
    r"\s*(?:category|file|image|分[類类]|文件|檔案|[圖图]像|[a-z-]{2,12}(?=:[^|]*$)):",
    re.IGNORECASE,
)
_SMALL_PICTURE = re.compile(r"\|\s*x?(?:[1-3]\d|4[0-8])px\s*[|\]]")
_REDIRECT = re.compile(r"\A\ufeff?\s*#(?:redirect|重定向)[^\r\n]*", re.IGNORECASE)
# What may share a line with a title: more titles, and notes.
_BESIDE_TITLE = re.compile(r"\{\{[^{}]*\}\}|<[^<>]*>|[\s○]")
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
    _walk(_parse(layout.source), 0, markup, layout.source)
    if redirect := _REDIRECT.match(layout.source):
        markup.ranges[HEADING].append(redirect.span())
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
    name = " ".join(str(getattr(node, field)).replace("_", " ").lower().split()) if field else ""
    return name.removeprefix("template:").removeprefix("模板:")


def _walk(code: Wikicode, start: int, markup: Markup, source: str) -> None:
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
            if role == _ANCHOR:
                role = HEADING if _has_own_line(source, start, end) else NAME
            if role in (INLINE, NAME, LINK):
                ranges[OPENING].append((start, inside))
                markup.add_inline(role, start, inside, close, end)
                if isinstance(node, nodes.Wikilink) and node.text is None:
                    ranges[FIXED].append((start, end))
            elif role not in (BLOCK, _WRAPPER):
                ranges[role].append((start, end))
            if role in (BLOCK, HEADING):
                ranges[BOUNDARY] += [(start, inside), (close, end)]
            if content:
                _walk(content, inside, markup, source)
        elif _SMALL_PICTURE.search(written) and sides_in_text(source, start, end):
            markup.add_glyph(start, end, written[:-2].rpartition("|")[2].removeprefix("alt="))
        start = end


def _has_own_line(source: str, start: int, end: int) -> bool:
    before = source[max(start - 200, 0) : start].rpartition("\n")[2]
    return not _BESIDE_TITLE.sub("", before + source[end : end + 2000].partition("\n")[0])


def _shown_part(node: Any, written: str) -> tuple[Role, Wikicode | None, int] | None:
    """Return a node's role, the part of it that a reader sees, and where that begins in it."""
    if isinstance(node, nodes.Wikilink):
        if _NOT_SHOWN.match(written[2:-2]):
            return None
        if node.text is None:
            return LINK, node.title, 2
        return LINK, node.text, len(written) - 2 - len(str(node.text))
    if isinstance(node, nodes.Heading):
        return HEADING, node.title, node.level
    if isinstance(node, nodes.ExternalLink) and node.title:
        return LINK, node.title, len(written) - 1 - len(str(node.title))
    if isinstance(node, nodes.Template):
        return _template_text(node)
    if isinstance(node, nodes.Tag):
        role = LINE_BREAK if _name(node) == "br" else _TAGS.get(_name(node), INLINE)
        if _name(node) == "sup" and is_number(written):
            return Reason.CALLOUT, None, 0
        if node.contents:
            return role, node.contents, written.rindex(str(node.contents))
        return (role, None, len(written)) if role in (LINE_BREAK, BLOCK) else None
    return None


def _template_text(node: Any) -> tuple[Role, Wikicode | None, int]:
    role = _TEMPLATES.get(name := _name(node), Reason.TEMPLATE)
    reached, texts = 2 + len(str(node.name)), []
    for parameter in () if isinstance(role, Reason) else node.params:
        reached += 1 + len(str(parameter))
        if (key := parameter.name.strip()).isdecimal() or key == "text":
            texts.append((role, parameter.value, reached - len(str(parameter.value))))
    if texts:
        return texts[-1 if name in _TEXT_COMES_LAST else 0]
    return (role if role == GLYPH or isinstance(role, Reason) else Reason.TEMPLATE), None, 0
