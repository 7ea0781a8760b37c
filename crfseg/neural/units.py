"""Han et al.'s preparation of a corpus (their sections 4.1 and 4.3)."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..corpora.corpus import Corpus
from ..errors import InputError
from ..plumbing.arrays import run_starts, to_bounds
from ..text.characters import LACUNA
from ..text.lexicon import fold

UNIT, MOST_LACUNAE = 100, 5


def paper_split(corpus: Corpus, *, seed: int = 0) -> list[Corpus]:
    """Return training, validation and test sets, in shares of 50, 25 and 25, of shuffled units."""
    if len(units := to_units(corpus)) < 4:
        raise InputError(f"the paper's split needs at least 4 units of {UNIT} characters")
    return units.split(0.5, 0.25, seed=seed)


def to_units(corpus: Corpus) -> Corpus:
    """Drop the clauses with over five □ in a row, and pack the rest into units of 100 characters.

    A unit ends at a break, so most are a little shorter, and does not cross documents.
    """
    corpus.require_marks()
    passages = corpus.passages
    ends = np.flatnonzero(passages.break_mask()) + 1
    starts = np.append(0, ends[:-1])
    clause_of = np.repeat(np.arange(len(ends)), ends - starts)
    is_lacuna = fold(passages.codes) == LACUNA
    runs = run_starts(2 * clause_of + is_lacuna)
    too_long = is_lacuna[runs] & (np.diff(runs, append=passages.size) > MOST_LACUNAE)
    kept = np.delete(np.arange(len(ends)), clause_of[runs[too_long]])
    clauses = passages.spans(starts[kept], ends[kept])
    owners = np.searchsorted(to_bounds(corpus.lengths), starts[kept], side="right") - 1

    cuts: list[int] = []
    documents, previous = [], -1
    for owner, (start, end) in zip(owners.tolist(), pairwise(clauses.bounds.tolist()), strict=True):
        if owner != previous or end - cuts[-1] > UNIT:
            cuts.append(start)
            documents.append(corpus.documents[owner])
        previous = owner
    units = replace(clauses, bounds=np.array([*cuts, clauses.size]))
    return Corpus(units, tuple(documents), np.arange(len(documents) + 1))
