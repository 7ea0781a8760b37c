"""Quoted speech and quoted words, and the shapes of their signs."""

from functools import cache

import numpy as np

from ..plumbing.arrays import Array, count_values, to_codes
from .characters import COLON, COMMA, NO_MARK, SENTENCE_ENDS, STOP, member_flags
from .gaps import (
    BEFORE_QUOTES,
    FREE,
    MOST_QUOTES_BEFORE,
    Gaps,
    has_mark_order,
    sign_counts,
    to_layout,
)
from .kinds import CLOSING, QUOTES, signed_kinds
from .lexicon import fold
from .passages import Passages
from .spans import Spans, existing_spans
from .text import Text

_LONGEST_WORD = 3
_VERBS_OF_SAYING = "曰云"
_CHANCE_AROUND_SPEECH = 0.9


def is_speech(quotes: Spans, marks: Array, passages: Passages) -> Array:
    """Which quotations take their last mark inside: as an edition has it, or if it ends speech."""
    breaks = np.flatnonzero(marks)
    has_inner = np.searchsorted(breaks, quotes.ends - 1) > np.searchsorted(breaks, quotes.starts)
    before = marks[quotes.starts - 1]
    before[np.isin(quotes.starts, passages.bounds)] = STOP
    stands_apart = (before == COLON) | ((before > 0) & ~_is_short(quotes))
    ends_sentence = np.isin(marks[quotes.ends - 1], SENTENCE_ENDS)
    is_inside = ends_sentence & (has_inner | stands_apart)
    said = passages.gaps.layout[quotes.ends - 1]
    if (is_known := has_mark_order(said) & (marks[quotes.ends - 1] > 0)).any():
        deepest = np.zeros(passages.size + 1, int)
        np.maximum.at(deepest, quotes.ends, quotes.depths * (quotes.kinds == QUOTES))
        closed_before = deepest[quotes.ends] - quotes.depths
        is_inside[is_known] = (closed_before + BEFORE_QUOTES >= said)[is_known]
    return quotes.column("speech") & is_inside


def with_mark_order(edition: Text) -> Text:
    """Note on which side of its closing quotation marks an edition has each mark."""
    gaps, running = edition.passages.gaps, edition.plain
    if not gaps.closes.any():
        return edition
    at = np.flatnonzero((sign_counts(gaps.closes, QUOTES) > 0) & (gaps.marks > 0) & ~gaps.sealed)
    is_closing = member_flags(signed_kinds()[QUOTES].forms[CLOSING]).take(to_codes(running.source))
    counts = np.searchsorted(np.flatnonzero(is_closing), [running.offsets[at], running.slots[at]])
    layout = gaps.layout.copy()
    layout[at] = BEFORE_QUOTES + np.minimum(counts[1] - counts[0], MOST_QUOTES_BEFORE)
    return edition.with_gaps(gaps._replace(layout=layout))


def with_breaks_around_speech(passages: Passages) -> Gaps:
    """Return the gaps, with a break made likely at both ends of what is quoted after 曰."""
    said = _said(passages)
    said = said.take(~_is_short(said))
    at = np.setdiff1d(np.append(said.starts, said.ends) - 1, passages.lasts)
    layout = passages.gaps.layout.copy()
    layout[at[layout[at] == FREE]] = to_layout(np.array(_CHANCE_AROUND_SPEECH))
    return passages.gaps._replace(layout=layout)


def fit_marks_to_quotes(marks: Array, passages: Passages) -> None:
    """Fit new marks to what is quoted after 曰: speech ends a sentence, a word has no colon."""
    if not passages.gaps.opens.any():
        return
    said, is_new = _said(passages), passages.marks == NO_MARK
    verbs, lasts = said.starts - 1, said.ends - 1
    is_word = _is_short(said) & ~np.isin(marks[lasts], SENTENCE_ENDS)
    marks[verbs[is_word & is_new[verbs]]] = NO_MARK
    marks[verbs[~is_word & is_new[verbs] & (marks[verbs] == COMMA)]] = COLON
    is_open = is_new[lasts] & (marks[lasts] > 0) & ~np.isin(marks[lasts], SENTENCE_ENDS)
    marks[lasts[is_open & ~is_word & (marks[verbs] == COLON)]] = STOP


def shapes_of(text: Text, spans: Spans, style: str | None) -> list[str]:
    """Return the two signs of each span: in the style named, or the text's own, or its script's."""
    passages = text.passages
    if style is None:
        forms = count_values(passages.codes)[0]
        votes = _script_votes(forms)[np.searchsorted(forms, passages.codes)]
        firsts = text.text_bounds[:-1]
        totals = np.add.reduceat(votes, passages.bounds[firsts], dtype=np.int64)
        running = text.plain
        opened = np.flatnonzero(passages.gaps.opens)
        before = to_codes(running.source)[running.offsets[opened] - 1]
        own = member_flags("「『")[before].astype(int) - member_flags("“‘")[before]
        owners = np.searchsorted(passages.bounds[firsts], [*opened, *spans.starts], "right") - 1
        in_use = np.bincount(owners[: len(opened)], own, len(firsts))
        is_corner = np.where(in_use, in_use > 0, totals >= 0)[owners[len(opened) :]]
    else:
        is_corner = np.full(len(spans.starts), style == "corner")
    rows = zip(spans.kinds.tolist(), spans.depths.tolist(), is_corner.tolist(), strict=True)
    signs = signed_kinds()
    return [signs[kind].written(depth, corner=corner) for kind, depth, corner in rows]


def _script_votes(forms: Array) -> Array:
    return np.array([_script_vote(form) for form in forms.tolist()], np.int8)


@cache
def _script_vote(form: int) -> int:
    """1 for a form that only traditional text has, -1 for one that only simplified text has."""
    in_big5, in_gb = (bool(chr(form).encode(codec, "ignore")) for codec in ("big5", "gb2312"))
    return int(in_big5 and not in_gb and fold(np.array(form)) != form) - (in_gb and not in_big5)


def is_run_in(spans: Spans, passages: Passages) -> Array:
    """Which are speech after 曰 that lacks a break at an end. A second run would add that break."""
    breaks = passages.break_mask()
    is_set_off = breaks[spans.starts - 1] & breaks[spans.ends - 1]
    return (
        spans.column("speech") & _follows_saying(spans, passages) & ~_is_short(spans) & ~is_set_off
    )


def _said(passages: Passages) -> Spans:
    quotes = existing_spans(passages, QUOTES)[0]
    return quotes.take(_follows_saying(quotes, passages))


def _follows_saying(quotes: Spans, passages: Passages) -> Array:
    is_verb = member_flags(_VERBS_OF_SAYING)[fold(passages.codes[quotes.starts - 1])]
    return is_verb & ~np.isin(quotes.starts, passages.bounds)


def _is_short(quotes: Spans) -> Array:
    return quotes.ends - quotes.starts <= _LONGEST_WORD
