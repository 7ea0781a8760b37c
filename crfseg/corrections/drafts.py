"""The characters that a text had at some time. Decisions name their places in one of these."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..plumbing.arrays import Array, count_values, to_codes
from ..tagging.index import MULTIPLIER
from ..text.lexicon import fold
from ..text.passages import Passages

# Unrelated texts of one genre seldom share a run of this many characters.
RUN = 8
_SAMPLE = 128


@dataclass(frozen=True)
class Draft:
    """Drafts with the same characters are equal, since a model may cut them into other passages."""

    lines: str  # a passage on each

    @staticmethod
    def of(passages: Passages) -> Draft:
        return Draft("\n".join(passages.strings()))

    @cached_property
    def characters(self) -> str:
        return self.lines.replace("\n", "")

    @property
    def size(self) -> int:
        return len(self.characters)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(to_codes(self.characters).tobytes()).hexdigest()[:16]

    @cached_property
    def folded(self) -> Array:
        return fold(to_codes(self.characters))

    @cached_property
    def _runs(self) -> Array:
        return count_values(run_hashes(self.folded, RUN))[0]

    def overlap(self, other: Draft) -> float:
        """Estimate the share of the shorter one's wording that the longer has too."""
        if self == other:
            return 1.0
        few, many = sorted((self._runs, other._runs), key=len)
        sample = few[:_SAMPLE]  # the lowest hashes are as good as any drawn at random
        found = many.take(np.searchsorted(many, sample), mode="clip") if len(few) else few
        return np.count_nonzero(found == sample) / max(len(sample), 1)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Draft) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


def run_hashes(codes: Array, length: int) -> Array:
    """Return a hash for each run of so many characters."""
    hashes = np.zeros(max(len(codes) - length + 1, 0), np.uint64)
    for offset in range(length):
        hashes += codes[offset : offset + len(hashes)].astype(np.uint64)
        hashes *= np.uint64(MULTIPLIER)
    return hashes
