import re
from dataclasses import replace

import numpy as np
import pytest
from conftest import TINY
from test_gradients import assert_gradients_match
from threadpoolctl import threadpool_limits

import crfseg
from crfseg.datasets import SAMPLE
from crfseg.errors import InputError, ModelError, TrainingError
from crfseg.neural import packing, products, training
from crfseg.neural.agreement import CONTEXTS, agreeing_marks
from crfseg.neural.batches import Batches
from crfseg.neural.cbow import sampled_loss
from crfseg.neural.lstm import LSTM, Lookup, initial_weights
from crfseg.neural.network import Network, initial_parameters
from crfseg.neural.optimiser import orthogonalised
from crfseg.neural.units import to_units
from crfseg.plumbing.arrays import to_codes
from crfseg.tagging import modelfile
from crfseg.tagging.stream import Stream
from crfseg.text.characters import COMMA, STOP

BRIEF = replace(TINY, schedule=replace(TINY.schedule, epochs=2))


def test_a_network_learns_breaks_and_marks(small_network):
    assert small_network.card["scores"]["held-out"]["f1"] > 0.6
    assert small_network.card["scores"]["held-out"]["typed_f1"] > 0.45


def test_cbow_gradients():
    rng = np.random.default_rng(0)
    shapes = {"characters": (6, 3), "radicals": (4, 2), "output": (6, 11)}
    parameters = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    context = {"characters": rng.integers(6, size=(5, 2)), "radicals": rng.integers(4, size=(5, 2))}
    given = context, rng.integers(6, size=5), np.array([0, 1, 1, 4]), np.full(6, 1 / 6)
    assert_gradients_match(
        lambda: sampled_loss(parameters, *given)[0], parameters, sampled_loss(parameters, *given)[1]
    )


def test_looking_up_projections_equals_computing_them():
    rng = np.random.default_rng(0)
    layer, table = LSTM(initial_weights(5, 4, 2, False, rng)), rng.normal(size=(9, 3))
    entries, rest, padding = (
        rng.integers(9, size=(6, 3)),
        rng.normal(size=(6, 3, 2)),
        rng.random((6, 3)) < 0.2,
    )
    expected = layer(np.concatenate([table[entries], rest], axis=2), padding)[0]
    np.testing.assert_allclose(
        layer(rest, padding, lookup=Lookup(layer.project(table), entries))[0], expected
    )


def test_windows_agree_with_reading_a_long_line_whole(small_network, sample, monkeypatch):
    line = "".join(sample.passages.strings())[:3000]
    in_windows = small_network.segment(line).probabilities
    monkeypatch.setattr(packing, "WINDOW", 10_000)
    assert abs(in_windows - small_network.segment(line).probabilities).mean() < 0.002


def test_an_unseen_character_still_has_its_radical(small_network):
    ids = small_network.model.vocabulary.character_ids(to_codes("𩇔鱻"))
    assert ids["characters"].tolist() == [0, 0]
    assert ids["radicals"].tolist() == [173, 195]


def test_threads_change_no_weight(sample):
    recipe, digests = replace(BRIEF, schedule=replace(BRIEF.schedule, batch=96)), set()
    for threads in (1, 2):
        with threadpool_limits(threads):
            digests.add(modelfile.digest(crfseg.train(sample, recipe).model.state()))
    assert len(digests) == 1


def stop_at(monkeypatch, step, action):
    take_step = training.Trainer.take_step

    def watched(self, *arguments):
        if self.state.step == step:
            action(self)
        take_step(self, *arguments)

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training.Trainer, "take_step", watched)


def interrupt(_trainer):
    raise KeyboardInterrupt


def test_a_killed_run_goes_on_to_the_same_model(sample, tmp_path, monkeypatch):
    path = tmp_path / "checkpoint"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(patch, 40, interrupt)
        crfseg.train(sample, BRIEF, checkpoint=path)
    with pytest.raises(ModelError, match="other settings"):
        crfseg.train(sample, BRIEF, checkpoint=path, seed=1)
    expected = crfseg.train(sample, BRIEF).digest()
    stop_at(monkeypatch, 39, interrupt)  # which a run that began again would meet
    assert crfseg.train(sample, BRIEF, checkpoint=path).digest() == expected


def test_the_rate_warms_up_holds_and_falls_over_the_last_fifth():
    factors = [crfseg.Schedule().rate_factor(step, 10_000) for step in (99, 200, 7_999, 9_000)]
    assert factors == pytest.approx([0.5, 1, 1, 0.5])


@pytest.mark.parametrize(("epochs", "is_cut_short"), [(5, False), (0.1, True)])
def test_a_run_can_change_its_length_at_a_checkpoint(
    sample, tmp_path, monkeypatch, epochs, is_cut_short
):
    def train(epochs):
        recipe = replace(TINY, schedule=replace(TINY.schedule, epochs=epochs, patience=None))
        crfseg.train(sample, recipe, checkpoint=tmp_path / "checkpoint")
        return modelfile.read(tmp_path / "checkpoint", "checkpoint", dict)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(patch, 40, interrupt)
        train(3)
    stop_at(monkeypatch, 39, interrupt)  # which a run that began again would meet
    ended = train(epochs)
    assert ended["step"] == (50 if is_cut_short else ended["planned_steps"]) > 40


def test_residual_layers_change_nothing_until_they_are_trained(small_network, sample):
    model, rng = small_network.model, np.random.default_rng(0)
    small = model.network
    deep = replace(small.architecture, residual=(8, 8))
    new = initial_parameters(deep, model.vocabulary.shapes(deep), 27, small.heads, rng)
    grown = replace(model, network=Network(deep, small.heads, new | small.parameters))
    assert len(grown.network.layers) == len(small.layers) + 2
    passages = sample.passages.bare()
    np.testing.assert_array_equal(*(m.predict(passages).probabilities for m in (model, grown)))


def test_a_saved_network_says_what_it_is(run, tmp_path):
    shape = "--hidden", 8, "--hidden", 6, "--hidden", 4, "--residual", 5
    run("train", SAMPLE, "--backend", "lstm", *shape, "--epochs", 0.2, "-o", "m.npz")
    network = crfseg.load(tmp_path / "m.npz").model.network
    assert (network.architecture.hidden, network.architecture.residual) == ((8, 6, 4), (5,))
    assert [layer.units for layer in network.layers] == [8, 6, 4, 5]
    assert network.parameters["lstm3.output"].any()


def test_nan_stops_the_run_and_the_checkpoint_stays(sample, tmp_path, monkeypatch):
    path = tmp_path / "checkpoint"
    stop_at(monkeypatch, 5, lambda trainer: trainer.state.parameters["gap.bias"].fill(np.nan))
    with pytest.raises(TrainingError, match=r"NaN at batch 6.*last good checkpoint"):
        crfseg.train(sample, BRIEF, checkpoint=path)
    saved = modelfile.read(path, "checkpoint", dict)
    assert saved["step"] == 5
    assert all(np.isfinite(values).all() for values in saved["parameters"].values())


def test_the_papers_units():
    text = "甲乙丙丁，" * 30 + "戊□□□□□□己，庚□□□□□辛。"
    units = to_units(crfseg.Corpus.from_texts([text, "天地，玄黃。"]))
    assert units.lengths.tolist() == [100, 27, 4]
    assert "戊" not in "".join(units.passages.strings())


def test_embed_then_train_the_papers_network(run, tmp_path):
    done = run("embed", SAMPLE, "-o", "v.npz", "--export", "v.txt", "--neighbours", "三")
    assert len(set(done.stdout) & set("一二四五六七八九")) >= 3
    assert run("embed", "v.npz", "--neighbours", "三").stdout == done.stdout
    header, *rows = (tmp_path / "v.txt").read_text(encoding="utf-8").splitlines()
    assert header == f"{len(rows)} 100"
    assert {len(row.split(" ")) for row in rows} == {101}

    done = run(
        "train",
        SAMPLE,
        "--backend",
        "lstm",
        "--preset",
        "paper",
        "--embeddings",
        "v.npz",
        "--epochs",
        1,
        "-o",
        "m.npz",
    )
    assert "test" in done.stdout
    trained, vectors = (
        crfseg.load(tmp_path / "m.npz").model,
        crfseg.Vectors.load(tmp_path / "v.npz"),
    )
    assert (trained.labels, trained.network.parameters["lstm0.peepholes"].shape) == (
        "beo",
        (3, 2, 1, 100),
    )
    rows = trained.vocabulary.characters.find(vectors.index.keys)
    np.testing.assert_allclose(
        trained.network.parameters["characters"][rows], vectors.characters[1:], atol=0.05
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.npz", "v.npz", "v.txt"]


def test_adaptation_learns_new_characters(small_network):
    rng = np.random.default_rng(0)
    lines = [
        "".join("".join(rng.choice(list("㐀㐁㐂"), rng.integers(1, 8))) + "㐃，" for _ in range(12))
        for _ in range(150)
    ]
    schedule = crfseg.Schedule(epochs=6, batch=8, unit=32)
    tuned = crfseg.adapt(small_network, crfseg.Corpus.from_texts(lines), schedule=schedule)
    assert tuned.card["scores"]["held-out, before"]["f1"] < 0.5
    assert tuned.card["scores"]["held-out"]["f1"] > 0.95


def test_adaptation_never_returns_a_worse_model(small_network, small_crf, sample):
    ruinous = crfseg.Schedule(epochs=1, learning_rate=3, table_rate=30)
    tuned = crfseg.adapt(small_network, sample, schedule=ruinous)
    held_out = sample.hold_out(0.15, 0)[1]
    assert tuned.evaluate(held_out).f1 >= small_network.evaluate(held_out).f1
    with pytest.raises(InputError, match="only a network"):
        crfseg.adapt(small_crf, sample, backend="lstm")


def test_weights_that_did_not_change_report_no_gain(small_network, sample):
    still = crfseg.Schedule(epochs=1, learning_rate=1e-12, table_rate=1e-12)
    scores = crfseg.adapt(small_network, sample, schedule=still).card["scores"]
    assert scores["held-out"] == scores["held-out, before"]


def test_too_little_text_says_how_much_more_is_needed(small_network, sample):
    with pytest.raises(InputError, match=r"add about [\d,]+ characters") as error:
        crfseg.adapt(small_network, sample.take([0]), backend="lstm")
    more = int(re.sub(r"\D", "", str(error.value)))
    enough = sample.take(range(np.searchsorted(np.cumsum(sample.lengths[1:]), more) + 2))
    assert "held-out" in crfseg.adapt(small_network, enough, backend="lstm").card["scores"]


def test_muon_evens_out_singular_values():
    matrices = np.random.default_rng(0).normal(size=(2, 12, 7)) * np.logspace(0, -1.5, 7)
    values = np.linalg.svd(orthogonalised(matrices), compute_uv=False)
    assert 0.65 < values.min() < values.max() < 1.25


def test_a_document_is_drawn_as_often_as_it_weighs(sample):
    corpus = sample + sample.weighted(3)
    batches = Batches(corpus, Stream(corpus.passages, 3), crfseg.Schedule(batch=4, unit=16), 0)
    drawn = [batches.documents(batches.positions(step)[0]) for step in range(batches.per_epoch)]
    assert np.mean(np.concatenate(drawn) >= len(sample)) == pytest.approx(0.75, abs=0.01)


def test_marks_agree_where_each_alone_would_be_a_comma():
    alone = np.log(np.tile([0.51, 0.44, *[0.01] * 5], (8, 1)))
    in_context = np.full((8, CONTEXTS, 7), -6.0)
    in_context[:, 0, COMMA - 1] = in_context[:, 1:, STOP - 1] = 0
    marks = agreeing_marks(alone, in_context.reshape(8, -1), np.arange(8) == 0)
    assert marks.tolist() == [COMMA, STOP] * 4


def test_products_in_blocks_equal_whole_ones(monkeypatch):
    monkeypatch.setattr(products, "has_small_kernels", lambda: True)
    rng, out = np.random.default_rng(0), np.empty((4, 2, 48, 192))
    x, matrix = rng.normal(size=(2, 48, 300)), rng.normal(size=(4, 2, 300, 192))
    products.multiplier(matrix, 48)(x, out)
    np.testing.assert_allclose(out, x @ matrix, atol=1e-9)
