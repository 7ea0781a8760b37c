"""Ordered insertions into a source: the one place where anything is written into a text."""

from typing import NamedTuple

import numpy as np

from ..errors import CrfsegError
from ..plumbing.arrays import Array, spread, to_codes, to_string
from .characters import MARK_FORMS, member_flags
from .kinds import CLOSING, OPENING, sign_forms

_WRITABLE = MARK_FORMS + sign_forms(OPENING, CLOSING)
# What a mark that is replaced may be made of, since it can be an escape such as &#x3002;.
_REMOVABLE = MARK_FORMS + "&#;\\0123456789abcdefghijklmnopqrstuvwxyzABCDEFX"


class Edits(NamedTuple):
    """Each writes one code point, or none for 0, in place of source[start:end]."""

    gaps: Array  # (edits,) the gap of a mark; for a sign, ~n where n is the number of its span
    starts: Array
    ends: Array
    codes: Array

    def in_order(self) -> Edits:
        """Sort by place. Those at one place keep their order, as the three of ？」「 must."""
        if (self.starts[1:] >= self.starts[:-1]).all():
            return self
        return self.take(np.argsort(self.starts, kind="stable"))

    def take(self, which: Array) -> Edits:
        return Edits._make(values[which] for values in self)

    def applied(self, source: str) -> str:
        """Return the source with the edits, which are in order. It is checked to lose no text."""
        codes, writes = to_codes(source), self.codes > 0
        starts, new = self.starts[writes], self.codes[writes]
        removed = spread(self.starts, self.ends) if (self.ends > self.starts).any() else starts[:0]
        if not (_all_in(new, _WRITABLE) and _all_in(codes.take(removed), _REMOVABLE)):
            raise CrfsegError("the result was not the source plus marks, so it was not written")
        if len(removed):
            codes, starts = np.delete(codes, removed), starts - np.searchsorted(removed, starts)
        places = starts + np.arange(len(starts))
        is_old = np.ones(len(codes) + len(places), bool)
        result = np.empty(len(is_old), codes.dtype)
        is_old[places], result[places] = False, new
        result[is_old] = codes
        return to_string(result)


def _all_in(codes: Array, members: str) -> bool:
    return bool(member_flags(members).take(codes).all())
