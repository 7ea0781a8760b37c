"""A trained network as a model: passages of any length in, probabilities and marks out."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ..plumbing.arrays import Array
from ..tagging.backend import Prediction, break_probabilities, rule_out_marks, try_out
from ..tagging.modelfile import State
from ..text.characters import STOP
from ..text.passages import Passages
from .agreement import agreeing_marks
from .embedding import Quantised
from .network import MIXED, Network, Parameters
from .packing import score_passages
from .vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class NeuralModel:
    kind: ClassVar[str] = "lstm"
    batch: ClassVar[int] = 1 << 16
    vocabulary: Vocabulary
    network: Network
    labels: str
    typed: bool  # whether it has learnt mark types

    def with_parameters(self, parameters: Parameters) -> NeuralModel:
        return replace(self, network=replace(self.network, parameters=parameters))

    def predict(self, passages: Passages) -> Prediction:
        scores = score_passages(self.network, self.vocabulary.encode(passages), passages)

        def choose_marks(breaks: Array) -> Array:
            if not self.typed:
                return np.full(len(breaks), STOP)
            mark_scores = scores["marks"][breaks]
            firsts = rule_out_marks(mark_scores, breaks, passages)
            if "marks_in_context" not in scores:
                return mark_scores.argmax(axis=1) + 1
            return agreeing_marks(mark_scores, scores["marks_in_context"][breaks], firsts)

        transitions = transitions_of(self.network)
        probabilities = break_probabilities(scores["labels"], transitions, passages)
        mark_scores = scores["marks"] if self.typed else None
        return Prediction(probabilities, choose_marks, mark_scores, scores.get(MIXED))

    def check(self) -> None:
        for name, height in self.vocabulary.heights().items():
            table = self.network.parameters[name]
            parts = (table.pairs, table.scales) if isinstance(table, Quantised) else (table,)
            if any(len(part) != height for part in parts):
                raise ValueError("a table has another size than its keys")
        try_out(self)

    def state(self) -> State:
        own = {"vocabulary": self.vocabulary.state(), "labels": self.labels, "typed": self.typed}
        return own | self.network.state()

    @staticmethod
    def from_state(state: State) -> NeuralModel:
        vocabulary = Vocabulary.from_state(state["vocabulary"])
        return NeuralModel(vocabulary, Network.from_state(state), state["labels"], state["typed"])


def transitions_of(network: Network) -> Array:
    """A chain without transitions is a softmax at each position."""
    labels = network.heads["labels"]
    return network.parameters.get("transitions", np.zeros((labels, labels), np.float32))
