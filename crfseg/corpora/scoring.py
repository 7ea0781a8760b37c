"""Scores for predicted marks, kept by document so that they can be resampled."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..plumbing.arrays import Array
from ..text.kinds import KINDS, NAMES
from ..text.spans import Spans, existing_spans
from .corpus import Corpus

HITS, PREDICTED, GOLD, GAPS = range(4)


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """A break is any mark. A typed hit needs the same mark, and counts in typed editions only.

    The gap that ends a passage is given away by the layout, so it is never scored.
    """

    breaks: Array  # (documents, 4) hits, predicted, gold, gaps
    typed: Array  # the same
    spans: dict[str, SpanScore] = field(default_factory=dict)  # with marks="full", or names

    @staticmethod
    def compare(corpus: Corpus, marks: Array) -> Score:
        """Score `marks`, one for each gap of the corpus."""
        gold, scored = corpus.passages.marks, scored_gaps(corpus)
        starts = corpus.passages.bounds[corpus.bounds[:-1]]

        def count(hits: Array, gaps: Array) -> Array:
            flags = (hits & gaps, (marks > 0) & gaps, (gold > 0) & gaps, gaps)
            return np.stack([np.add.reduceat(f, starts, dtype=np.int64) for f in flags], axis=1)

        hits = (marks > 0) & (gold > 0)
        return Score(
            count(hits, scored), count(hits & (marks == gold), scored & corpus.typed_mask())
        )

    @property
    def precision(self) -> float:
        return self._total(HITS) / max(self._total(PREDICTED), 1)

    @property
    def recall(self) -> float:
        return self._total(HITS) / max(self._total(GOLD), 1)

    @property
    def f1(self) -> float:
        return float(f1_of(self.breaks.sum(axis=0)))

    @property
    def accuracy(self) -> float:
        """The share of gaps that are rightly called a break or none: the paper's item accuracy."""
        errors = self._total(PREDICTED) + self._total(GOLD) - 2 * self._total(HITS)
        return 1 - errors / max(self._total(GAPS), 1)

    @property
    def typed_f1(self) -> float | None:
        """None if no document tells marks apart."""
        totals = self.typed.sum(axis=0)
        return float(f1_of(totals)) if totals[GOLD] else None

    def as_dict(self) -> dict[str, float | None]:
        names = ("precision", "recall", "f1", "accuracy", "typed_f1")
        scores = {name: getattr(self, name) for name in names}
        for kind, score in self.spans.items():
            scores |= {f"{kind}_precision": score.precision, f"{kind}_f1": score.f1}
        return scores

    def __repr__(self) -> str:
        shown = (f"{k}={v:.4f}" for k, v in self.as_dict().items() if v is not None)
        return f"Score({', '.join(shown)})"

    def _total(self, column: int) -> int:
        return int(self.breaks[:, column].sum())


def scored_gaps(corpus: Corpus) -> Array:
    scored = np.ones(corpus.size, bool)
    scored[corpus.passages.lasts] = False
    return scored


def f1_of(counts: Array) -> Array:
    """(..., 4) counts to (...) F1."""
    hits, predicted, gold = (counts[..., column] for column in (HITS, PREDICTED, GOLD))
    return 2 * hits / np.maximum(predicted + gold, 1)


class SpanScore(NamedTuple):
    """Each opening and each closing quotation mark is an item. A title or a name is one, whole.

    Only editions that have the kind count, in the passages where their signs pair up.
    """

    hits: int
    predicted: int
    gold: int

    @staticmethod
    def of(corpus: Corpus, spans: Spans, kinds: Collection[int]) -> dict[str, SpanScore]:
        """Score `spans`, for each of `kinds` that the corpus has, and for all names together."""
        scores, passages = {}, corpus.passages
        names, labelled = corpus.names() if NAMES[0] in kinds else (Spans.of(), {})
        for kind in kinds:
            if kind in labelled:
                gold, scored = names, np.repeat(labelled[kind], passages.lengths)
            else:
                gold, whole = existing_spans(passages, kind)
                scored = corpus.signs_mask(kind) & np.repeat(whole, passages.lengths)
            found, wanted = (
                _items(some.take((some.kinds == kind) & scored[some.starts]), kind)
                for some in (spans, gold)
            )
            if wanted or (kind in labelled and found):
                scores[kind] = SpanScore(len(found & wanted), len(found), len(wanted))
        of_names = [score for kind, score in scores.items() if kind in NAMES]
        total = {"names": SpanScore(*np.sum(of_names, axis=0).tolist())} if of_names else {}
        return {KINDS[kind].plural: score for kind, score in scores.items()} | total

    @property
    def precision(self) -> float:
        return self.hits / max(self.predicted, 1)

    @property
    def f1(self) -> float:
        return float(f1_of(np.array(self)))


def _items(spans: Spans, kind: int) -> set[tuple[int, int]]:
    starts, ends = spans.starts.tolist(), spans.ends.tolist()
    if not KINDS[kind].speech:
        return set(zip(starts, ends, strict=True))
    return {(0, start) for start in starts} | {(1, end) for end in ends}
