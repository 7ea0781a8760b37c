"""What the network that finds breaks is taught: each gap's label, and each break's mark."""

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.scoring import Score
from ..plumbing.arrays import Array
from ..tagging.chain import Lattice
from ..tagging.labels import find_scheme
from ..tagging.softmax import softmax_loss
from ..text.characters import MARKS
from ..text.passages import Passages
from .agreement import contexts_of
from .batches import Batches, hide_some
from .model import NeuralModel, transitions_of
from .network import Gradients, Network, Parameters, Scores
from .settings import Schedule
from .vocabulary import Encoded

MARK_LOSS_WEIGHTS = {"marks": 0.4, "marks_in_context": 0.4}
# The other rows teach the network to do without a work's habits, as it must in use.
_SHARE_WITH_HABITS = 0.6


class BreakLesson:
    """`habits` has each document's row in the table of that name, if there is one."""

    def __init__(
        self,
        model: NeuralModel,
        corpus: Corpus,
        encoded: Encoded,
        schedule: Schedule,
        seed: int,
        habits: Array | None = None,
    ) -> None:
        self._model, self._encoded, self._schedule, self._habits = model, encoded, schedule, habits
        stream, scheme = encoded.stream, find_scheme(model.labels)
        chunks = list(corpus.passages.chunks(1 << 20))
        self._labels = stream.place(np.hstack([scheme.encode(c.break_mask()) for c in chunks]), 0)
        self._contexts = stream.place(np.hstack([_contexts(chunk) for chunk in chunks]), 0)
        self._marks = stream.place(corpus.passages.marks * corpus.typed_mask(), 0)
        self.batches = Batches(corpus, stream, schedule, seed)

    def gradients(
        self, network: Network, at: Array, rng: np.random.Generator
    ) -> tuple[float, Gradients]:
        if not (inside := self._encoded.stream.inside[at]).any():
            return 0.0, {}
        inputs = self._encoded.inputs(at)
        hide_some(inputs, self._schedule, rng)
        if self._habits is not None:
            rows = self._habits[self.batches.documents(at[len(at) // 2])]
            inputs = inputs._replace(habits=rows * (rng.random(len(rows)) < _SHARE_WITH_HABITS))
        scores, backward = network(inputs, rng=rng, dropout_rate=self._schedule.dropout)
        d_scores = {head: np.zeros_like(values) for head, values in scores.items()}
        loss, d_scores["labels"], d_transitions = chain_loss(
            scores["labels"], transitions_of(network), self._labels[at], inside
        )
        loss += self._mark_loss(at, scores, d_scores)
        gradients = backward(d_scores)
        if "transitions" in network.parameters:
            gradients["transitions"] = d_transitions
        return loss, gradients

    def score(self, parameters: Parameters, held_out: Corpus) -> float:
        model, chunks = self._model.with_parameters(parameters), held_out.passages.bare().chunks
        breaks = [model.predict(chunk).probabilities >= 0.5 for chunk in chunks(1 << 18)]
        return Score.compare(held_out, np.concatenate(breaks)).f1

    def _mark_loss(self, at: Array, scores: Scores, d_scores: Scores) -> float:
        steps, rows = np.nonzero(self._marks[at])
        marks, contexts = self._marks[at[steps, rows]] - 1, self._contexts[at[steps, rows]]
        total, shape = 0.0, (*at.shape, -1, len(MARKS))
        for head, weight in MARK_LOSS_WEIGHTS.items():
            if head in scores:
                picked = steps, rows, contexts * (head == "marks_in_context")
                loss, d_marks = softmax_loss(scores[head].reshape(shape)[picked], marks)
                d_scores[head].reshape(shape)[picked] = weight * d_marks
                total += weight * loss
        return total


def chain_loss(
    scores: Array, transitions: Array, labels: Array, taught: Array
) -> tuple[float, Array, Array]:
    """As `Lattice.loss` on (steps, rows), where each run of `taught` positions is a sequence."""
    rows, steps = np.nonzero(taught.T)
    starts, d_scores = (steps == 0) | ~taught[steps - 1, rows], np.zeros_like(scores)
    lattice = Lattice(scores[steps, rows], transitions, starts)
    loss, d_scores[steps, rows], d_transitions = lattice.loss(labels[steps, rows])
    return loss, d_scores, d_transitions


def _contexts(passages: Passages) -> Array:
    breaks, contexts = np.flatnonzero(passages.break_mask()), np.zeros(passages.size, np.uint8)
    firsts = passages.first_mask()[np.append(0, breaks[:-1] + 1)]
    contexts[breaks] = contexts_of(passages.marks[breaks], firsts)
    return contexts
