"""All the decisions about one text, and where they fall in the text as it now is."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ..plumbing.arrays import Array, run_starts
from .decisions import CHECKED, THRESHOLD, Decision
from .drafts import Draft
from .following import are_alike, follow


@dataclass
class Record:
    decisions: dict[str, Decision] = field(default_factory=dict)  # by their ids
    drafts: dict[str, Draft] = field(default_factory=dict)  # by their digests

    def standing(self) -> list[Decision]:
        return [decision for decision in self.decisions.values() if decision.stands]

    def is_about(self, draft: Draft) -> bool:
        return any(are_alike(own, draft) for own in self.drafts.values())

    def pieces(self, decision: Decision, draft: Draft) -> list[Decision]:
        """Return it by the numbers of `draft`: as nothing if it has no place there just now.

        A check comes in several pieces if text was put into its paragraph, or taken out.
        """
        if decision.kind == THRESHOLD:
            return [decision]
        if decision.draft == draft.digest:
            return [decision] if decision.last < draft.size else []
        old = self.drafts.get(decision.draft)
        if old is None or decision.last >= old.size:
            return []
        places = follow(old, draft)
        if decision.kind == CHECKED:
            return _checked_pieces(decision, places)
        ends = _followed(decision.first, decision.last, places)
        return [replace(decision, first=ends[0], last=ends[1])] if ends else []

    def placed(self, draft: Draft) -> tuple[list[Decision], list[Decision]]:
        """Return the pieces of those that stand, and the corrections that have no place."""
        found = [(decision, self.pieces(decision, draft)) for decision in self.standing()]
        aside = [decision for decision, pieces in found if decision.is_correction and not pieces]
        return [piece for _, pieces in found for piece in pieces], aside


def checked_mask(pieces: list[Decision], size: int) -> Array:
    is_checked = np.zeros(size, bool)
    for piece in pieces:
        if piece.kind == CHECKED:
            is_checked[piece.first : piece.last + 1] = True
    return is_checked


def _followed(first: int, last: int, places: Array) -> tuple[int, int] | None:
    """A run of characters needs both its ends, with what is left of it still between them."""
    own = places[first : last + 1]
    if not len(own) or last >= len(places) or min(own[0], own[-1]) < 0:
        return None
    return (int(own[0]), int(own[-1])) if (np.diff(own[own >= 0]) > 0).all() else None


def _checked_pieces(check: Decision, places: Array) -> list[Decision]:
    own, pieces = places[check.first : check.last + 1], []
    spans = [
        [kind, *ends]
        for kind, first, last in check.value["spans"]
        if (ends := _followed(first, last, places))
    ]
    shifts = np.where(own < 0, -len(places) - len(own), own - np.arange(len(own)))
    for start, end in pairwise([*run_starts(shifts).tolist(), len(own)]):
        first, last = int(own[start]), int(own[end - 1])
        if first >= 0:
            value = check.value | {
                "marks": check.value["marks"][start:end],
                "spans": [span for span in spans if first <= span[1] <= last],
            }
            pieces.append(replace(check, first=first, last=last, value=value))
    return pieces
