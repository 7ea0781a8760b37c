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
        "epitaphs-tang": (0.9298, 0.7608),
        "epitaphs-quantangwen": (0.9235, 0),
        "epitaphs-later": (0.8872, 0.736),
        "books": (0.8499, 0.7062),
    },
    "fast": {
        "epitaphs-tang": (0.8545, 0.6352),
        "epitaphs-quantangwen": (0.8297, 0),
        "epitaphs-later": (0.7817, 0.5558),
        "books": (0.7430, 0.5568),
    },
}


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
    assert list(ours.as_dict().values()) == pytest.approx(list(map(float, theirs)), abs=1e-4)


def test_the_promised_precision_holds(data):
    books = crfseg.read_corpus(data / "corpora" / "books.dev.jsonl.xz")
    assert crfseg.evaluate(books, precision=0.95).precision > 0.945
