"""The PyTorch recipe in experiments/ computes what crfseg does, so its weights carry over."""

from pathlib import Path

import numpy as np
import pytest

from crfseg.neural.network import Inputs, Network, initial_parameters
from crfseg.neural.settings import Architecture
from crfseg.tagging.chain import Lattice

torch = pytest.importorskip("torch")


@pytest.fixture(autouse=True)
def experiments(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "experiments")


def test_the_network():
    from gpu import network

    rng, tables, heads = np.random.default_rng(0), {"characters": (9, 5)}, {"labels": 3, "marks": 2}
    sizes = {"hidden": (4, 3), "residual": (5, 2), "gap_size": 6}
    shapes = initial_parameters(architecture := Architecture(**sizes), tables, 2, heads, rng)
    parameters = {n: rng.normal(0, 0.5, v.shape).astype(np.float32) for n, v in shapes.items()}
    ids, padding = rng.integers(9, size=(12, 3)), rng.random((12, 3)) < 0.2
    measures = rng.normal(size=(12, 3, 2)).astype(np.float32)
    ours = Network(architecture, heads, parameters)(Inputs({"characters": ids}, measures, padding))
    shape = network.Shape(tables=tables, measures=2, heads=heads, **sizes)
    twin = network.Network(shape, {name: torch.tensor(v) for name, v in parameters.items()})
    theirs = twin({"characters": torch.tensor(ids)}, torch.tensor(measures), torch.tensor(padding))
    for head in heads:
        np.testing.assert_allclose(ours[0][head], theirs[0][head].detach(), atol=1e-4)


def test_the_chain():
    from gpu import chain

    rng = np.random.default_rng(0)
    scores, transitions = rng.normal(size=(11, 4)), rng.normal(size=(4, 4))
    taught = np.arange(11) != 5
    ours = Lattice(scores[taught], transitions, np.arange(10) % 5 == 0).marginals()
    given = map(torch.tensor, (scores[:, None], transitions, taught[:, None]))
    np.testing.assert_allclose(ours, chain.expectations(*given)[0][taught, 0], atol=1e-5)
