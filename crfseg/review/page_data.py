"""A sheet as the JSON that the scripts read. Offsets count code points."""

import base64
import hashlib
from typing import Any

import numpy as np

from ..formats.opening.source_files import SourceFile
from ..plumbing.arrays import Array, count_values, to_string
from ..text.characters import LACUNA, MARKS, without_stand_ins
from ..text.kinds import KINDS, signed_kinds
from ..text.lexicon import fold, is_simplified
from ..text.placing import before_leading_markup, mark_slots
from ..text.quotations import shapes_of
from ..text.spans import Spans, all_existing_spans
from ..text.text import Text
from .sheet import Sheet


def page_data(sheet: Sheet) -> dict[str, Any]:
    """A list has an entry for each gap, and a dict only for those that are not as usual."""
    result, text = sheet.result, sheet.result.parsed
    passages, places = text.passages, text.reading_places()
    order, pages = text.reading_order(), text.first_read_from(text.matter.page_starts)
    # An editor may have put a mark after the note that follows its character.
    followed = order[
        np.searchsorted(places[order], text.matter.reading_places(text.slots - 1), "right") - 1
    ]
    is_late = (followed != np.arange(passages.size)) & (passages.marks > 0)
    is_late[text.main_size :] = False
    return {
        "name": result.name,
        "digest": _digest(text.source.encode("utf-8", "surrogatepass")),
        "reading": _digest(text.offsets.astype("<i8").tobytes()),
        "language": "zh-Hans" if is_simplified(passages.codes) else "zh-Hant",
        "marks": MARKS,
        "shapes": {KINDS[k].letter: _shapes(text, k, result.quotes) for k in signed_kinds()},
        "threshold": sheet.threshold,
        "characters": to_string(passages.codes),
        "variants": _variants(passages.codes),
        "offsets": text.offsets.tolist(),
        "ends": _unusual(text.ends_of(np.arange(passages.size)), text.offsets + 1),
        "order": order.tolist() if text.notes else None,
        "starts": passages.bounds[:-1].tolist(),
        "paragraphs": text.first_read_from(text.paragraph_starts).tolist(),
        "firstInNotes": text.main_size,
        "headings": np.flatnonzero(text.headings).tolist(),
        "pages": list(zip(pages.tolist(), text.matter.page_labels, strict=True)),
        "lateMarks": dict(
            zip(np.flatnonzero(is_late).tolist(), followed[is_late].tolist(), strict=True)
        ),
        "old": passages.marks.tolist(),
        "proposed": sheet.proposed.tolist(),
        "chances": sheet.chances.tolist(),
        "carried": np.flatnonzero(result.loans.of_gaps >= 0).tolist() if result.loans else [],
        "spans": _spans(result.spans),
        "oldSpans": _spans(all_existing_spans(passages)),
        **_around(text.plain, result.marks),
    }


def export_data(sheet: Sheet, file: SourceFile) -> dict[str, Any]:
    """What a page needs besides, to write the file with no server behind it."""
    text = sheet.result.parsed
    running, starts, widths = text.plain, *text.mark_ranges
    openings = before_leading_markup(running.source, running.offsets)
    is_long = widths - starts > 1
    archive = file.archive and [
        {"name": name, "part": file.parts.index(name)}
        if name in file.parts
        else {"name": name, "base64": base64.b64encode(content).decode()}
        for name, content in file.archive.contents.items()
    ]
    return {
        "source": text.source,
        "slots": _unusual(mark_slots(text, sheet.result.marks), text.offsets + 1),
        "openings": _unusual(text.before(openings), text.offsets),
        "longMarks": dict(
            zip(starts[is_long].tolist(), (widths - starts)[is_long].tolist(), strict=True)
        ),
        "archive": archive,
    }


def _around(running: Text, marks: Array) -> dict[str, dict[int, str]]:
    """Return what is shown before each character, for it, between it and its mark, and after."""
    source, offsets, passages = running.source, running.offsets, running.passages
    slots, ends = mark_slots(running, marks), running.tail_ends(np.arange(passages.size))
    afters, nexts = slots + (passages.marks > 0), np.append(offsets[1:], len(source))
    around: dict[str, dict[int, str]] = {"before": {}, "body": {}, "closers": {}, "after": {}}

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
    show("before", 0, f"\n{source[: offsets[0]]}.".splitlines()[-1][:-1].lstrip())
    for gap in np.flatnonzero(nexts > afters).tolist():
        first, *rest = f"{source[afters[gap] : nexts[gap]]}.".splitlines()
        show("after", gap, first if rest else first[:-1])
        show("before", gap + 1, rest[-1][:-1].lstrip() if rest else "")
    return around


def _variants(codes: Array) -> dict[str, str]:
    """For each folded character of the text, all its forms, so that a search finds any of them."""
    forms = np.arange(0x2E80, 0x32000)
    folded = fold(forms)
    chosen = np.flatnonzero((folded != forms) & np.isin(folded, count_values(fold(codes))[0]))
    groups: dict[str, str] = {}
    for form, target in zip(to_string(forms[chosen]), to_string(folded[chosen]), strict=True):
        groups[target] = groups.get(target, "") + form
    return groups


def _shapes(text: Text, kind: int, style: str | None) -> list[str]:
    """Return the pair of signs that this text gets at each depth of one kind."""
    return shapes_of(text, Spans.of([(0, 1, kind, d) for d in range(KINDS[kind].levels)]), style)


def _spans(spans: Spans) -> list[tuple[str, int, int]]:
    letters = spans.column("letter").tolist()
    return list(zip(letters, spans.starts.tolist(), (spans.ends - 1).tolist(), strict=True))


def _unusual(values: Array, usual: Array) -> dict[int, int]:
    at = np.flatnonzero(values != usual)
    return dict(zip(at.tolist(), values[at].tolist(), strict=True))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
