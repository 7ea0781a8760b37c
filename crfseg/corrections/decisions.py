"""One thing that a person decided. docs/proofreading.md describes the fields."""

import re
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..text.characters import MARKS

MARK, HEADING, CHECKED, THRESHOLD = "mark", "heading", "checked", "threshold"
MARK_NAMES = ["", *MARKS]
SCALE = 1000  # of chances and thresholds
AS_IN_SOURCE = "."  # among the marks that were accepted with a paragraph
_ACCEPTED = re.compile(rf"[0-{len(MARKS)}{AS_IN_SOURCE}]+")
_DIGEST = re.compile("[0-9a-f]{16}|")


@dataclass(frozen=True, kw_only=True)
class Decision:
    """It is never deleted. To withdraw one is to record it again, with `stands` false."""

    id: str
    author: str
    time: int  # milliseconds since 1970, or 0 if an earlier release did not record it
    draft: str  # the digest of the characters that `first` and `last` count; "" for none
    kind: str  # one of the four above, or the name of a kind of span
    first: int
    last: int
    value: Any
    stands: bool = True
    changed: int = 1  # when `stands` was last set; 0 for one that counts as never seen
    distance: int = 0  # 0 for one's own, and higher with each merge that brought it
    words: str = ""  # those that it follows, if it is in no draft
    bundle: str = ""  # at a desk: see ledger.py

    @staticmethod
    def read(fields: Any) -> Decision:
        """Check all that a file or a page gave, since it is kept for good."""
        try:
            decision = Decision(**fields)
            is_typed = all(
                type(getattr(decision, name)) is kind for name, kind in _FIELD_TYPES.items()
            )
            if is_typed and _DIGEST.fullmatch(decision.draft) and decision._is_well_formed():
                return decision
        except TypeError, KeyError, ValueError:
            pass
        raise InputError("a correction in it is damaged")

    @property
    def rank(self) -> tuple[int, int, str]:
        """Of two that disagree the lower stands: one's own before a merged one, then the newer."""
        return self.distance, -self.time, self.id

    @property
    def is_correction(self) -> bool:
        return self.kind not in (CHECKED, THRESHOLD)

    def _is_well_formed(self) -> bool:
        value, size = self.value, self.last + 1 - self.first
        if self.first < 0 or size < 1:
            return False
        if self.kind == MARK:
            return size == 1 and value in MARK_NAMES
        if self.kind == THRESHOLD:
            return all(type(n) is int and 0 <= n <= SCALE for n in (value["from"], value["to"]))
        if self.kind != CHECKED:
            return type(value) is bool
        return (
            bool(_ACCEPTED.fullmatch(value["marks"]))
            and len(value["marks"]) == size
            and type(value["kinds"]) is type(value["spans"]) is list
            and all(
                [type(kind), type(first), type(last)] == [str, int, int] and 0 <= first <= last
                for kind, first, last in value["spans"]
            )
        )


_FIELD_TYPES = {name: kind for name, kind in Decision.__annotations__.items() if kind is not Any}
