"""The shape of a network, and how it is trained."""

import math
from dataclasses import dataclass
from typing import Literal

from ..errors import InputError

_WARM_UP_STEPS, _DECAYING_SHARE = 200, 0.2


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """Sizes of 0 leave a part out."""

    character_size: int = 96
    radical_size: int = 16
    ngram_sizes: tuple[int, ...] = (32,)  # of the bigram embeddings, then the trigram embeddings
    ngram_counts: tuple[int, ...] = (4,)  # how often one must occur to get an embedding
    hidden: tuple[int, ...] = (128,)  # units in each direction, for each LSTM layer
    residual: tuple[int, ...] = ()  # likewise, for further layers that add to their input
    bidirectional: bool = True
    peepholes: bool = False
    gap_size: int = 128  # a hidden layer over the states on both sides of the gap
    output: Literal["crf", "softmax"] = "crf"
    # A work of this many characters gets a vector for its editor's habits, in training only.
    habits_from: int | None = None

    def __post_init__(self) -> None:
        for name in ("ngram_sizes", "ngram_counts", "hidden", "residual"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        sizes = self.character_size, *self.hidden, *self.residual, *self.ngram_sizes
        if not self.hidden or min(sizes) < 1:
            raise InputError("embedding and layer sizes must be at least 1")
        if len(self.ngram_sizes) > min(2, len(self.ngram_counts)):
            raise InputError("give a size and a count for bigrams, and at most trigrams too")
        if self.output not in ("crf", "softmax"):
            raise InputError(f"the output is crf or softmax, not {self.output!r}")

    @property
    def widths(self) -> list[int]:
        """Those of each layer's output."""
        own = [units * (1 + self.bidirectional) for units in self.hidden]
        return own + own[-1:] * len(self.residual)


@dataclass(frozen=True, kw_only=True)
class Schedule:
    epochs: float | None = None  # by default, more for a small corpus than for a large one
    batch: int = 32
    unit: int = 64  # characters in a row of the batch
    optimiser: Literal["muon", "adam", "sgd"] = "muon"  # Muon leaves all but matrices to Adam
    learning_rate: float = 0.004
    table_rate: float = 0.3  # for embeddings, except under SGD
    weight_decay: float = 0.05  # for the matrices, under Muon
    decay: bool = True  # warm up, hold the rate, then fall to 0 over the last fifth
    clip: float = 5.0
    dropout: float = 0.3
    character_dropout: float = 0.03  # the share of characters that are shown as unknown
    ngram_dropout: float = 0.4
    patience: int | None = 8  # held-out checks without a gain before stopping

    def __post_init__(self) -> None:
        if self.optimiser not in ("muon", "adam", "sgd"):
            raise InputError(f"the optimiser is muon, adam or sgd, not {self.optimiser!r}")
        if not all(0 <= p < 1 for p in (self.dropout, self.character_dropout, self.ngram_dropout)):
            raise InputError("a dropout rate must be at least 0 and below 1")
        epochs = 1 if self.epochs is None else self.epochs
        if not all(n > 0 for n in (epochs, self.batch, self.unit, self.learning_rate, self.clip)):
            raise InputError("epochs, batch, unit, learning rate and clip must be above 0")

    def epochs_for(self, characters: int) -> float:
        return self.epochs or min(max(round(10_000_000 / characters), 3), 60)

    def rate_factor(self, step: int, steps: int) -> float:
        if not self.decay:
            return 1.0
        warming = (step + 1) / min(_WARM_UP_STEPS, steps / 10)
        return min(warming, 1.0, (1 - step / steps) / _DECAYING_SHARE)

    def last_step(self, done: int, planned: int) -> int:
        """Return where a run ends whose length is changed. It always leaves room for the decay."""
        return max(planned, math.ceil(done / (1 - _DECAYING_SHARE))) if self.decay else planned
