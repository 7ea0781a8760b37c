"""The bundled models, and the shortcuts that use them."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, overload

from .corpora.corpus import Corpus
from .corpora.scoring import Score
from .errors import InputError, ModelError
from .marking import index_editions
from .models import BUNDLED, FOLDER
from .options import Options
from .plumbing.files import PathLike, Paths
from .segmenter import Extractors, Segmenter, bundled
from .sources import Source, require_strings
from .tagging import modelfile
from .tagging.modelfile import State
from .text.rows import Row
from .text.segmentation import Segmentation

type ModelLike = Segmenter | PathLike | None


def load(model: ModelLike = None, *, extractors: Extractors = ()) -> Segmenter:
    """Load a bundled model by name, or a model file. Without either, the best bundled one.

    A model that was trained with your own extractors needs them again in `extractors`.
    """
    if isinstance(model, Segmenter):
        return model
    if model is None or model in BUNDLED:
        return bundled(model or BUNDLED[0])
    return Segmenter.read(_locate(model), extractors)


def read_card(model: PathLike) -> State:
    """Return a model's card, even if the model needs extractors that are not at hand."""
    return modelfile.read(_locate(model), "model", lambda state: state["card"])


@overload
def punctuate(text: str, model: ModelLike = None, **options: Any) -> str: ...
@overload
def punctuate(text: Iterable[str], model: ModelLike = None, **options: Any) -> list[str]: ...
def punctuate(text: Any, model: ModelLike = None, **options: Any) -> Any:
    """Return a string with its marks; or a list, or a pandas Series, done in one batch.

    The keywords are those of `segment`. A Series keeps its index, and its missing values.
    """
    segmenter, corrections = load(model), options.pop("corrections", None)

    def punctuated(texts: Any) -> Any:
        if corrections is None:
            return segmenter.punctuate(texts, **options)
        found = segment(texts, segmenter, corrections=corrections, **options)
        return [result.text for result in found] if isinstance(found, list) else found.text

    if not hasattr(text, "notna"):
        return punctuated(text)
    result, present = _column(text).astype(object), text.notna().to_numpy()
    result[present] = punctuated(text[present])
    return result if text.dtype == "category" else result.astype(text.dtype)


@overload
def segment(text: str, model: ModelLike = None, **options: Any) -> Segmentation: ...
@overload
def segment(text: Iterable[str], model: ModelLike = None, **options: Any) -> list[Segmentation]: ...
def segment(
    text: Any, model: ModelLike = None, *, corrections: Paths = None, **options: Any
) -> Any:
    """Punctuate a string, or many in one batch. The other keywords are those of `Options`.

    `corrections` names a corrections file or a desk's folder, or is a list of such paths. Any that
    cannot be made are counted in a warning.
    """
    from .corrections.given import Given

    segmenter, settings, is_one = load(model), Options(**options), isinstance(text, str)
    offered, editions = Given(corrections, for_one=is_one).offered(), index_editions(settings)
    sources = list(map(Source, [text] if is_one else require_strings(text)))
    results = segmenter.segment_all(sources, settings, editions)
    for number, result in enumerate(results):
        if offered:
            results[number], remark, _ = offered.corrected(segmenter, result, settings, editions)
            if remark:
                warnings.warn(remark, stacklevel=2)
    return results[0] if is_one else results


def names(text: str | Iterable[str], model: ModelLike = None, **options: Any) -> list[Row]:
    """Return a row for each person, place, office and date. The keywords are those of `segment`.

    With many texts, `file` is each one's number from 0, or its label in a pandas Series.
    """
    options |= {"names": True}
    if isinstance(text, str):
        return segment(text, model, **options).names()
    texts: Any = _column(text).dropna() if hasattr(text, "notna") else require_strings(text)
    labels = texts.index if hasattr(text, "notna") else range(len(texts))
    results = zip(labels, segment(texts, model, **options), strict=True)
    return [row | {"file": label} for label, result in results for row in result.names()]


def evaluate(corpus: Corpus, model: ModelLike = None, **options: Any) -> Score:
    """Score a model on a punctuated corpus."""
    return load(model).evaluate(corpus, **options)


def _column(series: Any) -> Any:
    if series.ndim != 1:
        raise InputError("give one column of the DataFrame, as in frame['text']")
    return series


def _locate(model: PathLike) -> Path:
    if model in BUNDLED:
        return FOLDER / f"{model}.npz"
    if not Path(model).is_file():
        raise ModelError(
            f"{model} is neither a model file nor a bundled model ({', '.join(BUNDLED)})"
        )
    return Path(model)
