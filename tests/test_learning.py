"""A CRF on top of the network, and how `adapt` chooses what to keep."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from conftest import unmarked

import crfseg
from crfseg import api, training
from crfseg.ablation.seen import fingerprints, seen_share
from crfseg.crf.correcting import _Problem
from crfseg.datasets import SAMPLE
from crfseg.errors import InputError
from crfseg.features import Bigrams, Network, Window

PLACES = "青白黃紫金石玉龍虎鳳鶴雲霞松竹梅桃"


def entries(seed, count):
    """An editor who breaks after 在, and writes ； after 里, as no other does."""
    rng = np.random.default_rng(seed)
    names = ("".join(rng.choice(list(PLACES), 2)) for _ in range(count))
    return [f"{name}山在，縣{rng.choice(list('東西南北'))}三十里；上有古寺。" for name in names]


@pytest.fixture(scope="module")
def learnt():
    return crfseg.adapt(crfseg.load(), crfseg.Corpus.from_texts(entries(0, 30)))


def test_a_habit_is_learnt_from_a_few_entries(learnt):
    later = entries(1, 20)
    assert not set(crfseg.punctuate(list(map(unmarked, later)))) & set(later)
    assert np.mean(np.equal(learnt.punctuate(list(map(unmarked, later))), later)) >= 0.9
    scores = learnt.card["scores"]
    assert scores["held-out"]["typed_f1"] > scores["held-out, before"]["typed_f1"] + 0.3


def test_one_paragraph_is_enough():
    model = crfseg.adapt(crfseg.load(), crfseg.Corpus.from_texts(["".join(entries(0, 12))]))
    assert "山在，縣" in model.punctuate(unmarked("".join(entries(1, 3))))


def test_with_little_text_it_stays_at_the_networks_answer(sample):
    recipe, rest = crfseg.CRF(Network() + Window(2) + Bigrams()), sample.take(range(1, 20))
    ours, networks = (
        m.predict(rest)[0] for m in (crfseg.train(sample.take([0]), recipe), crfseg.load())
    )
    assert (ours != networks).mean() < 0.003


def test_marks_at_random_teach_nothing(sample):
    """Cross-validation finds that they mend no error, though they can be learnt by heart."""
    corpus, rest = sample.take(range(10)), sample.take(range(10, 20))
    marks = crfseg.load().predict(corpus)[0]
    spoilt = np.random.default_rng(0).random(len(marks)) < 0.02
    noisy = replace(corpus, passages=corpus.passages.with_marks(marks | spoilt.astype(np.uint8)))
    model = crfseg.adapt(crfseg.load(), noisy)
    assert model.evaluate(rest).f1 >= crfseg.evaluate(rest).f1 - 0.003


def test_the_file_is_small_and_works_with_another_releases_network(
    learnt, small_network, tmp_path, monkeypatch
):
    learnt.save(path := tmp_path / "mine.npz")
    assert path.stat().st_size < 100_000
    later = crfseg.Corpus.from_texts(entries(1, 20))
    assert crfseg.evaluate(later, path).f1 == learnt.evaluate(later).f1
    monkeypatch.setattr(api, "bundled", lambda _: small_network)
    assert crfseg.load(path).model.features.parts[0].segmenter is small_network
    assert crfseg.evaluate(later, path).f1 > small_network.evaluate(later).f1 + 0.2


def test_any_other_base_is_saved_with_it(small_network, tmp_path):
    model = crfseg.adapt(small_network, crfseg.Corpus.from_texts(entries(0, 30)))
    model.save(tmp_path / "mine.npz")
    line = unmarked(entries(1, 1)[0])
    np.testing.assert_allclose(
        *(m.segment(line).probabilities for m in (model, crfseg.load(tmp_path / "mine.npz")))
    )


def test_it_explains_and_keeps_a_precision(learnt):
    names = [name for name, _ in learnt.explain(unmarked(entries(1, 1)[0]), 3)]
    assert {"w[0]=在", "w[0_1]=在县"} <= set(names)
    assert any(name.startswith("network[0]=") for name in names)
    wanted = crfseg.Options(precision=0.95)
    assert learnt.threshold(wanted) == crfseg.load().threshold(wanted)


def test_with_much_text_fine_tuning_is_tried_too(small_network, sample, monkeypatch):
    monkeypatch.setattr(training, "_ENOUGH_TO_FINE_TUNE", 1000)
    tried, fine_tuned = [], training._fine_tuned
    monkeypatch.setattr(training, "_fine_tuned", lambda *a: tried.append(1) or fine_tuned(*a))
    corpus = crfseg.Corpus.from_texts(entries(0, 200))
    assert crfseg.adapt(small_network, corpus, backend="crf").model.kind == "crf"
    assert not tried
    assert crfseg.adapt(small_network, corpus).card["scores"]["held-out"]["f1"] > 0.95
    assert tried
    with pytest.raises(InputError, match="schedule"):
        crfseg.adapt(small_network, corpus, backend="crf", schedule=crfseg.Schedule())


def test_the_solver_finds_the_least_of_the_penalised_loss():
    rng = np.random.default_rng(0)
    numbers, given = rng.integers(-1, 5, (300, 2)), np.log(np.full((300, 3), 1 / 3))
    problem = _Problem(numbers, given, rng.integers(3, size=300), 5)
    weights = problem.solved(1)
    chances = np.exp(problem.scores(weights))
    errors = chances / chances.sum(axis=1, keepdims=True) - np.eye(3)[problem.labels]
    slopes = np.array([(numbers == n).sum(axis=1) @ errors for n in range(5)])
    assert abs(weights).max() > 0.02
    np.testing.assert_allclose(slopes, -2 * 8 * weights[:5], atol=0.3)


def test_a_study_says_when_the_network_has_seen_its_corpus(sample, monkeypatch):
    arms, corpus = {"network": crfseg.CRF(Network() + Window(1))}, sample.take(range(24))
    with warnings.catch_warnings(action="error"):
        assert crfseg.ablate(corpus, arms, repeats=1, jobs=1).arms[0].f1 > 0.85
    monkeypatch.setattr("crfseg.ablation.seen.read_bundled", lambda *_: fingerprints(sample))
    with pytest.warns(UserWarning, match=r"trained on about \d+% of the corpus"):
        crfseg.ablate(corpus, arms, repeats=1, jobs=1)


def test_the_training_text_is_known_and_the_test_text_is_not(data):
    seen, unseen = (
        seen_share(crfseg.read_corpus(data / "corpora" / f"epitaphs-later.{split}.jsonl.xz"))
        for split in ("train", "dev")
    )
    assert (seen > 0.9, unseen < 0.2) == (True, True)


def test_the_commands(run, tmp_path):
    (tmp_path / "checked.txt").write_text("\n\n".join(entries(0, 30)), encoding="utf-8")
    assert "before" in run("train", "checked.txt", "--from", "default", "-o", "m.npz").stdout
    assert "山在，縣" in run("punctuate", "-m", "m.npz", stdin=unmarked(entries(1, 1)[0])).stdout
    crf_only = "--from", "default", "--backend", "crf", "--epochs", 1
    run("train", SAMPLE, *crf_only, "-o", "m.npz", fails="--epochs does not apply")
