"""A CRF on top of a network. It only corrects the network, so it needs no chain of its own."""

from typing import NamedTuple

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.scoring import scored_gaps
from ..features import Features, Network
from ..plumbing.arrays import Array
from ..text.lexicon import FOLDING
from .correcting import fit_correction
from .marks import Clauses
from .model import CRFModel
from .suite import Solver

_SMALLEST_WEIGHT = 0.005  # most are smaller, and leaving those out keeps the file small


class Stacked(NamedTuple):
    model: CRFModel
    # The mark for each gap of the corpus: the network's, and the CRF's by cross-validation.
    before: Array
    after: Array


def fit_on_network(
    features: Features, network: Network, corpus: Corpus, solver: Solver, *, marks: bool = True
) -> Stacked:
    """`network` is one of the `features`."""
    passages, features = corpus.passages, features.fit(corpus)
    opinion, stream = network.opinion(passages.bare()), features.stream(passages)
    columns, is_break = features.training_columns(stream, corpus), passages.break_mask()
    given, taught = opinion.break_scores(), scored_gaps(corpus)
    breaks = fit_correction(columns, stream.inside, given, is_break * 1, taught, solver)
    old, at = opinion.marks.argmax(axis=1) + 1, np.flatnonzero(is_break)
    new, chain = old.copy(), None
    if marks and (taught := (corpus.typed_mask() & (passages.marks > 0))[at]).any():
        clauses, labels = Clauses(passages, at, FOLDING), passages.marks[at].astype(int) - 1
        scores = opinion.mark_scores(at)
        chain, held_out = fit_correction(
            clauses.columns(), clauses.inside, scores, labels, taught, solver
        )
        new[at] = held_out.argmax(axis=1) + 1
    model = CRFModel(features, breaks.chain, marks=chain).compact(_SMALLEST_WEIGHT)
    return Stacked(model, old * given.argmax(axis=1), new * breaks.held_out.argmax(axis=1))
