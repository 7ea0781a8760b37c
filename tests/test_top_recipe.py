"""The script that trains the top stage teaches it what it is later shown."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import crfseg
from crfseg.neural.training import Trainer
from crfseg.tagging.backend import Run
from crfseg.text.kinds import NAMES, PERSON
from crfseg.top.model import TopStage
from crfseg.top.titles import KnownTitles


@pytest.fixture(autouse=True)
def experiments(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "experiments")


def test_a_title_is_known_only_from_other_works():
    from top_stage.labels import UNTAUGHT
    from top_stage.titles import count_titles

    folded = np.tile([0, 7, 30_000, 8, 9, 0], 3)
    labels = np.array([UNTAUGHT] * 6 + [0, 1, 2, 3, 4, 0] + [UNTAUGHT] * 6, np.uint8)
    titles, bins = count_titles(folded, labels, np.arange(18) // 6)
    assert np.count_nonzero(bins[:6]) == 4
    assert not bins[6:12].any()
    np.testing.assert_array_equal(titles.bins(folded)[:6], bins[:6])


def test_a_branch_learns_its_names(small_network):
    from top_stage.labels import name_bits
    from top_stage.lessons import BranchLesson, Remembered
    from top_stage.recipes import FOR_NAMES

    text = "公諱大有，字子明，其先出自有周。"
    corpus = crfseg.Corpus.from_texts([{"text": text, "names": [[2, 4, "person"]]}] * 40)
    base = small_network.model
    stage = TopStage(base, {}, KnownTitles.of(np.array([1]), np.array([1], np.uint8)))
    reading = Remembered(base, base.vocabulary.encode(corpus.passages))
    schedule = replace(FOR_NAMES.schedule, epochs=20, batch=8, unit=32, learning_rate=0.004)
    bins, bits = stage.titles.bins(reading.encoded.stream.folded), {"names": name_bits(corpus)}
    recipe, habits = replace(FOR_NAMES, schedule=schedule), np.zeros(len(corpus), int)
    lesson = BranchLesson(recipe, corpus, reading, stage, bins, bits, habits)
    stage = lesson.finished(Trainer(lesson.untrained(), lesson, corpus, schedule, Run()).train())
    found = TopStage.from_state(stage.state(), base).find(corpus.take([0]).passages, NAMES)
    assert list(zip(*found[:3], strict=True)) == [(2, 4, PERSON)]
