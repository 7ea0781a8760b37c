"""A trained network as a model: passages of any length in, probabilities and marks out."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..plumbing.arrays import Array
from ..plumbing.threads import thread_map
from ..tagging.backend import Prediction, break_probabilities, forbid_open_endings
from ..tagging.index import Index
from ..tagging.modelfile import State
from ..tagging.stream import BLANK
from ..text.characters import STOP
from ..text.passages import Passages, Windows
from .embedding import Quantised
from .lstm import Lookup
from .network import Network, Parameters
from .packing import Rows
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

        def read(rows: Rows) -> None:
            ids = self.vocabulary.encode(rows.codes).ids
            ids = {name: found for name, found in ids.items() if name not in own_ids}
            lookup = Lookup(projected, distinct.find(rows.codes[:, 1:-1].T))
            output = network.predict(lookup, ids, rows.padding.T)
            wanted = rows.answers.T >= 0
            scores[rows.answers.T[wanted]] = output[wanted]

        windows = Windows.cut(passages.bounds[:-1], passages.bounds[1:], WINDOW, OVERLAP)
        batches = Rows.pack(passages, windows).batches(ROWS) if passages.size else []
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
