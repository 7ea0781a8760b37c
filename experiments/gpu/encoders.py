"""The two networks that find breaks and marks: a large teacher, and the one that is bundled."""

import torch
from torch.nn.functional import cross_entropy, one_hot

from . import chain
from .fitting import fit
from .network import Network, Shape, initial_parameters, normalised
from .text import UNKNOWN

HEADS = {"labels": 7, "marks": 7, "marks_in_context": 56}
MARK_WEIGHT = 0.4
# The teacher also guesses hidden characters, in half of its rows. That says far more than the
# marks do about what words mean.
HIDDEN_SHARE, GUESS_WEIGHT, GUESSED_CHARACTERS = 0.12, 0.25, 6144
EDITION_SHARE = 0.2  # of the student's target; the rest is the teacher's opinion
_DEV_SETS = ("books.dev", "genres.dev", "epitaphs-tang.dev")
# For each column of statistics, the first and last character of its n-gram, from the current one.
_NGRAM_REACHES = [(1 - gap, n - gap) for n in (1, 2, 3) for gap in range(n + 1)]


class Encoder(Network):
    def read(self, text, at):
        return self(*self.inputs(text, at))

    def inputs(self, text, at):
        ids = {name: text.ids[name][at] for name in self.shape.tables}
        return ids, text.measures(text.break_bins[at]), text.padding[at]

    def marks(self, text, at, scores):
        """Return the likeliest mark in each gap, or 0."""
        transitions, inside = self.parameters["transitions"], text.inside[at]
        chances = chain.expectations(scores["labels"], transitions, inside)[0][..., -1]
        return (scores["marks"].argmax(2) + 1) * (chances >= 0.5)

    def check(self, text):
        notes = []
        for part in _DEV_SETS:
            at, marks = text.read(part, lambda at: self.marks(text, at, self.read(text, at)[0]))
            scored = text.inside[at] & text.inside[at].roll(-1)
            marks, gold = marks[scored], text.marks[at][scored]
            both, total = (marks > 0) & (gold > 0), (marks > 0).sum() + (gold > 0).sum()
            scores = [2 * hits.sum() / total for hits in (both, both & (marks == gold))]
            notes.append(f"{part} {scores[0]:.4f} {scores[1]:.4f}")
        return " ".join(notes)


def train_teacher(text, schedule, *, units=384):
    """It has no n-gram tables, which would learn the editions by heart."""
    height = len(text.arrays["start.characters"])
    shape = Shape(
        tables={"characters": (height + 1, units), "radicals": (215, 32)},
        measures=27,
        hidden=(units,),
        residual=(units,) * 4,
        dense_size=units * 16 // 3,
        gap_size=units,
        heads=HEADS,
    )
    parameters = initial_parameters(shape)
    start = text.starting_weights()
    known = min(units, start["characters"].shape[1])
    parameters["characters"][:-1, :known] = start["characters"][:, :known]
    parameters["transitions"] = start["transitions"]
    parameters["habits"] = torch.zeros(int(text.habits.max()) + 1, units)
    parameters["guess.weights"] = torch.zeros(2 * units, GUESSED_CHARACTERS)
    teacher = Encoder(shape, parameters)
    counts = torch.bincount(text.ids["characters"], minlength=height)
    ranks = counts.argsort(descending=True).argsort().clamp_max(GUESSED_CHARACTERS - 1)
    guesses = int(HIDDEN_SHARE * schedule.unit)

    def loss(at):
        steps = torch.rand(at.shape[0], at.shape[1] // 2).topk(guesses, 0).indices
        hidden = torch.zeros_like(at, dtype=torch.bool)
        hidden[:, : steps.shape[1]].scatter_(0, steps, True)
        hidden &= text.inside[at]
        ids, measures, padding = teacher.inputs(text, at)
        answers = ranks[ids["characters"].gather(0, steps)]
        _hide_some(ids, characters=0.005, ngrams=0)
        ids["characters"].masked_fill_(hidden, height)
        ids["radicals"].masked_fill_(hidden, UNKNOWN)
        measures *= ~_touching(hidden).repeat_interleave(3, 2)
        habits = text.habits[at[len(at) // 2]] * (torch.rand(at.shape[1]) < 0.6)
        scores, states = teacher(ids, measures, padding, habits=habits)
        last = states[-1].gather(0, steps[..., None].expand(-1, -1, 2 * units))
        guessed = (normalised(last) @ teacher["guess.weights"]).flatten(0, 1).float()
        missed = cross_entropy(guessed, answers.flatten(), reduction="none")
        missed = (missed * hidden.gather(0, steps).flatten()).sum()
        return _loss(teacher, text, at, scores, _edition(text, at)) + GUESS_WEIGHT * missed

    weights = text.arrays["weights"] * text.documents_of("training")
    # The favoured sets are drawn less often than for the student, or it would learn them by heart.
    weights = weights.clamp_max(2.5)
    fit("teacher", teacher.parameters, loss, text, weights, schedule, lambda: teacher.check(text))
    return teacher


def opinion(text, at, scores):
    """Return (steps, rows, 21): the scores of labels, marks, and marks in the edition's context."""
    return torch.cat([scores["labels"], scores["marks"], _in_context(text, at, scores)], 2)


def grown(text, residual=(160, 160)):
    """Return the pack's network with residual layers on top, which change nothing yet."""
    start = text.starting_weights()
    shape = Shape(
        tables={name: start[name].shape for name in text.ids},
        measures=27,
        hidden=(192, 160),
        residual=residual,
        gap_size=256,
        heads=HEADS,
    )
    return Encoder(shape, initial_parameters(shape) | start)


def train_student(text, schedule, opinions, transitions):
    """`opinions` has the teacher's for every place, and `transitions` are the teacher's."""
    student = grown(text)

    def loss(at):
        ids, measures, padding = student.inputs(text, at)
        _hide_some(ids, characters=0.005, ngrams=0.1)
        labels, *marks = opinions[at].float().chunk(3, 2)
        taught = chain.expectations(labels, transitions, text.inside[at])
        # Marks are taught wherever the teacher sees a break, in editions with 。 alone too.
        weights = taught[0][..., -1:], text.breaks[at][..., None] * text.typed[at][..., None]
        weights = weights[0], weights[1] * text.inside[at][..., None]
        taught += tuple(m.softmax(2) * w for m, w in zip(marks, weights, strict=True))
        targets = zip(taught, _edition(text, at), strict=True)
        target = [soft.lerp(hard, EDITION_SHARE) for soft, hard in targets]
        return _loss(student, text, at, student(ids, measures, padding)[0], target)

    weights = text.arrays["weights"] * text.documents_of("training")
    weights = weights.clamp_max(4)
    print("start |", student.check(text), flush=True)
    fit("student", student.parameters, loss, text, weights, schedule, lambda: student.check(text))
    return student


def _edition(text, at):
    """Return a target: the labels, their transitions, the marks, and the marks in context."""
    marks = one_hot((text.marks[at] * text.typed[at]).long(), 8)[..., 1:].float()
    return *chain.observations(text.labels[at].long(), 7, text.inside[at]), marks, marks


def _loss(network, text, at, scores, target):
    transitions = network.parameters["transitions"]
    loss = chain.cross_entropy(scores["labels"], transitions, text.inside[at], target[:2])
    heads = scores["marks"], _in_context(text, at, scores)
    for own, wanted in zip(heads, target[2:], strict=True):
        loss = loss - MARK_WEIGHT * (wanted * own.log_softmax(2)).sum()
    return loss


def _in_context(text, at, scores):
    picked = text.contexts[at].long()[..., None] * 7 + torch.arange(7)
    return scores["marks_in_context"].gather(2, picked)


def _touching(hidden):
    """Which columns of statistics would give a hidden character away."""
    near = {offset: hidden.roll(-offset, 0) for offset in range(-2, 4)}
    reaches = (range(first, last + 1) for first, last in _NGRAM_REACHES)
    return torch.stack([torch.stack([near[o] for o in own]).any(0) for own in reaches], 2)


def _hide_some(ids, *, characters, ngrams):
    """Show some characters and n-grams as unknown, as they will be in new text."""
    unknown = torch.rand(ids["characters"].shape) < characters
    ids["characters"].masked_fill_(unknown, UNKNOWN)
    unknown = unknown | unknown.roll(-1, 0)
    for name in ids:
        if name.endswith("grams"):
            ids[name].masked_fill_(unknown | (torch.rand(unknown.shape) < ngrams), UNKNOWN)
            unknown = unknown | unknown.roll(1, 0)
