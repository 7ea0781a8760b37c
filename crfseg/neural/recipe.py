"""The recipes for a network: a new one, or an existing one adapted to more text."""

from dataclasses import asdict, dataclass, field, replace
from typing import ClassVar

import numpy as np

from ..corpora.corpus import Corpus
from ..features.statistics import BreakStatistics
from ..plumbing.arrays import Array
from ..tagging.backend import Run
from ..tagging.index import Index
from ..tagging.labels import find_scheme
from ..tagging.modelfile import State
from ..tagging.stream import Stream
from ..text.characters import MARKS
from .agreement import CONTEXTS
from .embedding import Quantised, compact
from .lessons import BreakLesson
from .model import NeuralModel
from .network import Network, initial_parameters
from .settings import Architecture, Schedule
from .training import Trainer
from .vectors import Vectors
from .vocabulary import MARGIN, Vocabulary


@dataclass(frozen=True, kw_only=True)
class BiLSTMCRF:
    """A Bi-LSTM-CRF. `embeddings`, from `crfseg.embed`, start its character and radical tables."""

    radicals: bool = True
    labels: str = "position"
    architecture: Architecture = field(default_factory=Architecture)
    schedule: Schedule = field(default_factory=Schedule)
    embeddings: Vectors | None = None
    statistics: BreakStatistics | None = field(default_factory=BreakStatistics)

    def __post_init__(self) -> None:
        find_scheme(self.labels)

    @staticmethod
    def paper(*, radicals: bool = True, embeddings: Vectors | None = None) -> BiLSTMCRF:
        """The settings of Han et al.'s Table 2. They do not say how the 100 dimensions divide."""
        architecture = Architecture(
            character_size=80 if radicals else 100,
            radical_size=20,
            ngram_sizes=(),
            hidden=(100,),
            peepholes=True,
            gap_size=0,
        )
        schedule = Schedule(
            epochs=30,
            batch=50,
            unit=100,
            optimiser="sgd",
            learning_rate=0.01,
            decay=False,
            clip=5,
            dropout=0.5,
            character_dropout=0,
            patience=None,
        )
        return BiLSTMCRF(
            radicals=radicals,
            labels="beo",
            architecture=architecture,
            schedule=schedule,
            embeddings=embeddings,
            statistics=None,
        )

    def prepare(self, corpus: Corpus) -> BiLSTMCRF:
        return replace(self, statistics=self.statistics and self.statistics.prepare(corpus))

    def fit(self, corpus: Corpus, run: Run) -> NeuralModel:
        model, lesson = self.begin(corpus, run.seed)
        parameters = Trainer(model.network, lesson, corpus, self.schedule, run).train()
        parameters.pop("habits", None)
        return model.with_parameters(compact(parameters))

    def begin(self, corpus: Corpus, seed: int) -> tuple[NeuralModel, BreakLesson]:
        """Return the untrained network, and what it is to learn."""
        architecture, vectors = self._architecture(), self.embeddings
        statistics = (self.statistics.fit(corpus),) if self.statistics else ()
        stream = Stream(corpus.passages, MARGIN)
        vocabulary = Vocabulary.count(stream, architecture, statistics)
        if vectors:
            characters = _union(vocabulary.characters, vectors.index)
            vocabulary = replace(vocabulary, characters=characters)
        encoded = vocabulary.encode_counted(stream, corpus)
        labels = len(find_scheme(self.labels).labels)
        heads = {"labels": labels, "marks": len(MARKS), "marks_in_context": CONTEXTS * len(MARKS)}
        shapes, rng = vocabulary.shapes(architecture), np.random.default_rng(seed)
        parameters = initial_parameters(architecture, shapes, encoded.measure_count, heads, rng)
        if architecture.output == "crf":
            parameters["transitions"] = np.zeros((labels, labels), np.float32)
        if (habits := habit_rows(corpus, architecture)) is not None:
            parameters["habits"] = np.zeros((habits.max() + 1, architecture.gap_size), np.float32)
        if vectors:
            rows = vocabulary.characters.find(vectors.index.keys)
            parameters["characters"][rows] = vectors.characters[1:]
            if vocabulary.radicals and vectors.radicals.size:
                parameters["radicals"][:] = vectors.radicals
        typed = any(document.typed for document in corpus.documents)
        model = NeuralModel(
            vocabulary, Network(architecture, heads, parameters), self.labels, typed
        )
        return model, BreakLesson(model, corpus, encoded, self.schedule, seed, habits)

    def settings(self) -> State:
        return {
            "backend": NeuralModel.kind,
            "labels": self.labels,
            "architecture": asdict(self._architecture()),
            "schedule": asdict(self.schedule),
            "statistics": self.statistics and self.statistics.settings(),
            "embeddings": self.embeddings.digest() if self.embeddings else None,
        }

    def _architecture(self) -> Architecture:
        """Pre-trained vectors bring their own sizes."""
        characters, radicals = self.architecture.character_size, self.architecture.radical_size
        if self.embeddings:
            characters = self.embeddings.characters.shape[1]
            radicals = self.embeddings.radicals.shape[1] or radicals
        radicals *= self.radicals
        return replace(self.architecture, character_size=characters, radical_size=radicals)


@dataclass(frozen=True)
class Adaptation:
    """Goes on training a network. The starting point is one of the candidates for the best."""

    SCHEDULE: ClassVar[Schedule] = Schedule(
        epochs=5,
        batch=16,
        optimiser="adam",
        learning_rate=2e-4,
        table_rate=0.02,
        dropout=0.05,
        ngram_dropout=0.2,
    )
    base: NeuralModel
    schedule: Schedule

    def prepare(self, corpus: Corpus) -> Adaptation:
        return self

    def fit(self, corpus: Corpus, run: Run) -> NeuralModel:
        old = self.base.vocabulary
        stream = Stream(corpus.passages, MARGIN, old.folding)
        characters = _union(old.characters, Index.of(stream.folded, min_count=2))
        parameters = {
            name: values.expand() if isinstance(values, Quantised) else values.copy()
            for name, values in self.base.network.parameters.items()
        }
        # A new character starts from the row for unknown ones, which is how it was read before.
        parameters["characters"] = parameters["characters"][
            np.append(0, old.characters.find(characters.keys))
        ]
        typed = self.base.typed or any(document.typed for document in corpus.documents)
        vocabulary = replace(old, characters=characters)
        model = replace(self.base.with_parameters(parameters), vocabulary=vocabulary, typed=typed)
        # The statistics stay as they are: the text is as new to them as what will be punctuated.
        encoded = model.vocabulary.encode(corpus.passages)
        lesson = BreakLesson(model, corpus, encoded, self.schedule, run.seed)
        parameters = Trainer(model.network, lesson, corpus, self.schedule, run).train()
        return model.with_parameters(compact(parameters))

    def settings(self) -> State:
        return {
            "backend": NeuralModel.kind,
            "labels": self.base.labels,
            "schedule": asdict(self.schedule),
        }


def habit_rows(corpus: Corpus, architecture: Architecture) -> Array | None:
    """Return each document's row in the table of habits: 0 if its work is too small for one."""
    if not (architecture.habits_from and architecture.gap_size):
        return None
    works = corpus.works()[corpus.passages.bounds[corpus.bounds[:-1]]]
    is_large = np.bincount(works, corpus.lengths) >= architecture.habits_from
    return (np.cumsum(is_large) * is_large)[works]


def _union(first: Index, second: Index) -> Index:
    return Index.of(np.concatenate([first.keys, second.keys]))
