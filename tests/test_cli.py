import json
import os
import subprocess
import sys

import pytest
from conftest import COMMAND

import crfseg
from crfseg.datasets import SAMPLE

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"


def test_standard_input_and_one_file(run, tmp_path):
    assert run("punctuate", stdin=f"{BARE}\r\n\r\nabc").stdout == f"{MARKED}\r\n\r\nabc"
    assert run("punctuate").stdout == ""
    (tmp_path / "墓誌 一.txt").write_text(BARE, encoding="utf-8")
    assert run("punctuate", "墓誌 一.txt", "--marks", "breaks").stdout == "孝敬天啟。動必以禮。"
    run("punctuate", "-o", "out.txt", stdin=BARE)
    assert (tmp_path / "out.txt").read_text(encoding="utf-8") == MARKED


def test_train_evaluate_and_show_the_card(run, sample, tmp_path):
    assert "held-out" in run("train", SAMPLE, "--where", "script=trad", "-o", "m.npz").stdout
    scores = json.loads(
        run(
            "evaluate", SAMPLE, "--where", "script=simp", "--model", "m.npz", "--format", "json"
        ).stdout
    )
    assert scores == crfseg.evaluate(sample.where(script="simp"), tmp_path / "m.npz").as_dict()
    assert scores["f1"] > 0.6
    assert "BreakStatistics" in run("models", "m.npz").stdout
    assert "CC BY-NC-SA 4.0" in run("models", "fast").stdout
    assert "fast" in run("models").stdout


def test_features(run):
    lines = run("features", "--window", 1, "--bigrams", stdin=MARKED).stdout.splitlines()
    assert lines[2] == "O\tw[-1]=敬\tw[0]=天\tw[1]=啟\tw[-1_0]=敬天\tw[0_1]=天啟"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train empty.txt -o old.npz", "empty"),
        ("train bare.txt -o old.npz", "not punctuated"),
        ("train gone.txt -o old.npz", "gone.txt: no such file"),
        ("train marked.txt -o marked.txt", "also an input"),
        ("train marked.txt -o bare.txt", "not a model file"),
        ("train marked.txt -o gone/m.npz", "no folder"),
        ("train marked.txt -o m.npz --window -1", "width"),
        ("train marked.txt -o m.npz --epochs 3", "--epochs does not apply"),
        ("train marked.txt -o m.npz --backend lstm --pmi", "--pmi does not apply"),
        ("evaluate bare.txt", "not punctuated"),
        ("evaluate marked.txt --where dynasty", "FIELD=VALUE"),
        ("punctuate gone.txt", "gone.txt: no such file"),
        ("punctuate bare.txt gone.txt -o out", "gone.txt: no such file"),
        ("punctuate bare.txt -o bare.txt --force", "also an input"),
        ("punctuate bare.txt -o . --force", "also an input"),
        ("punctuate . -o ./ --force", "also an input"),
        ("punctuate bare.txt -o marked.txt.bak", "--force"),
        ("punctuate .", "-o OUT"),
        ("punctuate bare.txt --model damaged.npz -o out", "damaged"),
        ("punctuate bare.txt --model best", "neither a model file"),
        ("punctuate bare.txt --threshold 5", "threshold"),
        ("punctuate bare.txt --encoding klingon", "klingon"),
        ("punctuate old.npz", "zip file"),
        ("punctuate --marks all", "--marks"),
        ("ablate marked.txt", "too few"),
        ("ablate --window 4-", "--window"),
        ("ablate --plot plot.doc", ".png"),
    ],
)
def test_bad_input_gets_one_line_and_costs_nothing(run, tmp_path, small_crf, arguments, cause):
    for name, text in {
        "empty.txt": "",
        "bare.txt": BARE,
        "marked.txt": MARKED,
        "marked.txt.bak": "mine",
    }.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    small_crf.save(tmp_path / "old.npz")
    (tmp_path / "damaged.npz").write_bytes((tmp_path / "old.npz").read_bytes()[:-500])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(*arguments.split(), fails=cause).stdout == ""
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_closed_pipe_is_silent(tmp_path):
    (tmp_path / "long.txt").write_text(f"{BARE}\n" * 20_000, encoding="utf-8")
    command = [*COMMAND, "punctuate", "--model", "fast", tmp_path / "long.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_does_not_load_numpy():
    code = "import sys, crfseg.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_closed_standard_input_is_named():
    done = subprocess.run(
        [*COMMAND, "punctuate"], capture_output=True, preexec_fn=lambda: os.close(0)
    )
    assert (done.returncode, done.stderr.count(b"\n"), b"closed" in done.stderr) == (1, 1, True)


def test_a_study_reports_though_its_cache_cannot_be_written(run, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CRFSEG_CACHE", str(tmp_path / "file" / "cache"))
    assert "characters" in run("ablate", "--window", 1, "--repeats", 1).stdout
