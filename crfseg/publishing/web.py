"""A reading edition as one HTML page, with no script."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from .chapters import BYLINE, Chapter, Stretch
from .contents import Entry, contents_title, entries, is_simplified


def to_html(title: str, chapters: Sequence[Chapter], *, vertical: bool) -> bytes:
    parts, style = entries(chapters), Path(__file__).with_name("edition.css").read_text("utf-8")
    links = "".join(
        f'<li class="level{level}"><a href="#{anchor}">{escape(block.plain)}</a></li>\n'
        for block, level, anchor in parts
        if level
    )
    contents = links and f"<nav><h2>{contents_title(chapters)}</h2>\n<ol>\n{links}</ol></nav>\n"
    page = f"""<!DOCTYPE html>
<html lang="zh-{"Hans" if is_simplified(chapters) else "Hant"}"{' class="vertical"' * vertical}>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>
{style}</style>
</head>
<body>
<h1>{escape(title)}</h1>
{contents}<main>
{"".join(map(_block, parts))}</main>
</body>
</html>
"""
    return page.encode()


def _block(entry: Entry) -> str:
    content = "".join(map(_stretch, entry.block.stretches))
    if entry.level:
        return f'<h{entry.level + 1} id="{entry.anchor}">{content}</h{entry.level + 1}>\n'
    return (
        f'<p class="byline">{content}</p>\n'
        if entry.block.kind == BYLINE
        else f"<p>{content}</p>\n"
    )


def _stretch(stretch: Stretch) -> str:
    if stretch.page:  # as an attribute, so that a search or a copy reads across it
        return f'<span class="page" role="doc-pagebreak" title="{escape(stretch.page)}"></span>'
    content = escape(stretch.text)
    if stretch.glyph:
        content = f'<span class="glyph" title="{escape(stretch.glyph)}">{content}</span>'
    if stretch.kind and stretch.is_underlined:
        content = f'<u class="{stretch.kind.name}">{content}</u>'
    return f"<small>{content}</small>" if stretch.is_note else content
