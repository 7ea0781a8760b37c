"""The top stage as a model: passages with their marks in, spans out."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from ..features.bins import EVIDENCE, BinTable, bin_measures
from ..neural.model import NeuralModel
from ..neural.network import MIXED, Inputs, Network, Scores
from ..neural.packing import score_passages
from ..neural.vocabulary import MARGIN, Encoded, Vocabulary
from ..plumbing.arrays import Array, preceding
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

_TITLE_MEASURES = bin_measures(EVIDENCE)
SIGNS, NAMED = "signs", "names"  # the branches
MIX = (
    "mix.inputs"  # a branch's matrix, from the states of all the encoder's layers to its own input
)


@dataclass(frozen=True, eq=False)
class TopStage:
    """Signs and names each have a branch, so that neither costs time when it is not wanted."""

    base: NeuralModel  # the encoder that it was trained on
    branches: dict[str, Network]
    titles: KnownTitles
    calibration: Calibration | None = None  # of the names
    _encoders: dict[tuple[str, ...], NeuralModel] = field(default_factory=dict, init=False)

    def encoder_for(self, kinds: Collection[int]) -> NeuralModel:
        """Return `base`, whose predictions now come with the states that `find` reads."""
        if (wanted := _branches_for(kinds)) not in self._encoders:
            matrix = np.hstack([self.branches[name].parameters[MIX] for name in wanted])
            mix = np.split(matrix, np.cumsum(self.base.network.architecture.widths)[:-1])
            self._encoders[wanted] = replace(self.base, network=replace(self.base.network, mix=mix))
        return self._encoders[wanted]

    def find(
        self, passages: Passages, kinds: Collection[int], states: Array | None = None
    ) -> Spans:
        """Return the spans of these kinds, which may not nest yet. `states` spare the encoder.

        It does not see the text's own signs, so a second run finds the same spans.
        """
        scores = self.scores(passages, kinds, states)
        found = [
            decode_signs(head, scores[head], self._transitions(SIGNS, head), passages)
            for head, (kind, _) in SIGN_HEADS.items()
            if kind in kinds
        ]
        if NAMED in scores:
            names = decode_names(scores[NAMED], self._transitions(NAMED, NAMED), passages)
            if self.calibration:
                names = names._replace(chances=self.calibration.apply(names.chances))
            found.append(names)
        return Spans.join(found)

    def scores(
        self, passages: Passages, kinds: Collection[int], states: Array | None = None
    ) -> Scores:
        vocabulary, scores = self.base.vocabulary, dict[str, Array]()
        if states is None:
            encoded = vocabulary.encode(passages)
            states = score_passages(self.encoder_for(kinds).network, encoded, passages)[MIXED]
        characters_only = replace(vocabulary, ngrams=(), radicals=False, statistics=())
        encoded = _TopEncoded(characters_only, passages, self.titles)
        for name in _branches_for(kinds):
            branch = self.branches[name]
            own, states = np.split(states, [branch.parameters[MIX].shape[1]], axis=1)
            table = np.vstack([np.zeros_like(own[:1]), own])
            scores |= score_passages(with_states(branch, table), encoded, passages)
        return scores

    def state(self) -> State:
        calibration = vars(self.calibration) if self.calibration else None
        branches = {name: network.state() for name, network in self.branches.items()}
        titles = self.titles.table.state()
        return {"branches": branches, "titles": titles, "calibration": calibration}

    @staticmethod
    def from_state(state: State, base: NeuralModel) -> TopStage:
        calibration = Calibration(**state["calibration"]) if state["calibration"] else None
        branches = {name: Network.from_state(own) for name, own in state["branches"].items()}
        return TopStage(base, branches, KnownTitles(BinTable(**state["titles"])), calibration)

    def _transitions(self, branch: str, head: str) -> Array:
        return self.branches[branch].parameters[f"transitions.{head}"]


def with_states(branch: Network, table: Array) -> Network:
    """The encoder's mixed states are one more table to a branch, with a row for each character."""
    return replace(branch, parameters=branch.parameters | {MIXED: table})


def branch_inputs(own: Inputs, marks: Array, rows: Array, title_bins: Array) -> Inputs:
    """All are (steps, rows): the mark after each character, and its row of the mixed states."""
    pairs = preceding(marks) * (len(MARKS) + 1) + marks
    ids = {"characters": own.ids["characters"], "marks": pairs, MIXED: rows}
    measures = _TITLE_MEASURES.take(title_bins, axis=0).reshape(*marks.shape, -1)
    return Inputs(ids, measures, own.padding)


def _branches_for(kinds: Collection[int]) -> tuple[str, ...]:
    wanted = {NAMED if kind in NAMES else SIGNS for kind in kinds}
    return tuple(sorted(wanted))


class _TopEncoded(Encoded):
    def __init__(self, vocabulary: Vocabulary, passages: Passages, titles: KnownTitles) -> None:
        super().__init__(vocabulary, stream := Stream(passages, MARGIN, vocabulary.folding), ())
        self._marks = stream.place(passages.marks, NO_MARK)
        self._rows = stream.place(np.arange(1, passages.size + 1), 0)
        self._title_bins = titles.bins(stream.folded)

    def inputs(self, at: Array) -> Inputs:
        found = (values.take(at, axis=0) for values in (self._marks, self._rows, self._title_bins))
        return branch_inputs(super().inputs(at), *found)
