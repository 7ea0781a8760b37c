"""The bundled character tables, as look-ups on arrays of code points."""

from functools import cache
from pathlib import Path

import numpy as np

import crfseg_lexicons

from ..plumbing.arrays import CODE_POINTS, Array, count_values, to_codes
from .characters import LACUNA

# Folded characters fit in this many bits, so a trigram fits in one integer.
FOLDED_BITS = 18
RADICAL_COUNT = 214


def table_path(name: str) -> Path:
    return Path(crfseg_lexicons.__file__).with_name(f"{name}.tsv")


def read_table(name: str) -> list[list[str]]:
    """Return the rows of a bundled table, without its header."""
    lines = table_path(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


def fold(codes: Array) -> Array:
    """Give traditional, simplified and variant forms one code, and all lacunae another."""
    return _folding().take(codes, mode="clip")


def usual_forms(codes: Array) -> dict[int, int]:
    """Map each folded character to the form in which `codes` most often has it."""
    forms, counts = count_values(codes)
    rarest_first = forms[np.argsort(counts, kind="stable")]
    return dict(zip(fold(rarest_first).tolist(), rarest_first.tolist(), strict=True))


def radicals(codes: Array) -> Array:
    """Return the Kangxi radical, 1 to 214, of each character or else of its folded form; or 0."""
    return _radicals().take(codes)


@cache
def _folding() -> Array:
    table = np.arange(1 << FOLDED_BITS, dtype=np.int32)
    # The last entry stands for the private-use planes, whose meaning depends on a font.
    table[-1] = table[to_codes("■〓")] = LACUNA
    folded, forms = zip(*read_table("folding"), strict=True)
    table[to_codes("".join(forms))] = np.repeat(to_codes("".join(folded)), list(map(len, forms)))
    return table


@cache
def _radicals() -> Array:
    table = np.zeros(CODE_POINTS, np.uint8)
    for radical, characters in read_table("radicals"):
        table[to_codes(characters)] = int(radical)
    foldable = table[: 1 << FOLDED_BITS]
    np.copyto(foldable, table.take(_folding()), where=foldable == 0)
    return table
