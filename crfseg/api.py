"""The bundled models, and the shortcuts that use them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, overload

from .corpora.corpus import Corpus
from .corpora.scoring import Score
from .errors import InputError, ModelError
from .models import BUNDLED, FOLDER
from .plumbing.files import PathLike
from .segmenter import Extractors, Segmenter, bundled
from .tagging import modelfile
from .tagging.modelfile import State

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

    The keywords are those of `Options`. A Series keeps its index, and its missing values.
    """
    segmenter = load(model)
    if not hasattr(text, "notna"):
        return segmenter.punctuate(text, **options)
    if text.ndim != 1:
        raise InputError("give one column of the DataFrame, as in frame['text']")
    result, present = text.astype(object), text.notna().to_numpy()
    result[present] = segmenter.punctuate(text[present], **options)
    return result if text.dtype == "category" else result.astype(text.dtype)


def evaluate(corpus: Corpus, model: ModelLike = None, **options: Any) -> Score:
    """Score a model on a punctuated corpus."""
    return load(model).evaluate(corpus, **options)


def _locate(model: PathLike) -> Path:
    if model in BUNDLED:
        return FOLDER / f"{model}.npz"
    if not Path(model).is_file():
        raise ModelError(
            f"{model} is neither a model file nor a bundled model ({', '.join(BUNDLED)})"
        )
    return Path(model)
