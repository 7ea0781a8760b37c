"""A result as a reader sees it: paragraphs and headings, with the notes back in their places."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import regex

from ..plumbing.arrays import Array, run_starts, spread, to_codes, to_string
from ..text.characters import (
    CHARACTER,
    CLINGING,
    LEADING,
    LINE_END,
    MARK_FORMS,
    SPACES,
    TAIL,
    WORD,
    classify,
    member_flags,
)
from ..text.kinds import CLOSING, KINDS, OPENING, Kind, sign_forms
from ..text.lexicon import is_simplified
from ..text.matter import BYLINE_WORDING, JUAN
from ..text.name_rows import years_of_names
from ..text.segmentation import Added, Segmentation
from .colophon import Making

PARAGRAPH, HEADING, BYLINE = "paragraph", "heading", "byline"
LISTED = "listed"  # a line of the source's own table of contents
_JUAN_AND_MORE = regex.compile(rf"(.*?{JUAN}\S*)\s(.*)")
PUNCTUATION = frozenset([*MARK_FORMS, *sign_forms(OPENING, CLOSING)])
_CONTROLS = regex.compile(r"[\p{Cc}\p{Cs}\ufffe\uffff]")
_AS_PRINTED = str.maketrans("()", "（）", "/")
_GLYPH_OPENERS = "(&[■⿰⿱⿲⿳⿴⿵⿶⿷⿸⿹⿺⿻"


class Stretch(NamedTuple):
    """Text that is set in one way."""

    text: str
    is_note: bool = False
    glyph: str = ""  # what the source has, where `text` is the character that it stands for
    page: str = ""  # the label of the source's page that begins here; then there is no text
    # The span without signs that it lies in: its kind, and its number in the result's spans.
    kind: Kind | None = None
    span: int = -1
    is_bracket: bool = False  # around a note; the source does not have it
    # Only in a chapter that was made `in_detail`:
    added: Added | None = None  # on a mark or a sign that the source lacks
    years: Sequence[int] = ()  # that a date can mean

    @property
    def is_underlined(self) -> bool:
        return bool(self.kind and self.kind.underlined)


class Block(NamedTuple):
    kind: str
    stretches: list[Stretch]

    @property
    def plain(self) -> str:
        return "".join(stretch.text for stretch in self.stretches if not stretch.is_note).strip()


class Chapter(NamedTuple):
    title: str  # of its file
    blocks: list[Block]
    is_simplified: bool
    book: str  # the title and the juan that its source names, if it does
    juan: str
    making: Making


def to_chapter(result: Segmentation, *, in_detail: bool = False) -> Chapter:
    """With `in_detail`, each mark and sign is a stretch of its own."""
    text = result.parsed
    rendered, positions = result.running_with_marks()
    codes, kinds = classify(rendered)
    shown, places = to_codes(rendered).copy(), text.before(positions)
    in_note = positions >= text.notes_start
    is_heading = np.zeros(len(shown), bool)
    is_heading[kinds == CHARACTER] = np.repeat(text.headings, text.passages.lengths)
    glyphs, dropped = _glyphs(result, rendered, codes, kinds, positions, shown)
    dropped |= member_flags(f"{CLINGING}{LEADING}\ufeff")[shown]
    ends_note = (kinds == LINE_END) & in_note
    dropped |= _stray_spaces(shown, kinds, is_heading) | ends_note
    order = np.flatnonzero(~dropped)
    order = order[np.argsort(text.matter.reading_places(places[order]), kind="stable")]
    marked = np.flatnonzero(np.isin(order, list(glyphs)))
    reached = np.where(kinds[order] == CHARACTER, text.matter.reading_places(places[order]), -1)
    pages = dict(
        zip(
            np.searchsorted(np.maximum.accumulate(reached), text.matter.page_starts).tolist(),
            text.matter.page_labels,
            strict=True,
        )
    )
    added = result.added_in_running() if in_detail else {}
    years = years_of_names(text, result.marks, result.spans) if in_detail else None
    if in_detail:
        marked = np.append(marked, np.flatnonzero(member_flags("".join(PUNCTUATION))[shown[order]]))
    line_ends = np.flatnonzero(kinds[order] == LINE_END)
    spans = _span_numbers(result, positions, np.isin(kinds, (CHARACTER, TAIL)))[order]
    cuts = np.unique(
        np.concatenate(
            [
                run_starts(in_note[order]),
                run_starts(spans),
                marked,
                marked + 1,
                line_ends,
                line_ends + 1,
                list(pages),
                [0, len(order)],
            ]
        )
    ).astype(int)
    string, blocks, stretches, heading = to_string(shown[order]), [], [], False
    for start, end in zip(cuts[:-1].tolist(), cuts[1:].tolist(), strict=True):
        if kinds[first := order[start]] != LINE_END:
            if start in pages:
                stretches.append(Stretch("", page=_CONTROLS.sub("", pages[start])))
            content, glyph = glyphs.get(first, (string[start:end], ""))
            content, glyph = _CONTROLS.sub(" ", content), _CONTROLS.sub("", glyph)
            span = int(spans[start])
            kind = KINDS[result.spans.kinds[span]] if span >= 0 else None
            stretch = Stretch(content, bool(in_note[first]), glyph, kind=kind, span=span)
            if years is not None:
                stretch = stretch._replace(
                    added=added.get(first), years=years[span] if kind else ()
                )
            stretches.append(stretch)
            heading = heading or bool((is_heading[order[start:end]]).any())
        if kinds[first] == LINE_END or end == len(order):
            if any(stretch.text.strip() for stretch in stretches):
                blocks += _headings(stretches) if heading else [Block(PARAGRAPH, stretches)]
            stretches, heading = [], False
    title, book, juan = (
        _CONTROLS.sub("", name)
        for name in (PurePath(result.name).stem, text.matter.title, text.matter.juan)
    )
    return Chapter(title, blocks, is_simplified(text.passages.codes), book, juan, Making.of(result))


def with_brackets(stretches: list[Stretch]) -> Iterator[Stretch]:
    """Put each note in brackets, so that a copy which loses the small type still sets it off."""
    in_note = False
    for stretch in stretches:
        if not stretch.page and stretch.is_note != in_note:
            in_note = stretch.is_note
            yield Stretch("（" if in_note else "）", is_note=True, is_bracket=True)
        yield stretch
    if in_note:
        yield Stretch("）", is_note=True, is_bracket=True)


def _headings(stretches: list[Stretch]) -> list[Block]:
    """The line that opens a juan often has the byline below the title."""
    for number, stretch in enumerate(stretches):
        if (found := _JUAN_AND_MORE.match(stretch.text)) and not stretch.is_note:
            rest = [stretch._replace(text=found[2]), *stretches[number + 1 :]]
            if BYLINE_WORDING.match((byline := Block(BYLINE, rest)).plain):
                return [
                    Block(HEADING, [*stretches[:number], stretch._replace(text=found[1])]),
                    byline,
                ]
    block = Block(HEADING, stretches)
    return [block._replace(kind=BYLINE) if BYLINE_WORDING.match(block.plain) else block]


def _span_numbers(result: Segmentation, positions: Array, is_text: Array) -> Array:
    """For each rendered code point, return the innermost span without signs around it, or -1."""
    spans, numbers = result.spans, np.full(len(positions), -1)
    chosen = np.flatnonzero(~spans.have_signs)
    if len(chosen):
        running = result.parsed.plain
        chosen = chosen[np.argsort((spans.starts - spans.ends)[chosen], kind="stable")]
        starts = running.offsets[spans.starts[chosen]]
        ends = running.tail_ends(spans.ends[chosen] - 1)
        # A new mark or sign shares its position with a neighbour, so go by the text's own.
        own = np.flatnonzero(is_text)
        firsts, afters = np.searchsorted(positions[own], [starts, ends])
        for number, first, last in zip(chosen, own[firsts], own[afters - 1], strict=True):
            numbers[first : last + 1] = number
    return numbers


def _glyphs(
    result: Segmentation, rendered: str, codes: Array, kinds: Array, positions: Array, shown: Array
) -> tuple[dict[int, tuple[str, str]], Array]:
    """Return what each glyph shows and what the source has; and the code points to drop."""
    text, glyphs, dropped = result.parsed, {}, np.zeros(len(shown), bool)
    characters = np.flatnonzero(kinds == CHARACTER)
    described = characters[member_flags(_GLYPH_OPENERS)[shown[characters]]]
    others = np.append(np.flatnonzero((kinds != TAIL) | (shown == ord(CLINGING))), len(kinds))
    ends = others[np.searchsorted(others, described, side="right")]
    for start, end in zip(described.tolist(), ends.tolist(), strict=True):
        if rendered[start] == "&":
            end = rendered.index(";", start) + 1
        if end > start + 1:
            written = rendered[start:end]
            glyphs[start] = chr(codes[start]) if written[0] == "&" else written, written
            if written[0] == "(":  # a note for lost text, or an emendation
                glyphs[start] = written.translate(_AS_PRINTED), ""
            dropped[start + 1 : end] = True
    starts, ends = text.before(positions[characters]), text.after(positions[characters])
    for at in np.flatnonzero(ends - starts > 1).tolist():
        if (written := text.source[starts[at] : ends[at]])[:2] not in ("&#", "\\u"):
            glyphs[characters[at]] = chr(shown[characters[at]]), written[:80]
    return glyphs, dropped


def _stray_spaces(shown: Array, kinds: Array, is_heading: Array) -> Array:
    """One space stays between foreign words, and between the parts of a heading."""
    spaces = np.flatnonzero(member_flags(SPACES)[shown])
    firsts = run_starts(spaces - np.arange(len(spaces)))
    starts, ends = spaces[firsts], spaces[np.append(firsts[1:], len(spaces))[: len(firsts)] - 1] + 1
    before, after = np.maximum(starts - 1, 0), np.minimum(ends, len(shown) - 1)
    is_foreign = (
        (kinds == WORD)
        | ((shown > ord(" ")) & (shown < 0x7F))
        | ((shown >= 0xAC00) & (shown < 0xD7A4))
    )
    stays = is_foreign[before] & (kinds[after] != LINE_END)
    stays |= is_heading[before] & is_heading[after] & (shown[starts] == 0x3000)
    stray = np.zeros(len(shown), bool)
    stray[spread(starts + stays, ends)] = True
    return stray
