"""Training with CRFsuite. Attributes go in as numbers, and the weights come out as arrays.

CRFsuite never opens a model file here: a damaged one would crash it.
"""

import struct
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from ..errors import InputError, TrainingError
from ..plumbing.arrays import Array
from ..plumbing.libc import seed_rand
from ..plumbing.progress import progress_bar

# A name is a number in five printable digits. Its fixed width lets NumPy write and read it.
_DIGITS, _BASE, _ZERO = 5, 64, ord("0")
_PLACES = _BASE ** np.arange(_DIGITS)
_HEADER = struct.Struct("<4sI4s9I")
_FEATURE = np.dtype([("kind", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])
_STATE_FEATURE = 0
_RATE, _BOOST, _RARE = 0.1, 5, 200


@dataclass(frozen=True, kw_only=True)
class Solver:
    """How CRFsuite fits the weights. `l2sgd` is several times quicker than `lbfgs`."""

    algorithm: Literal["l2sgd", "lbfgs"] = "l2sgd"
    iterations: int = 8
    c2: float = 1.0  # the L2 penalty
    min_count: int = 2  # a rarer value gets no weights

    def __post_init__(self) -> None:
        # CRFsuite would read a bad value as 0.
        if self.algorithm not in ("l2sgd", "lbfgs"):
            raise InputError(f"the algorithm is l2sgd or lbfgs, not {self.algorithm!r}")
        if not (self.iterations >= 1 and self.c2 > 0 and self.min_count >= 1):
            raise InputError("iterations, c2 and min_count must be above 0")

    def parameters(self) -> dict[str, Any]:
        common = {"max_iterations": self.iterations, "feature.possible_transitions": True}
        if self.algorithm == "lbfgs":
            return common | {"c2": self.c2}
        # One trial keeps the rate as given. Searching for one takes longer than the training.
        search = {"samples": 100, "max_trials": 1, "eta": _RATE / _BOOST**2}
        calibration = {f"calibration.{name}": value for name, value in search.items()}
        return common | calibration | {"c2": self.c2 * _BOOST**2}

    def scales(self, counts: Array) -> Array:
        """Return the value to give attributes that occur this often.

        SGD has one rate, at which either the weights of rare attributes barely move or those of
        frequent ones never settle; F1 then swings by 0.03 from run to run. A larger value for the
        rare ones, with the rate and the penalty adjusted to match, gives each its own.
        """
        if self.algorithm == "lbfgs":
            return np.ones(len(counts))
        return np.clip(_BOOST * np.sqrt(_RARE / np.maximum(counts, 1)), 1, _BOOST)


class Weights(NamedTuple):
    """`values[i]` is the weight of `attributes[i]` for `labels[i]`."""

    attributes: Array
    labels: Array
    values: Array
    transitions: Array  # (labels, labels)
    known: Array  # (labels,) which of them occurred


def train(
    sequences: Iterable[tuple[Array, Array, Array]],
    labels: int,
    solver: Solver,
    seed: int,
    progress: bool,
) -> Weights:
    """A sequence is its attributes, (items, slots) with -1 if empty; their values; its labels."""
    with tempfile.TemporaryDirectory(prefix="crfseg-") as folder:
        path = Path(folder, "model")
        train_to_file(sequences, path, solver, seed, progress)
        return read_weights(path, labels)


def train_to_file(
    sequences: Iterable[tuple[Array, Array, Array]],
    path: Path,
    solver: Solver,
    seed: int,
    progress: bool,
) -> None:
    import pycrfsuite

    with progress_bar("training", solver.iterations, "pass", shown=progress) as advance:

        class Trainer(pycrfsuite.Trainer):
            def message(self, message: str) -> None:
                advance(message.startswith("*****"))

        trainer = Trainer(solver.algorithm, solver.parameters())
        for attributes, values, labels in sequences:
            trainer.append(to_items(attributes, values), to_names(labels))
        seed_rand(seed)
        with _openable(path) as name:
            trainer.train(name)


@contextmanager
def _openable(path: Path) -> Iterator[str]:
    """CRFsuite hands UTF-8 to fopen, which on Windows cannot open a path with Chinese in it."""
    if sys.platform == "win32" and not str(path).isascii():
        with chdir(path.parent):
            yield path.name
    else:
        yield str(path)


def to_items(attributes: Array, values: Array) -> list[dict[bytes, float]]:
    present = attributes >= 0
    pairs = zip(to_names(attributes[present]), values[present].tolist(), strict=True)
    return [dict(islice(pairs, count)) for count in present.sum(axis=1).tolist()]


def to_names(numbers: Array) -> list[bytes]:
    digits = np.empty((len(numbers), _DIGITS), np.uint8)
    for place in range(_DIGITS):
        digits[:, place] = (numbers.astype(np.int32, copy=False) >> 6 * place & _BASE - 1) + _ZERO
    return digits.view(f"S{_DIGITS}")[:, 0].tolist()


def read_weights(path: Path, labels: int) -> Weights:
    """Read CRFsuite's file directly: its own dump is slow, and rounds to six decimals."""
    # CRFsuite reports success even when it could not write.
    data = path.read_bytes() if path.exists() else b""
    if len(data) < _HEADER.size or _HEADER.unpack_from(data)[:2] != (b"lCRF", len(data)):
        raise TrainingError(f"CRFsuite could not write to {path.parent}: is the disk full?")
    features_at, labels_at, attributes_at = _HEADER.unpack_from(data)[7:10]
    (count,) = struct.unpack_from("<I", data, features_at + 8)
    features = np.frombuffer(data, _FEATURE, count, features_at + 12)
    if not np.isfinite(features["weight"]).all():
        raise TrainingError("CRFsuite's training diverged: try the lbfgs algorithm")
    label_of, attribute_of = _read_names(data, labels_at), _read_names(data, attributes_at)
    states, moves = (
        features[test(features["kind"], _STATE_FEATURE)] for test in (np.equal, np.not_equal)
    )
    transitions = np.zeros((labels, labels), np.float32)
    transitions[label_of[moves["source"]], label_of[moves["label"]]] = moves["weight"]
    known = np.isin(np.arange(labels), label_of)
    attributes = attribute_of[states["source"]]
    return Weights(attributes, label_of[states["label"]], states["weight"], transitions, known)


def _read_names(data: bytes, start: int) -> Array:
    """Return the number that each of CRFsuite's ids stands for, from one of its string tables."""
    count, links_at = struct.unpack_from("<2I", data, start + 16)
    records = start + np.frombuffer(data, "<u4", count, start + links_at).astype(np.int64)
    # A record is its id, its length, then the name.
    digits = np.frombuffer(data, np.uint8)[records[:, None] + 8 + np.arange(_DIGITS)]
    return (digits - _ZERO) @ _PLACES
