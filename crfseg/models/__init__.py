"""The bundled weights. `manifest.json` has each file's kind, its digest and what it needs."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ..errors import ModelError
from ..tagging import modelfile
from ..tagging.modelfile import State

BUNDLED = ("default", "fast")
FOLDER = Path(__file__).parent
_STATISTICS = "statistics"


def read_manifest() -> State:
    return json.loads((FOLDER / "manifest.json").read_bytes())


def file_digest(name: str) -> str:
    with (FOLDER / f"{name}.npz").open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_bundled[T](
    name: str,
    build: Callable[[State], T],
    upgrades: Mapping[int, Callable[[State], State]] | None = None,
) -> T:
    """The installer has checked these files, so they are mapped and not read: start-up counts."""
    manifest = read_manifest()
    for needed, digest in manifest[name]["needs"].items():
        if manifest[needed]["sha256"] != digest:
            raise ModelError(f"the bundled {name} was trained on another {needed}: build it again")
    path = FOLDER / f"{name}.npz"
    return modelfile.read(path, manifest[name]["kind"], build, upgrades, mapped=True)


def save_bundled(name: str, kind: str, state: State, needs: tuple[str, ...] = ()) -> None:
    """Write a file of this folder and its entry, with a network in half precision.

    A model's break statistics go into a file of their own, which models share if theirs are equal.
    """
    for weights in (state.get("model", {}), *state.get("branches", {}).values()):
        if "parameters" in weights:
            weights["parameters"] = {
                name: values.astype(np.float16) if isinstance(values, np.ndarray) else values
                for name, values in weights["parameters"].items()
            }
    for statistics in _statistics_in(state) if kind == "model" else ():
        holder = _holder_of(statistics["tables"])
        statistics["tables"], needs = {_STATISTICS: _shared(holder)["digest"]}, (*needs, holder)
    modelfile.write(FOLDER / f"{name}.npz", kind, state)
    manifest = read_manifest()
    needed = {other: manifest[other]["sha256"] for other in needs}
    manifest[name] = {"kind": kind, "sha256": file_digest(name), "needs": needed}
    if kind == "model":
        for unused in set(_holders()).difference(*(entry["needs"] for entry in manifest.values())):
            del manifest[unused]
            (FOLDER / f"{unused}.npz").unlink()
    (FOLDER / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def with_shared_statistics(state: State) -> State:
    """Undo what `save_bundled` took out of a model. One that a user saves holds all its own."""
    for statistics in _statistics_in(state):
        if digest := statistics["tables"].get(_STATISTICS):
            tables = {shared["digest"]: shared["tables"] for shared in map(_shared, _holders())}
            if digest not in tables:
                raise ModelError(
                    "this copy of another release's bundled model lacks its statistics: "
                    "save it there with crfseg.load(name).save(path)"
                )
            statistics["tables"] = tables[digest]
    return state


def _holders() -> list[str]:
    return [name for name, entry in read_manifest().items() if entry["kind"] == _STATISTICS]


def _holder_of(tables: State) -> str:
    """Return the file that has these statistics, which is written if there is none."""
    digest = modelfile.digest(tables)
    for name in _holders():
        if modelfile.digest(_shared(name)["tables"]) == digest:
            return name
    name = f"{_STATISTICS}-{digest}"
    save_bundled(name, _STATISTICS, {"digest": digest, "tables": tables})
    return name


@cache
def _shared(name: str) -> State:
    return read_bundled(name, dict)


def _statistics_in(state: State) -> list[State]:
    model = state["model"]
    if "vocabulary" in model:
        return model["vocabulary"]["statistics"]
    return [
        f for f in model.get("features", ()) if f["built_in"] and f["name"] == "BreakStatistics"
    ]
