"""The bundled models must not get worse, and must be scored as the reference scorer scores them."""

import shlex
import subprocess
import sys

import pytest
from conftest import COMMAND

import crfseg
from crfseg.api import BUNDLED

ALLOWED_LOSS = 0.002
# Break F1 and typed F1 on each dev set.
FLOORS = {
    "default": {
        "epitaphs-tang": (0.9396, 0.8051),
        "epitaphs-quantangwen": (0.9292, 0),
        "epitaphs-later": (0.9127, 0.7753),
        "books": (0.8817, 0.7490),
        "genres": (0.8619, 0.7072),
    },
    "fast": {
        "epitaphs-tang": (0.8530, 0.6363),
        "epitaphs-quantangwen": (0.8345, 0),
        "epitaphs-later": (0.8137, 0.5928),
        "books": (0.7790, 0.5768),
        "genres": (0.7517, 0.5477),
    },
}
SAMPLE_FLOORS = {"default": (0.9597, 0.8563), "fast": (0.8956, 0.7001)}


@pytest.mark.parametrize("model", BUNDLED)
def test_dev_scores(data, model):
    for name, (f1, typed_f1) in FLOORS[model].items():
        score = crfseg.evaluate(
            crfseg.read_corpus(data / "corpora" / f"{name}.dev.jsonl.xz"), model
        )
        assert score.f1 > f1 - ALLOWED_LOSS, name
        assert (score.typed_f1 or 0) > typed_f1 - ALLOWED_LOSS, name


@pytest.mark.parametrize("model", BUNDLED)
@pytest.mark.parametrize("name", ["epitaphs-tang", "books"])
def test_evaluate_agrees_with_the_reference_scorer(data, model, name):
    command = shlex.join([*COMMAND, "punctuate", "--model", model])
    scorer = [sys.executable, "-B", data / "tools" / "score.py", name, "--command", command]
    theirs = subprocess.run(scorer, capture_output=True, text=True, check=True).stdout.split()[-5:]
    ours = crfseg.evaluate(crfseg.read_corpus(data / "corpora" / f"{name}.dev.jsonl.xz"), model)
    # The command also has to tell a short paragraph from a heading, and `evaluate` does not. That
    # costs it up to 0.0009 of recall, so the two cannot agree more closely.
    assert list(ours.as_dict().values()) == pytest.approx(list(map(float, theirs)), abs=1e-3)


def test_the_promised_precision_holds(data):
    """Calibrated on half of each dev set, and held to its promise on the other half."""
    sets = [
        crfseg.read_corpus(data / "corpora" / f"{name}.dev.jsonl.xz") for name in FLOORS["default"]
    ]
    halves = [corpus.by_passage().split(0.5, seed=0) for corpus in sets]
    model = crfseg.load().calibrated(*(seen for seen, _ in halves))
    for _, unseen in halves:
        assert model.evaluate(unseen, precision=0.95).precision > 0.945


@pytest.mark.parametrize("model", BUNDLED)
def test_the_bundled_sample(model, sample):
    """The gate that needs no data. No model has seen this model-written text."""
    score, (f1, typed_f1) = crfseg.evaluate(sample, model), SAMPLE_FLOORS[model]
    assert score.f1 > f1 - ALLOWED_LOSS
    assert score.typed_f1 > typed_f1 - ALLOWED_LOSS
    assert crfseg.evaluate(sample, model, precision=0.95).precision > 0.95
