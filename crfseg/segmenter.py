"""A Segmenter: a trained model, with all that it takes to punctuate, score and save."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from .corpora.corpus import Corpus
from .corpora.scoring import Score, scored_gaps
from .errors import InputError, ModelError
from .formats.reader import is_bare_line, read_lines, read_text, recognise
from .options import Options
from .plumbing.arrays import Array, to_bounds
from .plumbing.files import PathLike
from .plumbing.libc import keep_freed_memory
from .plumbing.progress import progress_bar
from .tagging import modelfile
from .tagging.backend import Model, Prediction
from .tagging.calibration import Calibration
from .tagging.decoding import Decoder
from .tagging.modelfile import State
from .text.passages import Passages
from .text.segmentation import Segmentation
from .text.text import Text

if TYPE_CHECKING:
    from .features import Feature

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Segmenter:
    """Get one from `crfseg.load` or `crfseg.train`. The methods take the keywords of `Options`."""

    model: Model
    card: State = field(default_factory=dict)  # its settings, data, licence and scores
    calibration: Calibration | None = None

    @overload
    def segment(self, text: str, **options: Any) -> Segmentation: ...
    @overload
    def segment(self, text: Iterable[str], **options: Any) -> list[Segmentation]: ...
    def segment(self, text: Any, **options: Any) -> Any:
        """Punctuate a string, or many in one batch."""
        if isinstance(text, str):
            return self.segment([text], **options)[0]
        settings = Options(**options)
        return self.segment_parsed(
            [self.parse(_require_string(s), "", settings) for s in text], settings
        )

    def punctuate(self, texts: Iterable[str], **options: Any) -> list[str]:
        """Return what `segment` would give as text, and much sooner for many short strings."""
        settings, sources = Options(**options), list(map(_require_string, texts))
        is_line = [is_bare_line(source, settings) for source in sources]
        joined = read_lines("\n".join(compress(sources, is_line)))
        if settings.existing == "replace":
            joined = read_lines(joined.without_marks())
        others = [
            self.parse(s, "", settings)
            for s, line in zip(sources, is_line, strict=True)
            if not line
        ]
        first, *rest = (result.text for result in self.segment_parsed([joined, *others], settings))
        results = {True: iter(first.split("\n")), False: iter(rest)}
        return [next(results[line]) for line in is_line]

    def parse(self, source: str, name: str, options: Options) -> Text:
        """Read a source, whose file name may show its format, as `options` say."""

        def judge(passages: Passages) -> Array:
            return self._predict(passages).probabilities

        kind = recognise(source, name, options)
        text = read_text(source, kind, options, judge)
        if options.existing == "replace" and text.mark_spans.size:
            return read_text(text.without_marks(), kind, options, judge)
        return text

    def segment_parsed(
        self, texts: Sequence[Text], options: Options, *, progress: bool = False
    ) -> list[Segmentation]:
        if not texts:
            return []
        passages, sealed = (
            Passages.join([t.passages for t in texts]),
            np.concatenate([t.sealed for t in texts]),
        )
        marks, chances = self._decode(passages, sealed, options, progress)
        spans = pairwise(to_bounds([text.passages.size for text in texts]).tolist())
        return [
            Segmentation(t, marks[a:b], chances[a:b])
            for t, (a, b) in zip(texts, spans, strict=True)
        ]

    def evaluate(self, corpus: Corpus, **options: Any) -> Score:
        """Strip the corpus to its characters, punctuate those, and compare."""
        return Score.compare(corpus, self.predict(corpus, **options)[0])

    def predict(
        self, corpus: Corpus, *, progress: bool = False, **options: Any
    ) -> tuple[Array, Array]:
        """Return the mark and the probability for each gap of the corpus, whose own are hidden."""
        corpus.require_marks()
        for name in self.card.get("trained_on", []):
            if any(document.fields.get("dataset") == name for document in corpus.documents):
                message = f"this model was trained on most of {name}, so these scores flatter it"
                warnings.warn(message, stacklevel=3)
        return self._decode(
            corpus.passages.bare(), np.zeros(corpus.size, bool), Options(**options), progress
        )

    def explain(self, text: str, gap: int) -> list[tuple[str, float]]:
        """For a CRF: the features at the gap after character number `gap`, from 0, by weight.

        A weight above 0 favours a break. The chain also weighs the neighbouring gaps.
        """
        from .crf.explaining import explain

        passages = self.parse(text, "", Options()).passages
        if not 0 <= gap < passages.size:
            raise InputError(f"there is no such gap: the text has {passages.size} characters")
        return explain(self._crf(), passages, gap)

    def strongest_features(self, count: int = 20) -> list[tuple[str, float]]:
        """For a CRF: the features that pull hardest for or against a break."""
        from .crf.explaining import strongest

        return strongest(self._crf(), count)

    def calibrated(self, *held_out: Corpus) -> "Segmenter":
        """Return it calibrated on text that it was not trained on.

        With several corpora, `precision=` picks a threshold that reached it on every one.
        """
        raw, sets = replace(self, calibration=None), []
        for corpus in held_out:
            # No gap reaches this threshold, so that no probability rests on an earlier mark.
            chances, scored = (
                raw.predict(corpus, threshold=1, marks="breaks")[1],
                scored_gaps(corpus),
            )
            sets.append((chances[scored], corpus.passages.marks[scored] > 0))
        return replace(self, calibration=Calibration.fit(sets))

    def threshold(self, options: Options) -> float:
        if options.precision is None:
            return options.threshold or DEFAULT_THRESHOLD
        if self.calibration is None:
            raise InputError(
                "this model has no held-out scores to pick a precision from: give a threshold"
            )
        return self.calibration.threshold_for(options.precision)

    def save(self, path: PathLike) -> None:
        modelfile.write(path, "model", self._state())

    @staticmethod
    def read(path: PathLike, extractors: Sequence["Feature"] = ()) -> "Segmenter":
        def build(state: State) -> Segmenter:
            calibration = Calibration(**state["calibration"]) if state["calibration"] else None
            return Segmenter(
                _restore(state["backend"], state["model"], extractors), state["card"], calibration
            )

        return modelfile.read(path, "model", build)

    def digest(self) -> str:
        """Identify the weights, so that a file is redone when its model has changed."""
        return modelfile.digest(self._state())

    def __repr__(self) -> str:
        return f"<Segmenter {self.card.get('name', self.model.kind)}>"

    def _crf(self) -> Any:
        if self.model.kind != "crf":
            raise InputError("only a CRF, such as fast, has features to show")
        return self.model

    def _state(self) -> State:
        calibration = vars(self.calibration) if self.calibration else None
        model = {"backend": self.model.kind, "model": self.model.state()}
        return model | {"card": self.card, "calibration": calibration}

    def _decode(
        self, passages: Passages, sealed: Array, options: Options, progress: bool
    ) -> tuple[Array, Array]:
        keep_freed_memory()
        with progress_bar("punctuating", passages.size, " characters", shown=progress) as advance:
            decoder = Decoder(
                self._predict, self.threshold(options), options.marks == "typed", advance
            )
            marks, chances = decoder.punctuate(passages, sealed)
            if options.existing == "retype":
                marks = decoder.retype(replace(passages, marks=marks))
        return marks, chances

    def _predict(self, passages: Passages) -> Prediction:
        prediction = self.model.predict(passages)
        if self.calibration is None:
            return prediction
        return replace(prediction, probabilities=self.calibration.apply(prediction.probabilities))


def _restore(backend: str, state: State, extractors: Sequence["Feature"]) -> Model:
    # Each backend is imported only when it is needed: start-up counts.
    if backend == "crf":
        from .crf.model import CRFModel

        return CRFModel.from_state(state, extractors)
    if backend == "lstm":
        from .neural.model import NeuralModel

        return NeuralModel.from_state(state)
    raise ModelError(f"the model uses the backend {backend}: upgrade crfseg to load it")


def _require_string(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"a text must be a string, not {type(text).__name__}")
    return text
