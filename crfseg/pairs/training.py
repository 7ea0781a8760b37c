"""Teaching a network where quotations and titles begin and end."""

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.scoring import SpanScore
from ..features.statistics import BreakStatistics
from ..neural.batches import Batches, hide_some
from ..neural.lessons import chain_loss
from ..neural.network import Gradients, Network, Parameters, initial_parameters
from ..neural.settings import Architecture, Schedule
from ..neural.training import Trainer
from ..neural.vocabulary import MARGIN, Vocabulary
from ..plumbing.arrays import Array
from ..tagging.backend import Run
from ..tagging.stream import Stream
from ..text.characters import COMMA, MARKS, NO_MARK, STOP
from ..text.spans import existing_spans
from .labels import ALLOWED, HEADS, LABELS, to_labels
from .model import PairModel

_MARK_SIZE, _UNTAUGHT, _FORBIDDEN = 16, 255, -8.0
# In use it reads a model's marks, so an editor's are spoilt about as often as a model errs.
_DROPPED, _SWAPPED, _ADDED = 0.07, 0.12, 0.012
_SWAPS = np.array([NO_MARK, STOP, COMMA, COMMA, COMMA, COMMA, STOP, STOP], np.uint8)
# Most n-grams have nothing to do with titles, and are left out of the tables.
_LEAST_RATE = 0.03


def train_pairs(
    corpus: Corpus, architecture: Architecture, schedule: Schedule, run: Run
) -> PairModel:
    """Learn each kind of pair from the documents whose edition has it."""
    stream = Stream(corpus.passages, MARGIN)
    statistics = tuple(
        BreakStatistics(events=events, least_rate=_LEAST_RATE).fit(corpus)
        for events in ("title_edges", "in_titles")
    )
    vocabulary = Vocabulary.count(stream, architecture, statistics)
    lesson = PairLesson(vocabulary, corpus, stream, schedule, run.seed)
    parameters = initial_parameters(
        architecture,
        vocabulary.shapes(architecture) | {"marks": (len(MARKS) + 1, _MARK_SIZE)},
        lesson.encoded.measure_count,
        dict.fromkeys(HEADS, len(LABELS)),
        np.random.default_rng(run.seed),
    )
    for head in HEADS:
        parameters[f"transitions.{head}"] = np.where(ALLOWED, 0, _FORBIDDEN).astype(np.float32)
    return PairModel(vocabulary, Trainer(parameters, lesson, corpus, schedule, run).train())


class PairLesson:
    def __init__(
        self, vocabulary: Vocabulary, corpus: Corpus, stream: Stream, schedule: Schedule, seed: int
    ) -> None:
        self._schedule, passages = schedule, corpus.passages
        self.encoded = vocabulary.encode_counted(stream, corpus)
        self.batches = Batches(corpus, stream, schedule, seed)
        self._marks, self._labels = stream.place(passages.marks, NO_MARK), {}
        for head, (kind, depth) in HEADS.items():
            pairs, whole = existing_spans(passages, kind)
            labels = to_labels(pairs.take(pairs.depths == depth), corpus.size)
            labels[~(corpus.signs_mask(kind) & np.repeat(whole, passages.lengths))] = _UNTAUGHT
            self._labels[head] = stream.place(labels, _UNTAUGHT)

    def gradients(
        self, network: Network, at: Array, rng: np.random.Generator
    ) -> tuple[float, Gradients]:
        inputs = self.encoded.inputs(at)
        hide_some(inputs, self._schedule, rng)
        inputs.ids["marks"] = _spoilt(self._marks[at], rng) * self.encoded.stream.inside[at]
        scores, backward = network(inputs, rng=rng, dropout_rate=self._schedule.dropout)
        total, d_scores, d_transitions = 0.0, {}, {}
        for head, all_labels in self._labels.items():
            if (taught := (labels := all_labels[at]) != _UNTAUGHT).any():
                name = f"transitions.{head}"
                loss, d_scores[head], d_transitions[name] = chain_loss(
                    scores[head], network.parameters[name], labels, taught
                )
                total += loss
        return total, (backward(d_scores) | d_transitions) if d_scores else {}

    def score(self, parameters: Parameters, held_out: Corpus) -> float:
        passages = held_out.passages
        marked = passages.bare().with_marks(passages.marks)
        pairs = PairModel(self.encoded.vocabulary, parameters).find(marked)
        return float(np.mean([score.f1 for score in SpanScore.of(held_out, pairs).values()]))


def _spoilt(marks: Array, rng: np.random.Generator) -> Array:
    chance = rng.random(marks.shape)
    spoilt = np.where(chance < _DROPPED + _SWAPPED, _SWAPS[marks], marks)
    spoilt[chance < _DROPPED] = NO_MARK
    spoilt[(chance < _ADDED) & (marks == NO_MARK)] = COMMA
    return spoilt
