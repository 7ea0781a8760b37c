"""A reading edition in TEI, for corpus tools: with sentences, and the origin of each mark."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from ..text.characters import MARKS, SENTENCE_ENDS
from ..text.kinds import CLOSING, sign_forms
from ..version import VERSION
from .chapters import HEADING, PARAGRAPH, PUNCTUATION, Chapter, Stretch
from .contents import colophon_of, entries, is_simplified

_ENDS = {MARKS[mark - 1] for mark in SENTENCE_ENDS} | set("?!｡")
_MAY_FOLLOW_AN_END = _ENDS | set(sign_forms(CLOSING) + "）)")


def to_tei(title: str, chapters: Sequence[Chapter]) -> bytes:
    blocks = [entry.block for entry in entries(chapters)]
    origins = {s.added.origin: None for block in blocks for s in block.stretches if s.added}
    ids = {origin: f"by{number}" for number, origin in enumerate(origins, 1)}
    divisions: list[list[str]] = []
    for block in blocks:
        if block.kind == HEADING or not divisions:
            divisions.append([])
        if block.kind == HEADING:
            divisions[-1].append(f"<head>{_phrases(block.stretches, ids)}</head>")
        elif block.kind == PARAGRAPH:
            divisions[-1].append(f"<p>{_sentences(block.stretches, ids)}</p>")
        else:
            divisions[-1].append(f'<ab type="{block.kind}">{_phrases(block.stretches, ids)}</ab>')
    body = "".join("<div>\n{}\n</div>\n".format("\n".join(own)) for own in divisions or [["<p/>"]])
    makers = "".join(
        f'<respStmt xml:id="{ids[origin]}"><resp>punctuation</resp>'
        f"<name>{escape(origin)}</name></respStmt>\n"
        for origin in ids
    )
    files = "".join(f"<bibl>{escape(chapter.title)}</bibl>" for chapter in chapters)
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader>
<fileDesc>
<titleStmt><title>{escape(title)}</title>
{makers}</titleStmt>
<publicationStmt><p>Written by crfseg {VERSION}.</p></publicationStmt>
<sourceDesc>{files}</sourceDesc>
</fileDesc>
<encodingDesc><editorialDecl><p>{escape(colophon_of(chapters)[1])}</p></editorialDecl></encodingDesc>
</teiHeader>
<text xml:lang="lzh-{"Hans" if is_simplified(chapters) else "Hant"}">
<body>
{body}</body>
</text>
</TEI>
""".encode()


def _sentences(stretches: list[Stretch], ids: dict[str, str], *, in_note: bool = False) -> str:
    """A note or a page that comes between two sentences belongs to neither."""
    parts = []
    for own in _cut_after_ends(stretches, in_note):
        first = next((n for n, s in enumerate(own) if _is_running(s, in_note)), len(own))
        parts.append(_phrases(own[:first], ids, in_note=in_note))
        if own[first:]:
            parts.append(f"<s>{_phrases(own[first:], ids, in_note=in_note)}</s>")
    return "".join(parts)


def _cut_after_ends(stretches: list[Stretch], in_note: bool) -> Iterator[list[Stretch]]:
    start, has_ended = 0, False
    for number, stretch in enumerate(stretches):
        is_running = _is_running(stretch, in_note)
        if has_ended and not (is_running and stretch.text in _MAY_FOLLOW_AN_END):
            yield stretches[start:number]
            start, has_ended = number, False
        has_ended = has_ended or (is_running and stretch.text in _ENDS)
    yield stretches[start:]


def _is_running(stretch: Stretch, in_note: bool) -> bool:
    return not stretch.page and stretch.is_note == in_note


def _phrases(stretches: list[Stretch], ids: dict[str, str], *, in_note: bool = False) -> str:
    """A name is one element, also around a note or a page that interrupts it."""
    lasts = {s.span: n for n, s in enumerate(stretches) if s.kind and _is_running(s, in_note)}
    parts, number = [], 0
    while number < len(stretches):
        first, last = stretches[number], number
        if first.kind and _is_running(first, in_note):
            last = lasts[first.span]
            content = _inline(stretches[number : last + 1], ids, in_note)
            parts.append(f"<{first.kind.tag}{_dating(first.years)}>{content}</{first.kind.tag}>")
        else:
            while last + 1 < len(stretches) and not (
                stretches[last + 1].kind and _is_running(stretches[last + 1], in_note)
            ):
                last += 1
            parts.append(_inline(stretches[number : last + 1], ids, in_note))
        number = last + 1
    return "".join(parts)


def _inline(stretches: list[Stretch], ids: dict[str, str], in_note: bool) -> str:
    parts = []
    for is_note, own in groupby(stretches, lambda stretch: stretch.is_note and not in_note):
        if is_note:
            parts.append(f'<note place="inline">{_sentences(list(own), ids, in_note=True)}</note>')
        else:
            parts += (_stretch(stretch, ids) for stretch in own)
    return "".join(parts)


def _stretch(stretch: Stretch, ids: dict[str, str]) -> str:
    text = escape(stretch.text)
    if stretch.page:
        return f'<pb n="{escape(stretch.page)}"/>'
    if added := stretch.added:
        return f'<pc resp="#{ids[added.origin]}" cert="{added.chance:.2f}">{text}</pc>'
    if stretch.glyph:
        return f'<g n="{escape(stretch.glyph)}">{text}</g>'
    return f"<pc>{text}</pc>" if stretch.text in PUNCTUATION else text


def _dating(years: Sequence[int]) -> str:
    """TEI, as we do, has no year 0."""
    shown = [f"{year:0{4 + (year < 0)}}" for year in years]
    if len(shown) < 2:
        return "".join(f' when="{year}"' for year in shown)
    return f' notBefore="{shown[0]}" notAfter="{shown[-1]}" n="{" ".join(map(str, years))}"'
