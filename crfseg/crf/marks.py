"""The stage that chooses a mark for each break: a chain whose items are clauses."""

from collections.abc import Iterator

import numpy as np

from ..corpora.corpus import Corpus
from ..features import Column
from ..features.network import Opinion
from ..plumbing.arrays import Array, following, preceding
from ..tagging.backend import Run, rule_out_marks
from ..tagging.chain import viterbi
from ..tagging.stream import Stream
from ..text.characters import MARKS, STOP
from ..text.lexicon import FOLDED_BITS, FOLDING, fold
from ..text.passages import Passages
from .linear import LinearChain
from .suite import Solver

_LONGEST_CLAUSE = 12


def fit_marks(corpus: Corpus, solver: Solver, run: Run) -> LinearChain | None:
    """Learn from the editions that tell marks apart, if there are any."""
    passages = corpus.take(np.array([document.typed for document in corpus.documents])).passages
    if not passages.size:
        return None
    breaks = np.flatnonzero(passages.break_mask())
    clauses = Clauses(passages, breaks, FOLDING)
    labels = np.where(passages.marks[breaks], passages.marks[breaks], STOP) - 1
    return LinearChain.fit(
        clauses.columns(), clauses.inside, clauses.bounds, labels, len(MARKS), solver, run
    )


def choose_marks(
    chain: LinearChain | None,
    folding: int,
    passages: Passages,
    given: Opinion | None,
    breaks: Array,
) -> Array:
    """`given` is the opinion of a network, which the chain corrects."""
    if not (chain or given):
        return np.full(len(breaks), STOP)
    scores = given.mark_scores(breaks) if given else np.zeros((len(breaks), len(MARKS)), np.float32)
    if chain:
        clauses = Clauses(passages, breaks, folding)
        scores += chain.scores(clauses.columns(), clauses.inside)
    firsts = rule_out_marks(scores, breaks, passages)
    return (viterbi(scores, chain.transitions, firsts) if chain else scores.argmax(axis=1)) + 1


class Clauses:
    """The clauses of some passages, with enough blanks that none sees the next passage."""

    def __init__(self, passages: Passages, breaks: Array, folding: int) -> None:
        self.bounds = np.searchsorted(breaks, passages.bounds)
        as_items = Passages(breaks, passages.gaps.take(breaks), self.bounds)
        self._stream = Stream(as_items, 2)
        self.inside = self._stream.inside
        self._codes, self._ends, self._folding = passages.codes, breaks, folding

    def columns(self) -> Iterator[Column]:
        lengths = self._ends - preceding(self._ends, -1)

        def place(values: Array) -> Array:
            return self._stream.place(values.astype(np.int64), 0)

        def character(at: Array, present: Array | bool = True) -> Array:
            return place(fold(self._codes.take(at, mode="clip"), self._folding) * present)

        def pair(left: Array, right: Array) -> Array:
            return left << FOLDED_BITS | right

        starts = self._ends - lengths + 1
        first, second = character(starts), character(starts + 1, lengths > 1)
        last, penultimate = character(self._ends), character(self._ends - 1, lengths > 1)
        size = place(np.minimum(lengths, _LONGEST_CLAUSE))
        sizes = pair(size, following(size))
        yield Column("first", first, (0, 1))
        yield Column("second", second, (0, 1))
        yield Column("last", last, (-1, 0, 1))
        yield Column("penultimate", penultimate, (0, 1))
        yield Column("opening", pair(first, second), (0, 1))
        yield Column("ending", pair(penultimate, last), (0, 1))
        yield Column("lengths", pair(preceding(size), sizes), (0, 1))
        yield Column("last_and_length", pair(last, size))
        yield Column("last_if_final", pair(last, following(size) == 0))
