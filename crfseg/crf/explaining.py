"""Which features make a CRF break. With a second level, these are the first level's."""

from collections.abc import Iterator

import numpy as np

from ..errors import InputError
from ..features import Column
from ..plumbing.arrays import Array
from ..tagging.backend import Model
from ..text.passages import Passages
from .linear import Table
from .model import CRFModel

type Weighted = tuple[str, float]  # an attribute, and how far it favours a break; below 0, no break


def explain(any_model: Model, passages: Passages, gap: int) -> list[Weighted]:
    """Return the attributes at one gap, the weightiest first."""
    model = _as_crf(any_model)
    if not 0 <= gap < passages.size:
        raise InputError(f"there is no such gap: the text has {passages.size} characters")
    stream = model.features.stream(passages, model.folding)
    position, found = np.flatnonzero(stream.inside)[gap], []
    for column, table in zip(model.features.columns(stream), model.breaks.tables, strict=True):
        for slot, offset in enumerate(column.offsets):
            for row in table.index.find(np.atleast_1d(column.values[position + offset])).tolist():
                if row:
                    found.append(
                        (_name(column, table, slot, row), float(_pull(table.weights[slot, row])))
                    )
    return sorted(found, key=lambda pair: -abs(pair[1]))


def strongest(any_model: Model, count: int) -> list[Weighted]:
    """Return the attributes that pull hardest, either way."""
    model = _as_crf(any_model)

    def candidates() -> Iterator[Weighted]:
        columns = model.features.columns(model.features.stream(Passages.join([])))
        for column, table in zip(columns, model.breaks.tables, strict=True):
            pulls = _pull(table.weights)
            top = np.argsort(-abs(pulls), axis=None)[:count]
            for slot, row in zip(*np.unravel_index(top, pulls.shape), strict=True):
                if row:
                    yield _name(column, table, int(slot), int(row)), float(pulls[slot, row])

    return sorted(candidates(), key=lambda pair: -abs(pair[1]))[:count]


def _as_crf(model: Model) -> CRFModel:
    if not isinstance(model, CRFModel):
        raise InputError("only a CRF, such as fast, has features to show")
    return model


def _pull(weights: Array) -> Array:
    """The weight for the break label, less the mean for the others."""
    return weights[..., -1] - weights[..., :-1].mean(axis=-1, dtype=np.float32)


def _name(column: Column, table: Table, slot: int, row: int) -> str:
    return f"{table.names[slot]}={column.spell(int(table.index.keys[row - 1]))}"
