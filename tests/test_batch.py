import errno
import os
import random
import resource
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import COMMAND

import crfseg
from crfseg.formats.opening.encoding import LARGEST_FILE
from crfseg.formats.opening.folders import JOURNAL
from crfseg.text import segmentation

BARE, MARKED = "孝敬天啟動必以禮", "孝敬天啟，動必以禮。"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def contents(folder, pattern="*"):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes().decode()
        for path in folder.rglob(pattern)
        if path.is_file() and path.name != JOURNAL
    }


def punctuate(tmp_path, output="out", **options):
    return crfseg.punctuate_files(tmp_path / "raw", tmp_path / output, "fast", **options)


@pytest.fixture(scope="module")
def big(sample, tmp_path_factory):
    """A folder that takes a second or two, and its undisturbed result."""
    root, passages = tmp_path_factory.mktemp("big"), sample.passages.strings()
    write(
        root / "raw", {f"{n % 7}/{n}.txt": "\n".join(passages[n % 100 :][:40]) for n in range(900)}
    )
    punctuate(root, jobs=1)
    return root / "raw", contents(root / "out")


def test_a_folder_is_mirrored_and_bad_files_stop_nothing(run, tmp_path):
    good = {"卷 一/a.txt": BARE, "b.txt": (BARE * 3).encode("gbk"), "empty.txt": ""}
    bad = {
        "c.docx": b"PK\x03\x04",
        "d.pdf": b"%PDF-1.4",
        "e.bin": bytes(range(256)),
        "f.xml": "<TEI>",
    }
    write(tmp_path / "raw", good | bad | {".hidden": BARE})
    (tmp_path / "raw/loop").symlink_to(tmp_path / "raw")
    (tmp_path / "raw/knot").symlink_to(tmp_path / "raw/knot")
    os.mkfifo(tmp_path / "raw/pipe")
    with (tmp_path / "raw/huge.txt").open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    done = subprocess.run(
        [*COMMAND, "punctuate", "raw", "-o", "out"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1
    causes = {
        "c.docx": "Word",
        "d.pdf": "PDF",
        "e.bin": "binary",
        "f.xml": "XML",
        "huge.txt": "200 MB",
    }
    causes |= {
        ".hidden": "hidden",
        "loop": "links back",
        "knot": "symbolic links",
        "pipe": "regular",
    }
    for name, cause in causes.items():
        assert any(f"raw/{name}:" in line and cause in line for line in done.stderr.splitlines()), (
            name
        )
    assert contents(tmp_path / "out").keys() == good.keys()
    assert contents(tmp_path / "out")["卷 一/a.txt"] == MARKED


def test_only_what_changed_is_redone(tmp_path, small_crf):
    write(tmp_path / "raw", {"a.txt": BARE, "b.txt": BARE})
    assert punctuate(tmp_path).written == 2
    assert punctuate(tmp_path).unchanged == 2
    write(tmp_path / "raw", {"a.txt": BARE + "\n"})
    assert punctuate(tmp_path).written == 1
    assert punctuate(tmp_path, marks="breaks").written == 2
    crfseg.punctuate_files(
        tmp_path / "raw", tmp_path / "out", small_crf, marks="breaks", threshold=0.01
    )
    assert (
        contents(tmp_path / "out")["b.txt"]
        == small_crf.segment(BARE, marks="breaks", threshold=0.01).text
    )


def test_the_users_files_are_overwritten_only_by_force(tmp_path):
    write(tmp_path / "raw", {"edited.txt": BARE, "theirs.txt": BARE})
    write(tmp_path / "out", {"theirs.txt": "mine"})
    punctuate(tmp_path)
    write(tmp_path / "out", {"edited.txt": "proofread"})
    summary = punctuate(tmp_path, marks="breaks")
    assert ["--force" in cause for cause in summary.failed.values()] == [True, True]
    assert contents(tmp_path / "out") == {"edited.txt": "proofread", "theirs.txt": "mine"}
    assert punctuate(tmp_path, force=True).written == 2


def test_no_input_is_overwritten_even_by_force(tmp_path):
    files = {"a.txt": BARE, "raw/a.txt": BARE + BARE, "linked.txt": BARE}
    write(tmp_path / "raw", files)
    (tmp_path / "linked.txt").symlink_to(tmp_path / "raw/linked.txt")
    assert len(punctuate(tmp_path, ".", force=True).failed) == 2
    assert contents(tmp_path / "raw") == files


def test_no_input_is_overwritten_through_a_link_into_the_output(tmp_path):
    write(tmp_path, {"raw/a.txt": BARE, "out/a.txt": BARE * 2})
    (tmp_path / "raw/z.txt").symlink_to(tmp_path / "out/a.txt")
    assert "also an input" in punctuate(tmp_path, force=True).failed[tmp_path / "raw/a.txt"]
    assert contents(tmp_path / "out")["a.txt"] == BARE * 2


def test_a_rewritten_file_keeps_its_mode_and_is_synced_first(tmp_path, monkeypatch):
    write(tmp_path / "raw", {"a.txt": BARE})
    punctuate(tmp_path)
    (tmp_path / "out/a.txt").chmod(0o600)
    at_sync = []
    monkeypatch.setattr(os, "fsync", lambda _: at_sync.append(contents(tmp_path / "out")["a.txt"]))
    assert punctuate(tmp_path, marks="breaks").written == 1
    assert ((tmp_path / "out/a.txt").stat().st_mode & 0o777, at_sync) == (0o600, [MARKED])


def test_the_record_moves_with_the_results_and_may_be_damaged(tmp_path):
    write(tmp_path / "raw", {"a/b.txt": BARE})
    punctuate(tmp_path)
    (tmp_path / "out").rename(tmp_path / "moved")
    assert punctuate(tmp_path, "moved").unchanged == 1
    assert punctuate(tmp_path, "moved", marks="breaks").written == 1
    (tmp_path / "moved/a" / JOURNAL).write_bytes(bytes(range(256)))
    assert len(punctuate(tmp_path, "moved").failed) == 1
    assert punctuate(tmp_path, "moved", force=True).written == 1
    assert punctuate(tmp_path, "moved", marks="breaks").written == 1


def test_the_output_may_lie_inside_the_input(tmp_path):
    write(tmp_path / "raw", {"a.txt": BARE, "z.txt": BARE})
    for marks in ("breaks", "typed"):
        assert punctuate(tmp_path, "raw/out", marks=marks).written == 2
    assert contents(tmp_path / "raw/out") == {"a.txt": MARKED, "z.txt": MARKED}


def test_two_inputs_of_one_name_are_refused(run, tmp_path):
    write(tmp_path, {"a/x.txt": BARE, "b/x.txt": BARE})
    run("punctuate", "a/x.txt", "b/x.txt", "-o", "out", fails="both be written")
    run("punctuate", "a", "b", "-o", "out", "--format", "jsonl")
    assert sorted(contents(tmp_path / "out")) == ["a/x.txt.jsonl", "b/x.txt.jsonl"]


def test_an_unreadable_file_is_reported(tmp_path, monkeypatch):
    write(tmp_path / "raw", {"a.txt": BARE, "locked.txt": BARE})
    real_open = Path.open

    def guarded(path, *arguments, **options):  # permissions mean nothing to root
        if path.name == "locked.txt":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", guarded)
    summary = punctuate(tmp_path)
    assert (summary.written, list(summary.failed.values())) == (1, ["permission denied"])


def test_a_result_that_lost_a_character_is_not_written(tmp_path, monkeypatch):
    write(tmp_path / "raw", {"a.txt": BARE})
    place = segmentation.place
    monkeypatch.setattr(
        segmentation, "place", lambda *given: (e := place(*given))._replace(starts=e.starts - 1)
    )
    assert len(punctuate(tmp_path).failed) == 1
    assert not (tmp_path / "out").exists()


def test_a_write_that_runs_out_of_room_leaves_the_old_result(tmp_path):
    write(tmp_path / "raw", {"long.txt": f"{BARE}\n" * 20_000, "short.txt": BARE})
    punctuate(tmp_path, marks="breaks")
    before = contents(tmp_path / "out")
    done = subprocess.run(
        [*COMMAND, "punctuate", "raw", "-o", "out", "-m", "fast"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert (done.returncode, "cannot write" in done.stderr) == (1, True)
    assert contents(tmp_path / "out") == before | {"short.txt": MARKED}


def start(raw, output, *arguments):
    command = [*COMMAND, "punctuate", raw, "-o", output, "-m", "fast", *arguments]
    return subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts a background job with Ctrl-C ignored, which children inherit.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def count_files(folder):
    return sum(len(names) for _, _, names in os.walk(folder))


def test_twenty_kills_lose_nothing(big, tmp_path):
    (raw, expected), rng = big, random.Random(0)
    for written in sorted(rng.sample(range(1, len(expected) - 50), 20)):
        with start(raw, tmp_path) as process:
            wait_for(lambda n=written: count_files(tmp_path) >= n)
            time.sleep(rng.random() / 50)
            os.killpg(process.pid, signal.SIGKILL)
        assert contents(tmp_path, "*.txt").items() <= expected.items()
    with start(raw, tmp_path) as process:
        assert process.wait() == 0
    assert contents(tmp_path) == expected


def test_ctrl_c_ends_without_a_traceback(big, tmp_path):
    with start(big[0], tmp_path) as process:
        wait_for(lambda: count_files(tmp_path) >= 400)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == 130


def test_a_cluster_survives_a_killed_worker(big, sample, tmp_path):
    distributed = pytest.importorskip("distributed")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local]
    commands = [[*dask, "scheduler", "--port", str(port), *local], worker, worker]
    processes = [
        subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) for command in commands
    ]
    try:
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        with start(big[0], tmp_path / "out", "--scheduler", address) as process:
            wait_for(lambda: count_files(tmp_path / "out") >= 200)
            processes[1].kill()
            assert process.wait(120) == 0, process.stderr.read()
        assert contents(tmp_path / "out") == big[1]
        arms = {"default": crfseg.CRF()}
        remote, here = (
            crfseg.ablate(sample, arms, **where) for where in ({"scheduler": address}, {"jobs": 1})
        )
        assert remote["default"].splits == here["default"].splits
        with start(big[0], tmp_path / "again", "--scheduler", address) as process:
            wait_for(lambda: count_files(tmp_path / "again") >= 1)
            processes[2].kill()
            assert process.wait(60) == 1
            assert "has no workers" in process.stderr.read()
        processes[0].kill()
        with pytest.raises(crfseg.CrfsegError, match="no Dask scheduler answers"):
            crfseg.ablate(sample, arms, scheduler=address)
    finally:
        for process in processes:
            process.kill()
            process.wait()
