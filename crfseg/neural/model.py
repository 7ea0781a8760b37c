"""A trained network as a model: passages of any length in, probabilities and marks out."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..arrays import Array
from ..backend import Prediction, break_probabilities, forbid_open_endings
from ..characters import STOP
from ..index import Index
from ..modelfile import State
from ..passages import Passages, Windows
from ..stream import BLANK
from .embedding import Quantised
from .lstm import Lookup
from .network import Network, Parameters
from .threads import thread_map
from .vocabulary import Vocabulary

# A longer passage is read in windows, each with this much context on both sides thrown away.
WINDOW, OVERLAP = 384, 24
ROWS = 96


@dataclass(frozen=True, eq=False)
class NeuralModel:
    kind: ClassVar[str] = "lstm"
    vocabulary: Vocabulary
    parameters: Parameters
    labels: str
    typed: bool  # whether it has learnt mark types

    @cached_property
    def network(self) -> Network:
        return Network(self.parameters)

    def predict(self, passages: Passages) -> Prediction:
        scores, count = self.scores(passages), self.network.labels

        def choose_marks(breaks: Array) -> Array:
            if not self.typed:
                return np.full(len(breaks), STOP)
            mark_scores = scores[breaks, count:]
            forbid_open_endings(mark_scores, breaks, passages)
            return mark_scores.argmax(axis=1) + 1

        probabilities = break_probabilities(scores[:, :count], self.network.transitions, passages)
        return Prediction(probabilities, choose_marks)

    def scores(self, passages: Passages) -> Array:
        """Return (characters, labels + marks). Windows depend on their own passage alone."""
        network, codes = self.network, passages.codes
        # Projecting each distinct character once saves most of the first layer's work.
        distinct = Index.of(np.append(codes, [BLANK]))
        own_ids = self.vocabulary.character_ids(np.append(BLANK, distinct.keys))
        projected = network.layers[0].project(network.vectors(own_ids))
        scores = np.empty((passages.size, len(self.parameters["output.bias"])), np.float32)

        def read(windows: Windows) -> None:
            first, last = (
                passages.bounds[windows.owners, None],
                passages.bounds[windows.owners + 1, None],
            )
            # A window at the edge of its passage takes in the blank there.
            start, end = windows.starts[:, None], windows.ends[:, None]
            start, end = start - (start == first), end + (end == last)
            at = start + np.arange(-1, (end - start).max() + 1)
            block = np.where((at >= first) & (at < last), codes.take(at, mode="clip"), BLANK)
            inputs, at = self.vocabulary.encode(block), at[:, 1:-1]
            ids = {name: rows for name, rows in inputs.ids.items() if name not in own_ids}
            lookup = Lookup(projected, distinct.find(block[:, 1:-1].T))
            output = network.predict(lookup, ids, (at >= end).T)
            in_core = (at >= windows.core_starts[:, None]) & (at < windows.core_ends[:, None])
            rows, steps = np.nonzero(in_core)
            flat = output.reshape(-1, output.shape[2])
            scores[at[in_core]] = flat.take(steps * len(at) + rows, axis=0)

        windows = Windows.cut(passages.bounds[:-1], passages.bounds[1:], WINDOW, OVERLAP)
        # Windows of like length go together, so that little is spent on padding.
        order = np.argsort(windows.starts - windows.ends, kind="stable")
        batches = [windows.take(order[row : row + ROWS]) for row in range(0, len(order), ROWS)]
        with thread_map(len(batches)) as run:
            list(run(read, batches))
        return scores

    def quantised(self) -> "NeuralModel":
        """Return the model with its n-gram tables, which are most of its size, in compact form."""
        parameters = {
            name: Quantised.of(values) if name.endswith("grams") else values
            for name, values in self.parameters.items()
        }
        return NeuralModel(self.vocabulary, parameters, self.labels, self.typed)

    def state(self) -> State:
        return {
            "vocabulary": self.vocabulary.state(),
            "parameters": self.parameters,
            "labels": self.labels,
            "typed": self.typed,
        }

    @staticmethod
    def from_state(state: State) -> "NeuralModel":
        parameters = {
            name: Quantised(*values) if isinstance(values, list) else values
            for name, values in state["parameters"].items()
        }
        vocabulary = Vocabulary.from_state(state["vocabulary"])
        return NeuralModel(vocabulary, parameters, state["labels"], state["typed"])
