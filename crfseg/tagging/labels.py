"""Label schemes: what the chain calls each character, given where the clauses end."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..plumbing.arrays import Array


@dataclass(frozen=True)
class Scheme:
    """The last of `labels` is always the one that a break follows."""

    labels: tuple[str, ...]
    # From the numbers of characters before and after a character in its clause, to its label.
    rule: Callable[[Array, Array], Array]

    def encode(self, breaks: Array) -> Array:
        """Return a label for each character. The last of `breaks` must be true."""
        ends = np.flatnonzero(breaks).astype(np.int32)
        lengths = np.diff(ends, prepend=np.int32(-1))
        after = np.repeat(ends, lengths) - np.arange(len(breaks), dtype=np.int32)
        before = np.repeat(lengths - 1, lengths) - after
        return self.rule(before, after).astype(np.uint8)


SCHEMES = {
    "mo": Scheme(("O", "M"), lambda before, after: after == 0),
    "beo": Scheme(
        ("B", "O", "E"), lambda before, after: np.where(after == 0, 2, np.minimum(before, 1))
    ),
    "position": Scheme(
        ("1", "2", "3", "O", "M-2", "M-1", "M"),
        lambda before, after: np.where(after < 3, 6 - after, np.minimum(before, 3)),
    ),
}


def find_scheme(name: str) -> Scheme:
    if name not in SCHEMES:
        raise InputError(f"no label scheme {name!r}; choose from {', '.join(SCHEMES)}")
    return SCHEMES[name]
