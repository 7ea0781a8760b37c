"""A sheet and a record as the JSON that the scripts read."""

from typing import Any

import numpy as np

from ..corrections.drafts import Draft
from ..corrections.folder import page_starts
from ..corrections.nest import Nest, to_list
from ..corrections.record import Record
from ..corrections.sheet import Sheet
from ..plumbing.arrays import Array
from ..text.characters import LACUNA, without_stand_ins
from ..text.kinds import KINDS, signed_kinds
from ..text.lexicon import is_simplified
from ..text.placing import mark_slots
from ..text.quotations import shapes_of
from ..text.spans import Spans, all_existing_spans
from ..text.text import Text


def page_data(sheet: Sheet) -> dict[str, Any]:
    """A list has an entry for each gap, and a dict only for those that are not as usual."""
    result, text = sheet.result, sheet.result.parsed
    passages, places = text.passages, text.reading_places()
    order = text.reading_order()
    # An editor may have put a mark after the note that follows its character.
    followed = order[
        np.searchsorted(places[order], text.matter.reading_places(text.slots - 1), "right") - 1
    ]
    is_late = (followed != np.arange(passages.size)) & (passages.marks > 0)
    is_late[text.main_size :] = False
    return {
        "name": result.name,
        "draft": sheet.draft.digest,
        "lines": sheet.draft.lines,
        "language": "zh-Hans" if is_simplified(passages.codes) else "zh-Hant",
        "shapes": {KINDS[k].name: _shapes(text, k, result.quotes) for k in signed_kinds()},
        "threshold": sheet.threshold,
        "order": order.tolist() if text.notes else None,
        "starts": passages.bounds[:-1].tolist(),
        "paragraphs": text.first_read_from(text.paragraph_starts).tolist(),
        "firstInNotes": text.main_size,
        "headings": np.flatnonzero(text.headings).tolist(),
        "pages": page_starts(text),
        "lateMarks": dict(
            zip(np.flatnonzero(is_late).tolist(), followed[is_late].tolist(), strict=True)
        ),
        "old": passages.marks.tolist(),
        "proposed": sheet.proposed.tolist(),
        "chances": sheet.chances.tolist(),
        "carried": np.flatnonzero(result.loans.of_gaps >= 0).tolist() if result.loans else [],
        "fixed": np.flatnonzero(sheet.fixed).tolist(),
        "spans": _named(result.spans),
        "oldSpans": _named(all_existing_spans(passages)),
        "looseSpans": [(KINDS[kind].name, *ends) for kind, *ends in Nest(sheet).loose],
        **_around(text.plain, result.marks),
    }


def record_data(record: Record, draft: Draft) -> dict[str, Any]:
    """The page cannot follow a decision from an earlier draft, so it is told where each falls.

    It gets the drafts of those that fall nowhere, to show them and to save them.
    """
    earlier = [each for each in record.decisions.values() if each.draft != draft.digest]
    pieces = {each.id: record.pieces(each, draft) for each in earlier}
    needed = {each.draft for each in earlier if not pieces[each.id]} & record.drafts.keys()
    return {
        "decisions": list(map(vars, record.decisions.values())),
        "followed": {
            key: [{"first": each.first, "last": each.last, "value": each.value} for each in own]
            for key, own in pieces.items()
        },
        "drafts": {digest: record.drafts[digest].lines for digest in needed},
    }


def _named(spans: Spans) -> list[tuple[str, int, int]]:
    return [(KINDS[kind].name, first, last) for kind, first, last in to_list(spans)]


def _around(running: Text, marks: Array) -> dict[str, dict[int, str]]:
    """Return what is shown before each character, for it, between it and its mark, and after.

    The `between` of a gap are the lines without Chinese that follow it; those of -1 come first.
    """
    source, offsets, passages = running.source, running.offsets, running.passages
    slots, ends = mark_slots(running, marks), running.tail_ends(np.arange(passages.size))
    afters, nexts = slots + (passages.marks > 0), np.append(offsets[1:], len(source))
    parts = ("before", "body", "closers", "after", "between")
    around: dict[str, dict[int, str]] = {part: {} for part in parts}

    def show(part: str, gap: int, string: str) -> None:
        if string := without_stand_ins(string).replace("\ufeff", ""):
            around[part][gap] = string

    for gap in np.flatnonzero(ends > offsets + 1).tolist():
        written = source[offsets[gap] : ends[gap]]
        if written[0] == "&":
            written = chr(passages.codes[gap]) + written.partition(";")[2]
        show("body", gap, chr(LACUNA) if written[0] == "(" and "/" in written else written)
    for gap in np.flatnonzero(slots > ends).tolist():
        show("closers", gap, source[ends[gap] : slots[gap]])
    *above, beside = f"{source[: offsets[0]]}.".splitlines()
    show("between", -1, _with_words(above))
    show("before", 0, beside[:-1].lstrip())
    for gap in np.flatnonzero(nexts > afters).tolist():
        last_line_end = "\n" * (gap + 1 == passages.size)
        first, *rest = f"{source[afters[gap] : nexts[gap]]}{last_line_end}.".splitlines()
        show("between", gap, _with_words(rest[:-1]))
        show("after", gap, first if rest else first[:-1])
        show("before", gap + 1, rest[-1][:-1].lstrip() if rest else "")
    return around


def _with_words(lines: list[str]) -> str:
    return "\n".join(line for line in lines if without_stand_ins(line).strip("\ufeff").strip())


def _shapes(text: Text, kind: int, style: str | None) -> list[str]:
    """Return the pair of signs that this text gets at each depth of one kind."""
    return shapes_of(text, Spans.of([(0, 1, kind, d) for d in range(KINDS[kind].levels)]), style)
