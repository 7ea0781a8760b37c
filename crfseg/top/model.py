"""The top stage as a model: passages with their marks in, spans out."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..features.bins import EVIDENCE, BinTable, bin_measures
from ..neural.model import NeuralModel
from ..neural.network import MIXED, Inputs, Network, Scores
from ..neural.packing import score_passages
from ..neural.vocabulary import MARGIN, Encoded, Vocabulary
from ..plumbing.arrays import Array
from ..tagging.calibration import Calibration
from ..tagging.modelfile import State
from ..tagging.stream import Stream
from ..text.characters import MARKS, NO_MARK
from ..text.kinds import NAMES
from ..text.passages import Passages
from ..text.spans import Spans
from .labels import SIGN_HEADS
from .names import decode_names
from .signs import decode_signs
from .titles import KnownTitles


@dataclass(frozen=True, eq=False)
class TopStage:
    base: NeuralModel  # the encoder that it was trained on
    network: Network  # its parameters include `mix.N`, for each layer N that it reads
    titles: KnownTitles
    calibration: Calibration | None = None  # of the names

    @cached_property
    def encoder(self) -> NeuralModel:
        """`base`, whose predictions now come with the states that `find` reads."""
        named = ((name.partition("."), values) for name, values in self.network.parameters.items())
        mix = {int(layer): values for (role, _, layer), values in named if role == "mix"}
        return replace(self.base, network=replace(self.base.network, mix=mix))

    def find(
        self, passages: Passages, kinds: Collection[int], states: Array | None = None
    ) -> Spans:
        """Return the spans of these kinds, which may not nest yet. `states` spare the encoder.

        It does not see the text's own signs, so a second run finds the same spans.
        """
        scores, parameters = self.scores(passages, states), self.network.parameters
        found = [
            decode_signs(head, scores[head], parameters[f"transitions.{head}"], passages)
            for head, (kind, _) in SIGN_HEADS.items()
            if kind in kinds
        ]
        if not set(NAMES).isdisjoint(kinds):
            names = decode_names(scores["names"], passages)
            if self.calibration:
                names = names._replace(chances=self.calibration.apply(names.chances))
            found.append(names)
        return Spans.join(found)

    def scores(self, passages: Passages, states: Array | None = None) -> Scores:
        vocabulary = self.base.vocabulary
        if states is None:
            encoded = vocabulary.encode(passages)
            states = score_passages(self.encoder.network, encoded, passages)[MIXED]
        characters_only = replace(vocabulary, ngrams=(), radicals=False, statistics=())
        encoded = _TopEncoded(characters_only, passages, states, self.titles)
        return score_passages(self.network, encoded, passages)

    def state(self) -> State:
        calibration = vars(self.calibration) if self.calibration else None
        own = {"titles": self.titles.table.state(), "calibration": calibration}
        return own | self.network.state()

    @staticmethod
    def from_state(state: State, base: NeuralModel) -> TopStage:
        calibration = Calibration(**state["calibration"]) if state["calibration"] else None
        titles = KnownTitles(BinTable(**state["titles"]))
        return TopStage(base, Network.from_state(state), titles, calibration)


class _TopEncoded(Encoded):
    """Beside each character: the marks on both sides, the encoder's states and the known titles."""

    def __init__(
        self, vocabulary: Vocabulary, passages: Passages, states: Array, titles: KnownTitles
    ) -> None:
        super().__init__(vocabulary, stream := Stream(passages, MARGIN, vocabulary.folding), ())
        after = stream.place(passages.marks, NO_MARK)
        self._marks = np.roll(after, 1) * (len(MARKS) + 1) + after
        self._states, self._characters = states, stream.place(np.arange(passages.size), 0)
        self._title_bins, self._title_measures = titles.bins(stream.folded), bin_measures(EVIDENCE)

    def inputs(self, at: Array) -> Inputs:
        inputs, states = super().inputs(at), self._states.take(self._characters.take(at), axis=0)
        states[~self.stream.inside.take(at)] = 0
        titles = self._title_measures.take(self._title_bins.take(at, axis=0), axis=0)
        measures = np.concatenate([states, titles.reshape(*at.shape, -1)], axis=2)
        return inputs._replace(ids=inputs.ids | {"marks": self._marks.take(at)}, measures=measures)
