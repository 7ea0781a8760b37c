"""The recipe for a CRF."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, asdict, dataclass, field, replace

import numpy as np

from ..corpora.corpus import Corpus
from ..errors import InputError
from ..features import Bigrams, BreakStatistics, Column, Feature, Features, Window
from ..features.network import network_in
from ..tagging.backend import Run
from ..tagging.labels import find_scheme
from ..tagging.modelfile import State
from ..tagging.stream import Stream
from . import second_level
from .linear import LinearChain
from .marks import fit_marks
from .model import CRFModel
from .stacking import fit_on_network
from .suite import Solver

DEFAULT_WIDTH = 2
SECOND_LEVEL_PARTS = 4


def default_features(other: Corpus | None = None) -> Features:
    return Window(DEFAULT_WIDTH) + Bigrams(DEFAULT_WIDTH) + BreakStatistics(other)


@dataclass(frozen=True)
class CRF:
    """A linear-chain CRF over `features`, trained by CRFsuite.

    With `second_level`, another CRF learns to correct the first on text that it has not seen.
    With `Network` among the features, it learns only a correction to that, with M/O labels.
    """

    features: Feature = field(default_factory=default_features)
    _: KW_ONLY
    labels: str = "position"
    second_level: bool = False
    solver: Solver = field(default_factory=Solver)

    def __post_init__(self) -> None:
        find_scheme(self.labels)
        if not isinstance(self.features, Feature):
            raise InputError("CRF takes features joined with +, such as Window(2) + Bigrams(2)")

    def prepare(self, corpus: Corpus) -> CRF:
        return replace(self, features=self.features.prepare(corpus))

    def fit(self, corpus: Corpus, run: Run) -> CRFModel:
        prepared = self.prepare(corpus)
        model = prepared._first_level(corpus, run)
        corrector = prepared._corrector(corpus, run) if self.second_level else None
        if run.marks and not network_in(self.features):
            model = replace(model, marks=fit_marks(corpus, self.solver, run))
        return replace(model, corrector=corrector)

    def settings(self) -> State:
        return {
            "backend": CRFModel.kind,
            "features": repr(self.features),
            "labels": self.labels,
            "second_level": self.second_level,
            "solver": asdict(self.solver),
        }

    def _first_level(self, corpus: Corpus, run: Run) -> CRFModel:
        features = Features([self.features])
        if network := network_in(features):
            return fit_on_network(features, network, corpus, self.solver, marks=run.marks).model
        features = features.fit(corpus)
        stream = features.stream(corpus.passages)
        columns = features.training_columns(stream, corpus)
        return CRFModel(features, self._fit_chain(columns, stream, corpus, run))

    def _corrector(self, corpus: Corpus, run: Run) -> LinearChain:
        passages = corpus.passages
        works = np.unique(corpus.works()[passages.lasts], return_inverse=True)[1]
        parts = works % SECOND_LEVEL_PARTS
        if not parts.any():
            raise InputError("the second level needs a corpus of at least two different paragraphs")
        verdicts = np.empty(corpus.size, np.float32)
        for part in range(parts.max() + 1):
            model = self._first_level(corpus.take_passages(parts != part), run)
            own = np.repeat(parts == part, passages.lengths)
            verdicts[own] = model.first_level(passages.take(parts == part).bare())
        stream = Stream(passages, second_level.MARGIN)
        columns = second_level.verdict_columns(passages, stream, verdicts)
        return self._fit_chain(columns, stream, corpus, run)

    def _fit_chain(
        self, columns: Iterable[Column], stream: Stream, corpus: Corpus, run: Run
    ) -> LinearChain:
        scheme, passages = find_scheme(self.labels), corpus.passages
        labels, count = scheme.encode(passages.break_mask()), len(scheme.labels)
        return LinearChain.fit(
            columns, stream.inside, passages.bounds, labels, count, self.solver, run
        )
