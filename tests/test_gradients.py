"""Every backward pass against finite differences, in float64."""

import numpy as np
import pytest

from crfseg.corpora.corpus import Corpus
from crfseg.neural.embedding import RowGradient
from crfseg.neural.lstm import LSTM, initial_weights
from crfseg.neural.recipe import BiLSTMCRF
from crfseg.neural.settings import Architecture, Schedule

TEXT = "孝敬天啟，動必以禮。\n天啟。\n孝敬：動必以禮、孝敬天啟？\n禮。"
SMALL = {"character_size": 3, "radical_size": 2, "ngram_counts": (1, 1), "gap_size": 4}


def assert_gradients_match(loss, parameters, gradients):
    assert gradients.keys() == parameters.keys()
    for name, values in parameters.items():
        gradient, rows = gradients[name], range(len(values))
        if isinstance(gradient, RowGradient):
            rows = [*gradient.rows, len(values) - 1]
            gradient = np.zeros_like(values)
            gradient[gradients[name].rows] = gradients[name].values
        assert abs(gradient).max() > 1e-6, name
        indices = [index for index in np.ndindex(values.shape) if index[0] in rows]
        for index in indices[:: -(-len(indices) // 40) | 1]:
            middle = values[index]
            values[index] = middle + 1e-6
            above = loss()
            values[index] = middle - 1e-6
            below = loss()
            values[index] = middle
            assert (above - below) / 2e-6 == pytest.approx(gradient[index], abs=1e-6), name


@pytest.mark.parametrize(
    ("labels", "changes"),
    [
        ("position", {"hidden": (2, 2), "ngram_sizes": (2, 1), "habits_from": 1}),
        ("position", {"hidden": (2,), "residual": (3, 2), "ngram_sizes": ()}),
        ("beo", {"hidden": (3,), "ngram_sizes": (), "peepholes": True, "gap_size": 0}),
        ("mo", {"hidden": (2,), "ngram_sizes": (2,), "bidirectional": False, "output": "softmax"}),
        ("mo", {"hidden": (2,), "ngram_sizes": (), "bidirectional": False, "peepholes": True}),
    ],
)
def test_network_gradients(labels, changes):
    schedule = Schedule(batch=3, unit=12, dropout=0.25)
    recipe = BiLSTMCRF(
        labels=labels, architecture=Architecture(**SMALL | changes), schedule=schedule
    )
    model, lesson = recipe.begin(
        Corpus.from_texts([f"{TEXT}{last}。" for last in "子丑寅卯辰巳午未申酉"]), seed=0
    )
    rng, at = np.random.default_rng(0), lesson.batches.positions(0)
    parameters = {name: rng.normal(0, 0.5, p.shape) for name, p in model.network.parameters.items()}

    def run():
        return lesson.gradients(
            model.with_parameters(parameters).network, at, np.random.default_rng(1)
        )

    assert_gradients_match(lambda: run()[0], parameters, run()[1])


def test_row_gradients_add_up_repeats():
    rng = np.random.default_rng(0)
    rows, values = rng.zipf(1.5, 300) % 40, rng.normal(size=(300, 3))
    expected = np.zeros((40, 3))
    np.add.at(expected, rows, values)
    summed = RowGradient.summed(rows, values)
    assert summed.rows.tolist() == sorted(set(rows))
    np.testing.assert_allclose(summed.values, expected[summed.rows])


def test_peepholes_follow_the_papers_equations():
    rng = np.random.default_rng(0)
    weights = initial_weights(3, 4, 1, True, rng)._replace(peepholes=rng.normal(size=(3, 1, 1, 4)))
    x = rng.normal(size=(5, 1, 3))
    output = LSTM(weights)(x, np.zeros((5, 1), bool))[0]
    h, c, peep = np.zeros(4), np.zeros(4), weights.peepholes[:, 0, 0]
    for step in range(5):
        total = np.append(x[step, 0], 1) @ weights.inputs[0] + h @ weights.recurrent[0]
        i, f, o, g = total.reshape(4, 4)
        c = c / (1 + np.exp(-f - peep[1] * c)) + np.tanh(g) / (1 + np.exp(-i - peep[0] * c))
        h = np.tanh(c) / (1 + np.exp(-o - peep[2] * c))
        np.testing.assert_allclose(output[step, 0], h)


@pytest.mark.parametrize("directions", [1, 2])
def test_forward_agrees_with_torch_on_unequal_lengths(directions):
    torch = pytest.importorskip("torch")
    rng, lengths = np.random.default_rng(0), [7, 4, 1]
    weights = initial_weights(5, 6, directions, False, rng)
    x = rng.normal(size=(7, 3, 5))
    padding = np.arange(7)[:, None] >= lengths
    oracle = torch.nn.LSTM(5, 6, bidirectional=directions == 2).double()
    order = np.arange(24).reshape(4, 6)[[0, 1, 3, 2]].ravel()  # torch has the output gate last
    for direction, suffix in enumerate(["_l0", "_l0_reverse"][:directions]):
        inputs, recurrent = weights.inputs[direction], weights.recurrent[direction]
        parts = {"weight_ih": inputs[:-1].T, "weight_hh": recurrent.T, "bias_ih": inputs[-1]}
        for name, values in (parts | {"bias_hh": np.zeros(24)}).items():
            getattr(oracle, name + suffix).data = torch.tensor(values[order])
    packed = torch.nn.utils.rnn.pack_padded_sequence(torch.tensor(x), lengths)
    expected = torch.nn.utils.rnn.pad_packed_sequence(oracle(packed)[0])[0].detach().numpy()
    np.testing.assert_allclose(LSTM(weights)(x, padding)[0], expected, atol=1e-12)
    np.testing.assert_allclose(LSTM(weights)(x, padding, learning=True)[0], expected, atol=1e-12)
