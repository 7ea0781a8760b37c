"""A Segmenter: a trained model, with all that it takes to punctuate, score and save."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import compress
from typing import TYPE_CHECKING, Any, cast, overload

from .corpora.corpus import Corpus
from .corpora.scoring import Score, SpanScore, scored_gaps
from .errors import InputError, ModelError
from .formats.judging.asking import answered
from .marking import Batch, Read, index_editions, mark_texts, with_words
from .migration import UPGRADES
from .models import BUNDLED, read_bundled, read_manifest, with_shared_statistics
from .options import Options
from .plumbing.arrays import Array
from .plumbing.files import PathLike
from .plumbing.progress import progress_bar
from .sources import Source, as_one_source, is_bare_line, require_strings
from .tagging import modelfile
from .tagging.backend import Model, Prediction
from .tagging.calibration import THRESHOLDS, Calibration
from .tagging.decoding import Decoder
from .tagging.modelfile import State
from .text.passages import Passages
from .text.segmentation import Segmentation
from .text.spans import Spans

if TYPE_CHECKING:
    from .chat.asker import Asker
    from .editions.carrying import Editions
    from .features import Feature
    from .top.finder import SpanFinder
    from .top.model import TopStage

# An alias is evaluated only on demand, so `inspect.signature` works without those imports.
type Indexed = Editions | None
type Extractors = Sequence[Feature]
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
        sources = list(map(Source, require_strings(text)))
        return self.segment_all(sources, Options(**options))

    @overload
    def punctuate(self, texts: str, **options: Any) -> str: ...
    @overload
    def punctuate(self, texts: Iterable[str], **options: Any) -> list[str]: ...
    def punctuate(self, texts: Any, **options: Any) -> Any:
        """Return what `segment` would give as text, and much sooner for many short strings."""
        if isinstance(texts, str):
            return self.punctuate([texts], **options)[0]
        settings, strings = Options(**options), require_strings(texts)
        is_line = [is_bare_line(string, settings) for string in strings]
        sources = [as_one_source(compress(strings, is_line))]
        sources += [Source(s) for s, line in zip(strings, is_line, strict=True) if not line]
        first, *rest = (r.text for r in self.segment_all(sources, settings))
        results = {True: iter(first.split("\n")), False: iter(rest)}
        return [next(results[line]) for line in is_line]

    def segment_source(self, source: Source, options: Options) -> Segmentation:
        return self.segment_all([source], options)[0]

    def segment_all(
        self, sources: Sequence[Source], options: Options, editions: Indexed = None
    ) -> list[Segmentation]:
        """As `segment_sources`, for a whole run. A bad source raises its error."""
        editions = editions or index_editions(options)
        results = unfailing(self.segment_sources(sources, options, editions))
        if options.asker:
            options.asker.conclude()
        return results

    def segment_sources(
        self,
        sources: Sequence[Source],
        options: Options,
        editions: Indexed,
        *,
        progress: bool = False,
    ) -> list[Segmentation | InputError]:
        """Punctuate sources in one batch. Strings, files and pages all come this way.

        `editions` are from `index_editions`. A source that cannot be read yields its error, and
        stops no other.
        """
        results = self._read(sources, options)
        read = [result for result in results if not isinstance(result, InputError)]
        marked = iter(self.mark(read, options, editions, progress=progress))
        return [result if isinstance(result, InputError) else next(marked) for result in results]

    def mark(
        self,
        read: Sequence[Read],
        options: Options,
        editions: Indexed,
        *,
        progress: bool = False,
    ) -> list[Segmentation]:
        """Punctuate texts that have been read, each with its file."""
        size = sum(text.passages.size for text, _ in read)
        with self._decoder(options, size, progress) as decoder:
            name = self.card.get("name", self.model.kind)
            return mark_texts(read, decoder, options, editions, span_finder, model=name)

    def unsent(self, sources: Sequence[Source], options: Options, editions: Indexed) -> int:
        """Return how many characters of these would go to the language model."""
        from .llm.pieces import pieces_of

        results = self._read(sources, options)
        texts = [result[0] for result in results if not isinstance(result, InputError)]
        batch = Batch(texts, options, editions)
        if not (options.asker and batch.passages.size):
            return 0
        with self._decoder(options, 0, progress=False) as decoder:
            cut = map(pieces_of, texts, batch.drafts(decoder), strict=True)
        return options.asker.unsent([piece.question for pieces in cut for piece in pieces])

    def evaluate(self, corpus: Corpus, **options: Any) -> Score:
        """Strip the corpus to its characters, punctuate those, and compare."""
        corpus = corpus.punctuated()
        if not options.get("llm"):
            return self.score(corpus, self.predict(corpus, **options)[0], options.get("marks"))
        progress, settings = options.pop("progress", False), Options(**options)
        cast("Asker", settings.asker).is_shown = progress
        [result] = self.segment_all([as_one_source(corpus.passages.strings())], settings)
        return self.score(corpus, result.marks, settings.marks, result.spans)

    @staticmethod
    def score(
        corpus: Corpus, marks: Array, wanted: str | None, signs: Spans | None = None
    ) -> Score:
        """Score marks, signs if they are wanted, and any names. Signs are found if not given."""
        score, has_names = Score.compare(corpus, marks), any(d.names for d in corpus.documents)
        if not (kinds := Options(marks=wanted or "typed", names=has_names).kinds):
            return score
        spans = span_finder(kinds, corpus.passages.bare()).finish(marks)
        if signs is not None:
            spans = Spans.join([signs.take(signs.have_signs), spans.take(~spans.have_signs)])
        return replace(score, spans=SpanScore.of(corpus, spans, kinds))

    def predict(
        self, corpus: Corpus, *, progress: bool = False, **options: Any
    ) -> tuple[Array, Array]:
        """Return the mark and the probability for each gap of the corpus, whose own are hidden."""
        corpus.require_marks()
        for name in self.card.get("trained_on", []):
            if any(document.fields.get("dataset") == name for document in corpus.documents):
                message = f"this model was trained on most of {name}, so these scores flatter it"
                warnings.warn(message, stacklevel=3)
        if options.get("like"):
            raise InputError("a model is scored on its own, without an edition to follow")
        settings = Options(**options)
        passages, _ = with_words(corpus.passages.bare(), settings)
        with self._decoder(settings, corpus.size, progress) as decoder:
            return decoder.punctuate(passages)[:2]

    def explain(self, text: str, gap: int) -> list[tuple[str, float]]:
        """For a CRF: the features at the gap after character number `gap`, from 0, by weight.

        A weight above 0 favours a break. The chain also weighs the neighbouring gaps.
        """
        from .crf.explaining import explain

        return explain(self.model, self.segment(text).parsed.passages, gap)

    def strongest_features(self, count: int = 20) -> list[tuple[str, float]]:
        """For a CRF: the features that pull hardest for or against a break."""
        from .crf.explaining import strongest

        return strongest(self.model, count)

    def calibrated(self, *held_out: Corpus) -> Segmenter:
        """Return it calibrated on text that it was not trained on.

        With several corpora, `precision=` picks a threshold that reached it on every one.
        """
        raw, sets = replace(self, calibration=None), []
        for corpus in map(Corpus.punctuated, held_out):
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
        modelfile.write(path, "model", self.state())

    @staticmethod
    def read(path: PathLike, extractors: Extractors = ()) -> Segmenter:
        def build(state: State) -> Segmenter:
            segmenter = Segmenter.from_state(state, extractors)
            segmenter.model.check()
            if segmenter.calibration and len(segmenter.calibration.precisions) != len(THRESHOLDS):
                raise ValueError("the calibration is cut short")
            return segmenter

        return modelfile.read(path, "model", build, UPGRADES)

    @staticmethod
    def from_state(state: State, extractors: Extractors = ()) -> Segmenter:
        calibration = Calibration(**state["calibration"]) if state["calibration"] else None
        model = _restore(state["backend"], with_shared_statistics(state)["model"], extractors)
        return Segmenter(model, state["card"], calibration)

    def digest(self) -> str:
        """Identify the weights, so that a file is redone when its model has changed."""
        return modelfile.digest(self.state())

    @cached_property
    def bundled_name(self) -> str | None:
        """Its name, if it is a bundled model or a copy of one."""
        if (name := self.card.get("name")) not in BUNDLED:
            return None
        return name if self is bundled(name) or self.digest() == bundled(name).digest() else None

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker maps a bundled model from its own disk, far sooner than it could be sent."""
        if name := self.bundled_name:
            return _same_bundled, (name, read_manifest()[name]["sha256"])
        return Segmenter, (self.model, self.card, self.calibration)

    def __repr__(self) -> str:
        return f"<Segmenter {self.card.get('name', self.model.kind)}>"

    def state(self) -> State:
        calibration = vars(self.calibration) if self.calibration else None
        model = {"backend": self.model.kind, "model": self.model.state()}
        return model | {"card": self.card, "calibration": calibration}

    def _read(self, sources: Sequence[Source], options: Options) -> list[Read | InputError]:
        return answered([source.read(options) for source in sources], self._judge)

    @contextmanager
    def _decoder(self, options: Options, size: int, progress: bool) -> Iterator[Decoder]:
        wants_states = options.kinds and self.bundled_name == BUNDLED[0]
        model = bundled_top().encoder_for(options.kinds) if wants_states else self.model
        predict, threshold = replace(self, model=model).prediction, self.threshold(options)
        with progress_bar("punctuating", size, " characters", shown=progress) as advance:
            yield Decoder(predict, model.batch, threshold, options.marks != "breaks", advance)

    def _judge(self, passages: Passages) -> Array:
        """Marks are hidden, so that a second run reads the page as the first did."""
        return self.prediction(passages.bare()).probabilities

    def prediction(self, passages: Passages) -> Prediction:
        """The model's own, with its probabilities calibrated."""
        prediction = self.model.predict(passages)
        if self.calibration is None:
            return prediction
        return replace(prediction, probabilities=self.calibration.apply(prediction.probabilities))


def _restore(backend: str, state: State, extractors: Extractors) -> Model:
    # Each backend is imported only when it is needed: start-up counts.
    if backend == "crf":
        from .crf.model import CRFModel

        return CRFModel.from_state(state, extractors)
    if backend == "lstm":
        from .neural.model import NeuralModel

        return NeuralModel.from_state(state)
    raise ModelError(f"the model uses the backend {backend}: upgrade crfseg to load it")


@cache
def bundled(name: str) -> Segmenter:
    return read_bundled(name, Segmenter.from_state, UPGRADES)


def _same_bundled(name: str, digest: str) -> Segmenter:
    if read_manifest()[name]["sha256"] != digest:
        raise ModelError(f"a worker has another {name} model: install the same crfseg everywhere")
    return bundled(name)


@cache
def bundled_top() -> TopStage:
    from .top.model import TopStage

    base: Any = bundled(BUNDLED[0]).model
    return read_bundled("top", partial(TopStage.from_state, base=base))


def span_finder(kinds: Collection[int], passages: Passages) -> SpanFinder:
    from .top.finder import SpanFinder

    return SpanFinder(bundled_top(), kinds, passages)


def unfailing(results: list[Segmentation | InputError]) -> list[Segmentation]:
    for result in results:
        if isinstance(result, InputError):
            raise result
    return cast(list[Segmentation], results)
