"""The result that follows from a machine's sheet and a record.

A correction outranks what was accepted with a paragraph, which outranks the machine. The page has
to show the same with no server behind it: see scripts/standing.js, which a test holds to this.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..plumbing.arrays import Array, to_codes
from ..text.gaps import FREE, SEALED
from ..text.kinds import KINDS
from ..text.segmentation import PROOFREADER, Loans, Segmentation
from ..text.spans import Spans
from .decisions import AS_IN_SOURCE, CHECKED, HEADING, MARK, MARK_NAMES, SCALE, THRESHOLD, Decision
from .nest import Nest, Span, to_list
from .record import Record
from .sheet import Sheet, heading_mask


class Applied(NamedTuple):
    result: Segmentation
    checked_at: Array  # for each character, the time of its check, or -1
    conflicts: list[Decision]  # corrections that another decision overrules
    aside: list[Decision]  # those that have no place in the text as it is


def applied(sheet: Sheet, record: Record) -> Applied:
    pieces, aside = record.placed(sheet.draft)
    standing = _Standing(sheet, sorted(pieces, key=lambda piece: piece.rank))
    checked_at = np.array([*(check.time for check in standing.checks), -1])[standing.checkers]
    return Applied(standing.result(), checked_at, standing.conflicts, aside + standing.unfit)


class _Standing:
    def __init__(self, sheet: Sheet, ranked: list[Decision]) -> None:
        self.sheet, self.nest = sheet, Nest(sheet)
        self.old = sheet.result.parsed.passages.marks
        self.was_heading = heading_mask(sheet.result.parsed)
        self.numbers = {kind.name: number for number, kind in KINDS.items()}
        # A slider's place means nothing on a sheet that was made with another threshold.
        sliders = (each.value for each in ranked if each.kind == THRESHOLD)
        moved = (slider["to"] for slider in sliders if slider["from"] in (0, sheet.threshold))
        self.threshold = next(moved, sheet.threshold)
        self._take_checks([each for each in ranked if each.kind == CHECKED])
        self.said: dict[tuple[str, int, int], Any] = {}
        self.spans: dict[Span, float] = {}  # each with its chance
        self.conflicts: list[Decision] = []
        self.unfit: list[Decision] = []
        for decision in ranked:
            if decision.is_correction:
                self._take_correction(decision)

    def result(self) -> Segmentation:
        text = self.sheet.result.parsed
        is_heading = self.was_heading.copy()
        for (kind, first, last), value in reversed(self.said.items()):
            if kind == HEADING:
                is_heading[first : last + 1] = value
        for span in self.accepted_spans:
            self._offer(span, 1.0)
        marks, chances = self._marks(is_heading)
        self._take_machine_spans(marks, is_heading)
        gaps = text.passages.gaps
        layout = np.where(is_heading, SEALED, np.where(self.was_heading, FREE, gaps.layout))
        order = sorted(self.spans, key=lambda span: (span.first, -span.last, span.kind))
        spans = Spans.of([(s.first, s.last + 1, s.kind, self.nest.depth(s)) for s in order])
        return replace(
            self.sheet.result,
            parsed=text.with_gaps(gaps._replace(layout=layout.astype(np.uint8))),
            marks=marks,
            probabilities=chances,
            spans=spans._replace(chances=np.array([self.spans[s] for s in order], np.float32)),
            loans=self._loans(marks, order),
            checked=float(np.mean(self.checkers >= 0)),
        )

    def _loans(self, marks: Array, spans: list[Span]) -> Loans | None:
        """A mark is the proofreader's if they set it, or accepted one that no machine now gives."""
        result = self.sheet.result
        if not (result.loans or self.said or self.checks):
            return None
        loans = result.loans or Loans([], np.full(len(marks), -1), np.zeros(0, int), 0)
        of_gaps = np.where(marks == result.marks, loans.of_gaps, -1)
        is_own = (self.checkers >= 0) & (marks != result.marks)
        is_own[[gap for kind, gap, _ in self.said if kind == MARK]] = True
        found = dict.fromkeys(to_list(result.spans), -1)
        found |= zip(found, loans.of_spans.tolist(), strict=False)
        return loans._replace(
            of_gaps=np.where(is_own, PROOFREADER, of_gaps),
            of_spans=np.array([found.get(span, PROOFREADER) for span in spans], int),
        )

    def _take_checks(self, checks: list[Decision]) -> None:
        self.checks, self.checkers = checks, np.full(len(self.old), -1)
        self.accepted = self.old.copy()
        for number, check in reversed(list(enumerate(checks))):
            part, codes = slice(check.first, check.last + 1), to_codes(check.value["marks"])
            self.checkers[part] = number
            is_own = (codes == ord(AS_IN_SOURCE)) | self.sheet.fixed[part]
            self.accepted[part] = np.where(is_own, self.old[part], codes - ord("0"))
        self.accepted_spans = dict.fromkeys(
            Span(self.numbers[kind], first, last)
            for number, check in enumerate(checks)
            for kind, first, last in check.value["spans"]
            if kind in self.numbers and last < len(self.old) and self.checkers[first] == number
        )

    def _take_correction(self, decision: Decision) -> None:
        key, value = (decision.kind, decision.first, decision.last), decision.value
        span = Span(self.numbers.get(decision.kind, -1), *key[1:])
        adds = span.kind >= 0 and value
        if adds and span in self.nest.of_source:
            return
        if decision.kind == MARK:
            fits = not self.sheet.fixed[span.first] or value == MARK_NAMES[self.old[span.first]]
        elif adds:
            fits = self.nest.suits_source(span)
        else:
            fits = span.kind >= 0 or decision.kind == HEADING
        if not fits:
            self.unfit.append(decision)
        elif key in self.said:
            self.conflicts += [decision] * (self.said[key] != value)
        elif self._is_held_back(decision, span) or (adds and not self.nest.has_room(span)):
            self.conflicts.append(decision)
        else:
            self.said[key] = value
            if adds:
                self.nest.add(span)
                self.spans[span] = 1.0

    def _is_held_back(self, decision: Decision, span: Span) -> bool:
        """Checked text changes only on purpose, and so not by a merge."""
        if (number := self.checkers[decision.first]) < 0:
            return False
        check = self.checks[number]
        if check.distance >= decision.distance or check.author == decision.author:
            return False
        if decision.kind == MARK:
            return bool(decision.value != MARK_NAMES[self.accepted[decision.first]])
        if decision.kind == HEADING:
            return bool(decision.value != self.was_heading[decision.first])
        return bool(decision.value != (span in self.accepted_spans))

    def _offer(self, span: Span, chance: float, *, is_machines: bool = False) -> None:
        is_free = (KINDS[span.kind].name, span.first, span.last) not in self.said
        if is_free and (is_machines or self.nest.suits_source(span)) and self.nest.has_room(span):
            self.nest.add(span)
            self.spans[span] = chance

    def _marks(self, is_heading: Array) -> tuple[Array, Array]:
        sheet, is_checked = self.sheet, self.checkers >= 0
        is_closed = is_heading | sheet.fixed
        for span in self.spans:
            if not KINDS[span.kind].holds_marks:
                is_closed[span.first : span.last] = True
        is_break = (sheet.chances >= self.threshold) | (self.old > 0)
        marks = np.where(is_closed, self.old, sheet.proposed * is_break)
        marks = np.where(is_checked, self.accepted, marks)
        chances = np.where(self.was_heading, sheet.chances / SCALE, sheet.result.probabilities)
        chances = np.where(is_closed | is_checked, marks > 0, chances)
        for (kind, gap, _), value in self.said.items():
            if kind == MARK:
                marks[gap], chances[gap] = MARK_NAMES.index(value), bool(value)
        return marks, chances

    def _take_machine_spans(self, marks: Array, is_heading: Array) -> None:
        """A check settles all signs, but only those other kinds that were shown at the time."""
        found = self.sheet.result.spans
        for span, chance in zip(to_list(found), found.chances.tolist(), strict=True):
            kind, number = KINDS[span.kind], self.checkers[span.first]
            if kind.signs:
                is_settled = number >= 0 or is_heading[span.first]
            else:
                is_settled = number >= 0 and kind.name in self.checks[number].value["kinds"]
            if not is_settled and (kind.holds_marks or not marks[span.first : span.last].any()):
                self._offer(span, chance, is_machines=True)
