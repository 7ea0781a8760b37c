"""The bundled character tables, as look-ups on arrays of code points."""

from functools import cache

import numpy as np

from ..plumbing.arrays import CODE_POINTS, Array, count_values, to_codes, to_string
from .characters import LACUNA
from .tables import read_table

# Folded characters fit in this many bits, so a trigram fits in one integer.
FOLDED_BITS = 18
RADICAL_COUNT = 214
_FEWEST_TRADITIONAL = 0.08
# Folding number n applies the first n of these in turn. A model names the number that it was
# trained with, so a released table never changes: more forms go into a further one.
FOLDING_TABLES = ("folding", "variants")
FOLDING = len(FOLDING_TABLES)


def fold(codes: Array, folding: int = FOLDING) -> Array:
    """Give traditional, simplified and variant forms one code, and all lacunae another."""
    return _folded_codes(folding).take(codes, mode="clip")


def folded(words: str) -> str:
    return to_string(fold(to_codes(words)))


def is_simplified(codes: Array) -> bool:
    """Folding gives the simplified form, so it changes few characters of a simplified text."""
    return int(np.count_nonzero(fold(codes) != codes)) < _FEWEST_TRADITIONAL * len(codes)


def usual_forms(codes: Array) -> dict[int, int]:
    """Map each folded character to the form in which `codes` most often has it."""
    forms, counts = count_values(codes)
    rarest_first = forms[np.argsort(counts, kind="stable")]
    return dict(zip(fold(rarest_first).tolist(), rarest_first.tolist(), strict=True))


def radicals(codes: Array, folding: int = FOLDING) -> Array:
    """Return the Kangxi radical, 1 to 214, of each character or else of its folded form; or 0."""
    own = _radicals().take(codes)
    return own if own.all() else np.where(own, own, _radicals().take(fold(codes, folding)))


@cache
def _folded_codes(folding: int) -> Array:
    table = np.arange(1 << FOLDED_BITS, dtype=np.int32)
    # The last entry stands for the private-use planes, whose meaning depends on a font.
    table[-1] = table[to_codes("■〓")] = LACUNA
    for name in reversed(FOLDING_TABLES[:folding]):
        folded, forms = zip(*read_table(name), strict=True)
        targets = table[to_codes("".join(folded))]
        table[to_codes("".join(forms))] = np.repeat(targets, list(map(len, forms)))
    return table


@cache
def _radicals() -> Array:
    table = np.zeros(CODE_POINTS, np.uint8)
    for radical, characters in read_table("radicals"):
        table[to_codes(characters)] = int(radical)
    return table
