"""What the benchmarks share: bare text to work on, and whole processes timed."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from data import sample

import crfseg

CRFSEG = [Path(sys.executable).with_name("crfseg")]
FASCICLE = 12_000  # characters in a typical 卷, which is what a file usually holds


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    output: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def timed(*command, stdin=None, cwd=None, repeats=1, before=lambda: None):
    """Return the usage of the median run."""
    runs = []
    for _ in range(repeats):
        before()
        with Path(stdin or os.devnull).open("rb") as source:
            # A fresh parent, since a child's peak memory starts at its parent's.
            watcher = [sys.executable, "-S", "-c", _WATCHER, *map(str, command)]
            done = subprocess.run(watcher, stdin=source, cwd=cwd, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        seconds, kilobytes = done.stderr.split()[-2:]
        runs.append(Usage(float(seconds), int(kilobytes) / 1000, done.stdout))
    return sorted(runs)[repeats // 2]


_WATCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - began, usage.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))
"""


def best_of(repeats, action):
    """Return the seconds of the quickest of some calls in this process."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return min(times)


def baseline(data):
    return [sys.executable, data.folder.resolve() / "tools" / "baseline.py"]


def bare_paragraphs(data, characters):
    corpus = data.read(["general/song", "general/ming"], "train")
    return sample(corpus, characters).passages.strings()


def write_folder(folder, paragraphs, size=FASCICLE, dress="\n".join, suffix=".txt"):
    """Write files of about `size` characters, and return how many characters there are."""
    folder.mkdir(parents=True)
    pending, length, number = [], 0, 0
    for index, paragraph in enumerate(paragraphs, 1):
        pending.append(paragraph)
        length += len(paragraph)
        if length >= size or index == len(paragraphs):
            content = dress(pending)
            data = content if isinstance(content, bytes) else f"{content}\n".encode()
            (folder / f"{number:05}{suffix}").write_bytes(data)
            pending, length, number = [], 0, number + 1
    return sum(map(len, paragraphs))


def edition(corpus, characters):
    """Return about that many characters of a corpus, with their marks."""
    passages, names = corpus.passages, ["", *crfseg.MARKS]
    ends = set(passages.lasts.tolist())
    pairs = zip(passages.codes[:characters].tolist(), passages.marks.tolist(), strict=False)
    return "".join(chr(c) + names[mark] + "\n" * (at in ends) for at, (c, mark) in enumerate(pairs))
