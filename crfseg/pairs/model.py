"""Finding the quotations and titles of punctuated passages."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from ..models import read_bundled
from ..neural.embedding import compact, restore_tables
from ..neural.network import Network, Parameters
from ..neural.packing import score_passages
from ..neural.settings import Architecture
from ..neural.vocabulary import Vocabulary
from ..plumbing.arrays import Array
from ..tagging.chain import Lattice, viterbi
from ..tagging.modelfile import State
from ..text.characters import NO_MARK
from ..text.kinds import QUOTES, TITLES
from ..text.nesting import nested
from ..text.passages import Passages
from ..text.spans import Spans
from .labels import ALLOWED, CLOSING, FIRST, HEADS, LABELS, LAST, MIDDLE, OPENING

# A pair is written if its two ends are this likely on average. Chosen on genres.dev.
THRESHOLDS = {QUOTES: 0.6, TITLES: 0.4}
_CHUNK, _IMPOSSIBLE = 1 << 18, -1e4


@dataclass(frozen=True, eq=False)
class PairModel:
    vocabulary: Vocabulary
    parameters: Parameters

    @cached_property
    def network(self) -> Network:
        shape = Architecture(hidden=(1,) * sum(n.endswith(".recurrent") for n in self.parameters))
        return Network(shape, dict.fromkeys(HEADS, len(LABELS)), self.parameters)

    def find(self, passages: Passages) -> Spans:
        """Return new pairs, which nest with each other and with those that are there.

        The network does not see those, so a second run finds the same pairs and adds none.
        """
        parts, start = [], 0
        for chunk in passages.chunks(_CHUNK):
            encoded = self.vocabulary.encode(chunk)
            encoded.given["marks"] = encoded.stream.place(chunk.marks, NO_MARK)
            scores = score_passages(self.network, encoded, chunk)
            found = Spans.join([self._decode(head, scores[head], chunk) for head in HEADS])
            parts.append(nested(found, chunk).shifted(start))
            start += chunk.size
        return Spans.join(parts)

    def state(self) -> State:
        return {"vocabulary": self.vocabulary.state(), "parameters": compact(self.parameters)}

    @staticmethod
    def from_state(state: State) -> PairModel:
        parameters = restore_tables(state["parameters"])
        return PairModel(Vocabulary.from_state(state["vocabulary"]), parameters)

    def _decode(self, head: str, scores: Array, passages: Passages) -> Spans:
        """Choose the pairs whose ends are likeliest, since a proofreader mends each end alone."""
        (kind, depth), firsts = HEADS[head], passages.first_mask()
        _keep_within(scores, passages)
        marginals = Lattice(scores, self.parameters[f"transitions.{head}"], firsts).marginals()
        opening, closing = marginals[:, OPENING].sum(axis=1), marginals[:, CLOSING].sum(axis=1)
        gains = np.zeros_like(marginals)
        gains[:, OPENING] += opening[:, None] - THRESHOLDS[kind]
        gains[:, CLOSING] += closing[:, None] - THRESHOLDS[kind]
        # Without this, the likely ends of two doubtful pairs would join up across what is between.
        gains[:, MIDDLE] -= 0.25 * np.maximum(1 - 4 * marginals[:, MIDDLE], 0)
        _keep_within(gains, passages)
        labels = viterbi(gains, np.where(ALLOWED, 0, _IMPOSSIBLE), firsts)
        starts, lasts = (np.flatnonzero(np.isin(labels, ends)) for ends in (OPENING, CLOSING))
        same = np.ones_like(starts)
        chances = (opening[starts] + closing[lasts]) / 2
        return Spans(starts, lasts + 1, kind * same, depth * same, chances)


@cache
def bundled_pair_model() -> PairModel:
    return read_bundled("pairs", PairModel.from_state)


def _keep_within(scores: Array, passages: Passages) -> None:
    """Rule out the labels with which a pair would cross a passage's edge."""
    scores[passages.bounds[:-1, None], [MIDDLE, LAST]] = _IMPOSSIBLE
    scores[passages.lasts[:, None], [FIRST, MIDDLE]] = _IMPOSSIBLE
