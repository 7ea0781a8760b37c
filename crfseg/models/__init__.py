"""The bundled weights: the two models, the statistics that they share, and their small helpers."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..errors import ModelError
from ..tagging import modelfile
from ..tagging.modelfile import State

T = TypeVar("T")
BUNDLED = ("default", "fast")
FOLDER = Path(__file__).parent
_SHARED = "statistics"


def read_bundled(name: str, build: Callable[[State], T]) -> T:
    """The installer has checked these files, so they are mapped and not read: start-up counts."""
    kind = "model" if name in BUNDLED else name
    return modelfile.read(FOLDER / f"{name}.npz", kind, build, mapped=True)


def save_bundled(name: str, state: State) -> None:
    """Write a file of this folder, with a network in half precision.

    A model's break statistics go into the one file that both share.
    """
    weights = state.get("model", state)
    if "parameters" in weights:
        weights["parameters"] = {
            name: values.astype(np.float16) if isinstance(values, np.ndarray) else values
            for name, values in weights["parameters"].items()
        }
    if name in BUNDLED:
        for statistics in _statistics_in(state):
            digest = modelfile.digest(statistics["tables"])
            save_bundled(_SHARED, {"digest": digest, "tables": statistics["tables"]})
            statistics["tables"] = {_SHARED: digest}
    modelfile.write(FOLDER / f"{name}.npz", "model" if name in BUNDLED else name, state)


def with_shared_statistics(state: State) -> State:
    """Undo what `save_bundled` took out of a model. One that a user saves holds all its own."""
    for statistics in _statistics_in(state):
        if digest := statistics["tables"].get(_SHARED):
            if digest != _shared()["digest"]:
                raise ModelError(
                    "this copy of another release's bundled model lacks its statistics: "
                    "save it there with crfseg.load(name).save(path)"
                )
            statistics["tables"] = _shared()["tables"]
    return state


@cache
def _shared() -> State:
    return read_bundled(_SHARED, dict)


def _statistics_in(state: State) -> list[State]:
    model = state["model"]
    if "vocabulary" in model:
        return model["vocabulary"]["statistics"]
    return [
        f for f in model.get("features", ()) if f["built_in"] and f["name"] == "BreakStatistics"
    ]
