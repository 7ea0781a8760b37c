"""A reading edition as one HTML page, which needs no other file."""

from collections.abc import Sequence
from html import escape
from itertools import starmap
from pathlib import Path

from .chapters import PARAGRAPH, Chapter, Stretch, with_brackets
from .contents import Entry, colophon_of, contents_title, entries, is_simplified
from .index import Indexed, index_of

# A page of columns runs to the left, and browsers give the wheel and these keys only up and down.
_TURNING = """<script>
addEventListener("wheel", (event) => {
  if (event.ctrlKey || Math.abs(event.deltaX) >= Math.abs(event.deltaY)) return;
  event.preventDefault();
  scrollBy(-event.deltaY * [1, 40, innerWidth][event.deltaMode], 0);
}, { passive: false });
addEventListener("keydown", (event) => {
  const screens = { PageDown: 0.9, PageUp: -0.9, " ": event.shiftKey ? -0.9 : 0.9,
    ArrowDown: 0.1, ArrowUp: -0.1, End: 1e5, Home: -1e5 }[event.key];
  if (!screens || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  scrollBy(-screens * innerWidth, 0);
});
</script>
"""


def to_html(title: str, chapters: Sequence[Chapter], *, vertical: bool) -> bytes:
    parts, style = entries(chapters), Path(__file__).with_name("edition.css").read_text("utf-8")
    chinese, english = map(escape, colophon_of(chapters))
    links = "".join(
        f'<li class="level{level}"><a href="#{anchor}">{escape(block.plain)}</a></li>\n'
        for block, level, anchor in parts
        if level
    )
    contents = links and f"<nav><h2>{contents_title(chapters)}</h2>\n<ol>\n{links}</ol></nav>\n"
    index = index_of(parts)
    page = f"""<!DOCTYPE html>
<html lang="zh-{"Hans" if is_simplified(chapters) else "Hant"}"{' class="vertical"' * vertical}>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, minimum-scale=1">
<title>{escape(title)}</title>
<style>
{style}</style>
</head>
<body>
<h1>{escape(title)}</h1>
<aside class="colophon">{chinese}<br><span lang="en">{english}</span></aside>
{contents}<main>
{"".join(map(_block, parts))}</main>
{"".join(starmap(_index, index.items()))}{_TURNING * vertical}</body>
</html>
"""
    return page.encode()


def _block(entry: Entry) -> str:
    content = "".join(map(_stretch, with_brackets(entry.block.stretches)))
    if entry.level:
        return f'<h{entry.level + 1} id="{entry.anchor}">{content}</h{entry.level + 1}>\n'
    attributes = f' class="{entry.block.kind}"' * (entry.block.kind != PARAGRAPH)
    attributes += f' id="{entry.anchor}"' * any(s.is_underlined for s in entry.block.stretches)
    return f"<p{attributes}>{content}</p>\n"


def _index(title: str, names: list[Indexed]) -> str:
    lines = "".join(
        f"<dt>{escape(name)}</dt><dd>"
        + " ".join(f'<a href="#{anchor}">{escape(place)}</a>' for place, anchor in places.items())
        + "</dd>\n"
        for name, places in names
    )
    return f'<section class="index"><h2>{title}</h2>\n<dl>\n{lines}</dl></section>\n'


def _stretch(stretch: Stretch) -> str:
    if stretch.page:  # as an attribute, so that a search or a copy reads across it
        return f'<span class="page" role="doc-pagebreak" title="{escape(stretch.page)}"></span>'
    content = escape(stretch.text)
    if stretch.is_bracket:
        return f'<span class="bracket">{content}</span>'
    if stretch.glyph:
        content = f'<span class="glyph" title="{escape(stretch.glyph)}">{content}</span>'
    if stretch.kind and stretch.is_underlined:
        content = f'<u class="{stretch.kind.name}">{content}</u>'
    return f"<small>{content}</small>" if stretch.is_note else content
