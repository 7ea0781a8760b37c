"""What a backend provides: a recipe that learns, and the model that it yields."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np

from ..corpora.corpus import Corpus
from ..plumbing.arrays import Array
from ..text.characters import COMMA, LIST_COMMA, SEMICOLON, STOP
from ..text.gaps import JOIN_STEPS, Gaps
from ..text.passages import Passages
from .chain import Lattice
from .modelfile import State

CANNOT_CLOSE = np.array([COMMA, LIST_COMMA, SEMICOLON])


@dataclass(frozen=True)
class Prediction:
    probabilities: Array  # (characters,) of a break in each gap
    # From the gaps that are breaks, in order and with every passage's last, to a mark for each.
    choose_marks: Callable[[Array], Array]
    mark_scores: Array | None = None  # (characters, marks) logits, from a model that has them
    states: Array | None = None  # (characters, width) from a network that a top stage reads


class Model(Protocol):
    kind: ClassVar[str]
    batch: ClassVar[int]  # characters at a time: more are quicker, and take more memory

    def predict(self, passages: Passages) -> Prediction:
        """Marks that the passages already have count as certain breaks."""

    def check(self) -> None:
        """Raise a ValueError or a LookupError if its arrays do not fit each other."""

    def state(self) -> State: ...


@dataclass(frozen=True, kw_only=True)
class Run:
    """The circumstances of one training run."""

    seed: int = 0
    held_out: Corpus | None = None  # for early stopping; never trained on
    marks: bool = True  # whether mark types are wanted
    checkpoint: Path | None = None
    progress: bool = False


class Recipe(Protocol):
    def prepare(self, corpus: Corpus) -> Recipe:
        """Do the work that all splits of `corpus` can share, without looking at its marks."""

    def fit(self, corpus: Corpus, run: Run) -> Model: ...

    def settings(self) -> State:
        """Return, as JSON values, everything that tells this recipe from another."""


def try_out(model: Model) -> None:
    """A few characters pass through every array whose shape a model depends on."""
    passages = Passages(np.arange(0x4E00, 0x4E04, dtype=np.int32), Gaps.blank(4), np.array([0, 4]))
    model.predict(passages).choose_marks(np.array([1, 3]))


def break_probabilities(scores: Array, transitions: Array, passages: Passages) -> Array:
    """Decode label scores, (characters, labels), which are overwritten where a break is known."""
    joined = np.flatnonzero(passages.gaps.joins)
    scores[joined, -1] -= passages.gaps.joins[joined] / JOIN_STEPS
    scores[np.flatnonzero(passages.break_mask()), :-1] = -np.inf
    return Lattice(scores, transitions, passages.first_mask()).probability(-1)


def rule_out_marks(mark_scores: Array, breaks: Array, passages: Passages) -> Array:
    """In (breaks, marks) scores, leave only a mark that is there, and those that can end a passage.

    Returns which breaks are the first of their passage.
    """
    lasts = np.searchsorted(breaks, passages.lasts)
    mark_scores[lasts[:, None], CANNOT_CLOSE - 1] = -np.inf
    given = passages.marks[breaks]
    # A 。 is no guide: some editions write nothing else.
    if len(known := np.flatnonzero((given > 0) & (given != STOP))):
        mark_scores[known] = -np.inf
        mark_scores[known, given[known] - 1] = 0
    firsts = np.zeros(len(breaks), bool)
    firsts[0] = firsts[lasts[:-1] + 1] = True
    return firsts
