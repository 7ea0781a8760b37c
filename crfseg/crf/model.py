"""A trained CRF as a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from ..features import Feature, Features
from ..features.network import network_in
from ..features.saving import load_features, save_features
from ..plumbing.arrays import Array
from ..tagging.backend import Prediction, break_probabilities, try_out
from ..tagging.modelfile import State
from ..tagging.stream import Stream
from ..text.lexicon import FOLDING
from ..text.passages import Passages
from . import second_level
from .linear import LinearChain
from .marks import choose_marks

_STAGES = ("breaks", "corrector", "marks")


@dataclass(frozen=True, eq=False)
class CRFModel:
    kind: ClassVar[str] = "crf"
    batch: ClassVar[int] = 1 << 18
    features: Features
    breaks: LinearChain
    corrector: LinearChain | None = None
    marks: LinearChain | None = None
    folding: int = FOLDING

    def predict(self, passages: Passages) -> Prediction:
        if self.corrector is None:
            probabilities = self.first_level(passages)
        else:
            stream = Stream(passages, second_level.MARGIN, self.folding)
            verdicts = self.first_level(passages.bare())
            columns = second_level.verdict_columns(passages, stream, verdicts)
            scores = self.corrector.scores(columns, stream.inside)
            probabilities = break_probabilities(scores, self.corrector.transitions, passages)
        network = network_in(self.features)
        given = network.opinion(passages) if network else None
        return Prediction(
            probabilities, partial(choose_marks, self.marks, self.folding, passages, given)
        )

    def first_level(self, passages: Passages) -> Array:
        stream = self.features.stream(passages, self.folding)
        scores = self.breaks.scores(self.features.columns(stream), stream.inside)
        if network := network_in(self.features):
            scores += network.opinion(passages).break_scores()
            passages = passages.bare().with_marks(passages.marks)  # it has weighed the joins
        return break_probabilities(scores, self.breaks.transitions, passages)

    def compact(self, smallest: float) -> CRFModel:
        """Return a much smaller model that has lost the weights below `smallest`."""
        return replace(self, **{name: c.compact(smallest) for name, c in self._chains().items()})

    def check(self) -> None:
        for chain in self._chains().values():
            for table in chain.tables:
                if table.weights.shape != (len(table.names), len(table.index) + 1, len(chain.bias)):
                    raise ValueError("a table has another size than its keys")
        try_out(self)

    def state(self) -> State:
        chains = {name: chain.state() for name, chain in self._chains().items()}
        return {"features": save_features(self.features), "chains": chains, "folding": self.folding}

    @staticmethod
    def from_state(state: State, extractors: Sequence[Feature]) -> CRFModel:
        chains = {name: LinearChain.from_state(chain) for name, chain in state["chains"].items()}
        features = load_features(state["features"], extractors)
        if extractors:
            chains["breaks"].check(features.columns(features.stream(Passages.join([]))))
        return CRFModel(
            features,
            chains["breaks"],
            chains.get("corrector"),
            chains.get("marks"),
            state["folding"],
        )

    def _chains(self) -> State:
        return {name: chain for name in _STAGES if (chain := getattr(self, name))}
