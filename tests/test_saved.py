"""Models that a release saved must open, and mean the same, in every later one.

Release 0.1.0 saved those of format 1, and 0.2.0 those of format 2.
Never regenerate the files in `saved`; add new ones for a new format.
"""

import json
from pathlib import Path

import pytest
from conftest import unmarked

import crfseg

SAVED = Path(__file__).with_name("saved")
EXPECTED = json.loads((SAVED / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_an_old_model_gives_its_old_result(name):
    result = crfseg.load(SAVED / name).segment(unmarked(EXPECTED[name]["text"]))
    assert result.text == EXPECTED[name]["text"]
    assert result.probabilities == pytest.approx(EXPECTED[name]["probabilities"], abs=1e-3)
