"""Word files. Only what is in a run's text is shown, so a new mark takes its run's formatting."""

import re
from itertools import groupby

import numpy as np

from ..catalogue import Reading
from ..layout import Layout, to_ranges, within
from ..opening.archives import parts_of
from ..reasons import Reason
from . import word_styles
from .markup import (
    BOUNDARY,
    CLOSING,
    HEADING,
    LINE_BREAK,
    LINK,
    NAME,
    NOTE,
    OPENING,
    TEXT,
    VERBATIM,
    Markup,
    Role,
    is_number,
    roles,
)
from .word_fields import fields_in, glyphs_in, overstruck
from .word_parts import Part, prefix_of
from .word_room import OURS
from .word_styles import Look, Styles, looks_in

_ELEMENTS = roles(
    {
        NOTE: "footnote endnote txbxContent",
        LINE_BREAK: "br cr",
        LINK: "hyperlink",
        NAME: "ruby",
        Reason.DELETED: "del moveFrom",
        Reason.RUBY: "rt",
        Reason.OTHER_READING: ":Fallback",  # a copy of a text box, for older programs
        Reason.CODE: ":oMath",
    }
)
# The result of any other field is text. Word writes it afresh, and would lose a mark inside it.
_FIELDS = roles(
    {
        LINK: "HYPERLINK",
        Reason.NAVIGATION: "TOC INDEX",
        Reason.CALLOUT: "NOTEREF",
        Reason.RUNNING_HEAD: "PAGE NUMPAGES PAGEREF",
    }
)


def read_word(layout: Layout, _reading: Reading) -> None:
    markup, tabs, styles = Markup(), [], Styles()
    for text, start in parts_of(layout.source):
        part = Part.parse(layout.source, text, start)
        if part.names[0] == "styles":
            styles = Styles(part)
            continue
        _find_text(part, markup)
        _find_elements(part, markup)
        _find_fields(part, markup)
        _find_looks(part, looks_in(part, styles), markup)
        tabs += [part.tree.span(n) for n in part.find("tab") if part.above(n, "r") is not None]
    markup.apply(layout, flowing=False)
    ranges, skipped = to_ranges(tabs), [r for each in layout.reasons.values() for r in each]
    layout.stand_in(ranges[:, ~within(ranges[0], skipped)], ord("\t"))


def word_structure(source: str) -> list[str]:
    """Return all but what is in the runs' text."""

    def emptied(part: str) -> str:
        w = prefix_of(part)
        return "".join(
            re.split(rf"(<{w}t(?:\s[^<>]*)?(?<!/)>)(?:[^<]++|<!\[CDATA\[(?s:.*?)\]\]>)*+", part)
        )

    return [emptied(part) for part, _ in parts_of(source)]


def _find_text(part: Part, markup: Markup) -> None:
    tree, ranges, texts = part.tree, markup.ranges, part.find("t")
    pieces = tree.texts[np.isin(tree.texts[:, 2], texts)]
    for role, in_cdata in ((TEXT, 0), (VERBATIM, 1)):
        ranges[role] += zip(*pieces[pieces[:, 3] == in_cdata, :2].T.tolist(), strict=True)
    for start, inside, close, end in tree.bounds[texts].tolist() if OURS in part.source else ():
        if part.source.endswith(OURS, start, inside):
            ranges[CLOSING].append((start, inside))
            ranges[OPENING].append((close, end))
    # Where the end of a paragraph is a tracked deletion, it runs on into the next.
    joined = {part.above(n, "rPr", "pPr", "p") for n in part.find("del")}
    paragraphs = tree.bounds[[n for n in part.find("p") if n not in joined]]
    ends = paragraphs[:, 3]
    ranges[BOUNDARY] += zip((ends - 1).tolist(), ends.tolist(), strict=True)


def _find_elements(part: Part, markup: Markup) -> None:
    for element in part.find(*_ELEMENTS):
        name, span = part.names[element], part.tree.span(element)
        markup.ranges[_ELEMENTS[name]].append(span)
        if name in ("footnote", "endnote"):
            markup.footnotes[name + part.value(element, "id")] = span
    for element in part.find("footnoteReference", "endnoteReference"):
        kind = part.names[element].removesuffix("Reference")
        markup.callouts[kind + part.value(element, "id")] = part.tree.span(element)[0]
    for element, reading in glyphs_in(part).items():
        paragraph = part.enclosing(element, "p")
        if reading or (paragraph is not None and not is_number(part.content(paragraph))):
            markup.add_glyph(*part.tree.span(element), reading)


def _find_fields(part: Part, markup: Markup) -> None:
    for field in fields_in(part):
        span = part.tree.span(field.first)[0], part.tree.span(field.last)[1]
        markup.ranges[_FIELDS.get(field.kind, NAME)].append(span)
        markup.ranges[TEXT] += [(place, place + 1) for place in overstruck(part, field)]


def _find_looks(part: Part, looks: dict[int, Look], markup: Markup) -> None:
    """Runs in a row that look alike are one note or callout, however Word has cut them up."""
    headings = (n for n, look in looks.items() if look.get(word_styles.HEADING))
    markup.ranges[HEADING] += [part.tree.span(n) for n in headings if part.names[n] == "p"]
    if all(_role_of(look) is None for look in looks.values()):
        return

    def placed(run: int) -> tuple[int | None, Role | None]:
        paragraph = part.enclosing(run, "p")
        return paragraph, _role_of(looks.get(paragraph or 0, {}) | looks.get(run, {}))

    holders = (part.above(n, "r") for n in part.find("t", "sym", "instrText", "drawing", "ruby"))
    for (_, role), group in groupby((run for run in holders if run is not None), placed):
        if role is not None:
            runs = list(group)
            if role == Reason.CALLOUT and not all(is_number(part.content(n)) for n in runs):
                role = NOTE
            start, end = part.tree.span(runs[0])[0], max(part.tree.span(n)[1] for n in runs)
            markup.ranges[role].append((start, end))


def _role_of(look: Look) -> Role | None:
    if look.get(word_styles.HIDDEN):
        return Reason.HIDDEN
    if look.get(word_styles.RAISED):
        return Reason.CALLOUT
    return NOTE if look.get(word_styles.SMALL) else None
