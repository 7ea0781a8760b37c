import csv
import io
import json
import shlex
from dataclasses import replace

import numpy as np
import pytest
from conftest import TINY

import crfseg
from crfseg.ablation import study
from crfseg.cli.flags import Flags, study_arms
from crfseg.datasets import SAMPLE
from crfseg.features import PMI, Bigrams, BreakStatistics, Column, Feature, Window, Words

ARMS = {
    "characters": crfseg.CRF(Window(1), labels="mo"),
    "same": crfseg.CRF(Window(1), labels="mo"),
    "=<b>|$x$": crfseg.CRF(Window(1) + Words()),
}


@pytest.fixture(scope="module")
def report(sample):
    return crfseg.ablate(sample, ARMS, repeats=2, jobs=1)


def scores(report):
    return [(arm.splits, arm.interval) for arm in report.arms]


def test_differences_are_paired(report):
    assert report["characters"].interval is None
    assert (report["same"].difference, report["same"].interval) == (0, (0, 0))
    better = report.arms[2]
    assert 0 < better.interval[0] < better.difference < better.interval[1]
    assert better.f1 == pytest.approx(np.mean([split["f1"] for split in better.splits]))
    assert 0.05 < better.coverage["words"] < 0.3


def test_jobs_change_no_score_and_a_local_class_reaches_the_workers(sample):
    class Parity(Feature):
        def columns(self, stream):
            yield Column("parity", stream.folded % 2)

    network = replace(TINY, schedule=replace(TINY.schedule, epochs=3))
    arms = {"crf": crfseg.CRF(Window(1) + Parity()), "network": network}
    one, two = (crfseg.ablate(sample, arms, repeats=2, jobs=jobs) for jobs in (1, 2))
    assert scores(one) == scores(two)
    assert one.signature == two.signature


def test_an_interrupted_study_goes_on(sample, report, tmp_path, monkeypatch):
    calls, try_arm = [], study._Study.try_arm

    def interrupted(self, task):
        calls.append(task)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return try_arm(self, task)

    monkeypatch.setattr(study._Study, "try_arm", interrupted)
    with pytest.raises(KeyboardInterrupt):
        crfseg.ablate(sample, ARMS, repeats=2, jobs=1, checkpoints=tmp_path)
    resumed = crfseg.ablate(sample, ARMS, repeats=2, jobs=1, checkpoints=tmp_path)
    assert len(calls) == 7
    assert scores(resumed) == scores(report)
    assert not list(tmp_path.iterdir())


def test_shuffling_the_test_sides_labels_changes_no_prediction(sample, monkeypatch):
    test_side = np.isin(np.arange(len(sample)), sample.deal(0.7, seed=[0, 0])[1])
    at, marks = np.repeat(test_side, sample.lengths), sample.passages.marks.copy()
    marks[at] = np.random.default_rng(0).permutation(marks[at])
    shuffled = replace(sample, passages=sample.passages.with_marks(marks))
    predictions, predict = [], crfseg.Segmenter.predict

    def spy(*arguments, **options):
        predictions.append(predict(*arguments, **options))
        return predictions[-1]

    monkeypatch.setattr(crfseg.Segmenter, "predict", spy)
    f1 = []
    for corpus in (sample, shuffled):
        # The other text is the corpus itself, test side and all.
        features = Window(1) + Bigrams(1) + PMI(1) + BreakStatistics(corpus)
        arms = {"all": crfseg.CRF(features, second_level=True)}
        f1.append(crfseg.ablate(corpus, arms, repeats=1, jobs=1)["all"].f1)
    np.testing.assert_array_equal(predictions[0][1], predictions[1][1])
    assert f1[0] > 0.6 > 0.3 > f1[1]


def test_names_stay_text_in_every_format(report, tmp_path):
    name = report.arms[2].name
    assert json.loads(report.format("json"))["arms"][2]["name"] == name
    assert list(csv.DictReader(io.StringIO(report.format("csv"))))[2]["name"] == "'" + name
    assert r"=\<b\>\|\$x\$" in report.format("markdown")
    assert "=&lt;b&gt;" in report._repr_html_()
    assert report.signature["corpus"] in report.format("text")
    report.plot(tmp_path / "plot.svg")
    assert "|$x$" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_the_arms_of_a_study():
    flags = Flags(features=("bigrams", "pmi", "radicals"), alone=True, second_level=True)
    arms = study_arms(flags, [4], ["mo"], neural=True)
    base = "characters+bigrams"
    assert {name: arm.base for name, arm in arms.items()} == {
        "characters": None,
        base: "characters",
        f"{base}+pmi": base,
        f"{base}+radicals": base,
        f"{base}+second-level": base,
        f"{base}+pmi+radicals+second-level": base,
        "bigrams": "characters",
        "pmi": "characters",
        "radicals": "characters",
        "bi-lstm-crf": base,
        "bi-lstm-crf+radicals": "bi-lstm-crf",
    }


def test_the_command_sweeps_and_plots_the_sample(run, tmp_path):
    done = run(
        "ablate",
        "--window",
        "1-2",
        "--bigrams",
        "--repeats",
        1,
        "--format",
        "json",
        "--plot",
        "curves.png",
    )
    assert "demonstration" in done.stderr.splitlines()[0]
    assert [arm["width"] for arm in json.loads(done.stdout)["arms"]] == [1, 1, 2, 2]
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_train_with_an_arms_flags_trains_that_arm(run, tmp_path):
    arm = study_arms(Flags(features=("bigrams", "words")), [3], ["beo"])["characters+bigrams+words"]
    run("train", SAMPLE, "-o", "arm.npz", *shlex.split(arm.flags))
    assert crfseg.load(tmp_path / "arm.npz").card["settings"] == arm.recipe.settings()


def test_another_corpus_and_learning_curves(sample, tmp_path):
    mine, other = sample.split(0.7, seed=0)
    arms = {"one": ARMS["characters"], "same": ARMS["same"]}
    plain = crfseg.ablate(mine, arms, repeats=2, jobs=1)
    report = crfseg.ablate(mine, arms, test=other, sizes=[0.2, 1], repeats=2, jobs=1)
    whole, part = report["one"], report["one, on 20%"]
    assert (len(report.arms), whole.splits) == (4, plain["one"].splits)
    assert part.characters < whole.characters / 3
    assert (part.base, part.f1 < whole.f1, part.test_interval[1] < 0) == ("one", True, True)
    assert report["same"].test_interval == (0, 0)
    assert whole.test_f1 != whole.f1
    assert "test F1" in report.format()
    assert "test F1" not in plain.format()
    report.plot(tmp_path / "curves.svg")
    picture = (tmp_path / "curves.svg").read_text(encoding="utf-8")
    assert ("Characters trained on" in picture, "mathdefault" in picture) == (True, False)
    assert [panel.get_title() for panel in report.plot().axes][-2:] == ["F1", "Test F1"]
    assert plain.plot()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(crfseg.CrfsegError, match="share"):
        crfseg.ablate(mine, arms, sizes=[50])
