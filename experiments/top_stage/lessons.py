"""What a branch learns from: the frozen encoder's states, and labels that may be partly known."""

from dataclasses import replace

import numpy as np

from crfseg.corpora.scoring import SpanScore
from crfseg.neural.batches import Batches
from crfseg.neural.dense import dropout
from crfseg.neural.network import MIXED, Network, initial_parameters
from crfseg.neural.vocabulary import UNKNOWN
from crfseg.tagging.chain import Lattice
from crfseg.text.characters import MARKS
from crfseg.top.finder import SpanFinder
from crfseg.top.labels import allowed_moves
from crfseg.top.model import MIX, branch_inputs, with_states

_RULED_OUT = 30.0
_READ, _OVERLAP = 256, 32


class Reading:
    """The encoder's view of a corpus."""

    def __init__(self, model, encoded):
        self.model, self.encoded = model, encoded

    def __call__(self, at):
        """Return its (steps, rows, width) states, and the marks that it would give."""
        network, states = self.model.network, []
        scores = network(self.encoded.inputs(at), states=states)[0]
        rows, steps, starts = _runs(self.encoded.stream.inside[at])
        lattice = Lattice(scores["labels"][steps, rows], network.parameters["transitions"], starts)
        marks = np.zeros(at.shape, np.uint8)
        likeliest = scores["marks"][steps, rows].argmax(axis=1) + 1
        marks[steps, rows] = likeliest * (lattice.probability(-1) >= 0.5)
        return np.concatenate(states, axis=2), marks


class Remembered(Reading):
    """For a small corpus, which is drawn many times."""

    def __init__(self, model, encoded):
        super().__init__(model, encoded)
        size, steps = len(encoded.stream), np.arange(-_OVERLAP, _READ + _OVERLAP)[:, None]
        self.states = np.empty((size, sum(model.network.architecture.widths)), np.float32)
        self.marks, starts = np.empty(size, np.uint8), np.arange(0, size, _READ)
        for some in np.array_split(starts, len(starts) // 32 + 1):
            at, core = (some + steps) % size, slice(_OVERLAP, -_OVERLAP)
            self.states[at[core]], self.marks[at[core]] = (v[core] for v in super().__call__(at))

    def __call__(self, at):
        return self.states.take(at, axis=0), self.marks.take(at)


class ParagraphBatches(Batches):
    """A window that begins inside a quotation cannot know it, so most begin with a paragraph."""

    def __init__(self, corpus, stream, schedule, seed):
        super().__init__(corpus, stream, schedule, seed)
        self._blanks = (
            corpus.passages.bounds + np.arange(1, corpus.passages.count + 2) * stream.margin - 1
        )

    def _shuffle(self, epoch):
        starts = super()._shuffle(epoch)
        earlier = self._blanks[np.searchsorted(self._blanks, starts, "right").clip(1) - 1]
        return np.where(starts - earlier < self._schedule.unit // 2, earlier, starts)


class BranchLesson:
    """`allowed` has each head's bits. `habits` has each document's row in that table."""

    def __init__(self, recipe, corpus, reading, stage, title_bins, allowed, habits):
        self.recipe, self.reading, self.stage = recipe, reading, stage
        self.title_bins, self.habits, self.stream = title_bins, habits, reading.encoded.stream
        self.allowed = {head: self.stream.place(bits, 0) for head, bits in allowed.items()}
        self.marks = self.stream.place(corpus.passages.marks, 0)
        self.batches = ParagraphBatches(corpus, self.stream, recipe.schedule, recipe.seed)
        # Layers differ much in how large their states are, and each should count alike at first.
        squares, widths = (
            reading(self.batches.positions(0))[0] ** 2,
            stage.base.network.architecture.widths,
        )
        sizes = [np.sqrt(own.mean()) for own in np.split(squares, np.cumsum(widths)[:-1], axis=2)]
        self.scales = (1 / np.repeat(sizes, widths)[:, None]).astype(np.float32)

    def untrained(self):
        recipe, rng = self.recipe, np.random.default_rng(self.recipe.seed)
        shape, characters = recipe.architecture, self.stage.base.vocabulary.heights()["characters"]
        tables = {
            "characters": (characters, shape.character_size),
            "marks": ((len(MARKS) + 1) ** 2, 16),
            MIXED: (1, recipe.mixed),
        }
        parameters = initial_parameters(shape, tables, 48, recipe.heads, rng)
        del parameters[MIXED]
        parameters["characters"] *= 0.1  # a rare one must not begin as noise
        parameters[MIX] = rng.normal(
            0, 0.5 / len(self.scales) ** 0.5, (len(self.scales), recipe.mixed)
        )
        parameters["habits"] = np.zeros((self.habits.max() + 1, shape.gap_size))
        for head, labels in recipe.heads.items():
            parameters[f"transitions.{head}"] = allowed_moves(labels).clip(-10)
        return Network(
            shape, recipe.heads, {n: v.astype(np.float32) for n, v in parameters.items()}
        )

    def finished(self, parameters):
        """Return the stage with this branch."""
        own = {name: values for name, values in parameters.items() if name != "habits"}
        own[MIX] = own[MIX] * self.scales
        branch = Network(self.recipe.architecture, self.recipe.heads, own)
        return replace(self.stage, branches=self.stage.branches | {self.recipe.name: branch})

    def gradients(self, network, at, rng):
        recipe, (states, marks) = self.recipe, self.reading(at)
        states = states.reshape(at.size, -1)
        states[~self.stream.inside[at].ravel()] = 0
        dropout(states, recipe.state_dropout, rng)
        is_predicted, has_habits = rng.random((2, at.shape[1]))
        marks = np.where(is_predicted < recipe.predicted_share, marks, self.marks[at])
        rows = np.arange(at.size).reshape(at.shape)
        inputs = branch_inputs(self.reading.encoded.inputs(at), marks, rows, self.title_bins[at])
        inputs.ids["characters"][rng.random(at.shape) < recipe.schedule.character_dropout] = UNKNOWN
        habits = self.habits[self.batches.documents(at[len(at) // 2])]
        inputs = inputs._replace(habits=habits * (has_habits < recipe.share_with_habits))
        network = with_states(network, states @ (network.parameters[MIX] * self.scales))
        scores, backward = network(inputs, rng=rng, dropout_rate=recipe.schedule.dropout)
        losses, d_scores, gradients = {}, {}, {}
        for head, own in scores.items():
            name = f"transitions.{head}"
            losses[head], d_scores[head], gradients[name] = _partial_loss(
                own, network.parameters[name], self.allowed[head][at]
            )
            d_scores[head] *= recipe.weights.get(head, 1)
        gradients |= backward(d_scores)
        gradients[MIX] = states.T @ gradients.pop(MIXED).values * self.scales
        return sum(losses.values()), gradients

    def score(self, parameters, held_out):
        """The mean F1, with the marks that the held-out text has."""
        stage, kinds = self.finished(parameters), self.recipe.kinds
        spans = SpanFinder(stage, kinds, held_out.passages.bare()).finish(held_out.passages.marks)
        scores = SpanScore.of(held_out, spans, kinds)
        return float(np.mean([score.f1 for score in scores.values()]))


def _runs(flags):
    rows, steps = np.nonzero(flags.T)
    return rows, steps, (steps == 0) | ~flags[steps - 1, rows]


def _partial_loss(scores, transitions, bits):
    """Return -log P(any labels that `bits` allow), and its gradients. No bits teach nothing."""
    (rows, steps, starts), d_scores = _runs(bits > 0), np.zeros_like(scores)
    if not len(rows):
        return 0.0, d_scores, np.zeros_like(transitions)
    is_allowed = bits[steps, rows, None] >> np.arange(scores.shape[2]) & 1
    own, some_labels = scores[steps, rows], is_allowed.argmax(axis=1)
    free, bound = (
        Lattice(values, transitions, starts).loss(some_labels)
        for values in (own, np.where(is_allowed, own, own - _RULED_OUT))
    )
    loss, d_scores[steps, rows], d_transitions = (a - b for a, b in zip(free, bound, strict=True))
    return loss, d_scores, d_transitions
