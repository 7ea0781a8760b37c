"""Time crfseg beside the baseline, as whole processes. Run it on an idle Linux machine."""

import json
import lzma
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from data import GENERAL, parser, sample
from dresses import DRESSES
from timing import CRFSEG, bare_paragraphs, baseline, best_of, edition, timed, write_folder

import crfseg


@cache
def baseline_training():
    return timed(*baseline(data), "train", "epitaphs-tang.train", work / "baseline.crfsuite")


def baseline_model():
    if not (work / "baseline.crfsuite").exists():
        baseline_training()
    return work / "baseline.crfsuite"


@cache
def paragraphs():
    return bare_paragraphs(data, 10_000_000)


def first(characters):
    return paragraphs()[
        : np.searchsorted(np.cumsum([len(p) for p in paragraphs()]), characters) + 1
    ]


def punctuate_folder(name, *options, repeats=3):
    def clear():
        shutil.rmtree(work / "out", ignore_errors=True)

    command = [*CRFSEG, "punctuate", work / name, "-o", work / "out", *options]
    return timed(*command, repeats=repeats, before=clear)


def folder(name, texts, **layout):
    shutil.rmtree(work / name, ignore_errors=True)
    return write_folder(work / name, texts, **layout)


def training():
    source, test = data.path("epitaphs-tang", "train"), data.read(["epitaphs-tang"], "test")
    ours, theirs = timed(*CRFSEG, "train", source, "-o", work / "crf.npz"), baseline_training()
    print(f"baseline: {theirs}\ncrfseg train: {ours}, {theirs.seconds / ours.seconds:.1f} times")
    print(crfseg.evaluate(test, work / "crf.npz"))


def network():
    source, test = data.path("epitaphs-tang", "train"), data.read(["epitaphs-tang"], "test")
    print(timed(*CRFSEG, "train", source, "--backend", "lstm", "-o", work / "network.npz"))
    print(crfseg.evaluate(test, work / "network.npz"))


def folders():
    if not (mo := work / "mo.npz").exists():
        flags = ["--window", 4, "--bigrams", "--labels", "mo"]
        timed(*CRFSEG, "train", data.path("epitaphs-tang", "train"), *flags, "-o", mo)
    (work / "bare.txt").write_text("\n".join(first(500_000)) + "\n", encoding="utf-8")
    large = [5_000_000, 10_000_000]
    cases = {
        "fast, typed": (["-m", "fast", "-j", 1], large),
        "M/O, breaks": (["-m", mo, "--marks", "breaks", "-j", 1], large),
        "default, two cores": (["-j", 2], [2_000_000]),
        "default, one core": (["-j", 1], [500_000]),
    }
    for name, (options, sizes) in cases.items():
        # Timed anew beside each case, since a shared machine's speed drifts.
        usage = timed(*baseline(data), "tag", baseline_model(), stdin=work / "bare.txt", repeats=3)
        pace = sum(map(len, first(500_000))) / usage.seconds
        print(f"baseline: {usage}, {pace:,.0f} characters a second")
        for characters in sizes:
            size = folder("raw", first(characters))
            usage = punctuate_folder("raw", *options)
            speed = size / usage.seconds
            print(f"{name}, {size:,}: {usage}, {speed:,.0f} a second, {speed / pace:.1f} times")


def ablation():
    """The baseline runs from a copy of its folder, beside files that hold the same splits."""
    sources = [data.path("epitaphs-tang", split) for split in ("train", "dev")]
    flags = ["--window", 4, "--bigrams", "--format", "json"]
    script = (
        "import crfseg, sys; from crfseg.features import Window, Bigrams;"
        "arms = {'mo': crfseg.CRF(Window(4) + Bigrams(4), labels='mo')};"
        "print(crfseg.ablate(crfseg.read_corpus(*sys.argv[1:]), arms, repeats=4, jobs=2)['mo'].f1)"
    )
    ours = timed(sys.executable, "-c", script, *sources)
    corpus = crfseg.read_corpus(*sources)
    lines = [
        line for path in sources for line in lzma.decompress(path.read_bytes()).splitlines(True)
    ]
    lines = [line for line, length in zip(lines, corpus.lengths, strict=True) if length > 30]
    corpus = corpus.take(corpus.lengths > 30)
    shutil.copytree(data.folder / "tools", work / "tools", dirs_exist_ok=True)
    (work / "corpora").mkdir(exist_ok=True)
    tool, seconds, scores = [sys.executable, work / "tools" / "baseline.py"], 0, []
    for split in range(4):
        for side, chosen in zip(("train", "dev"), corpus.deal(0.7, seed=[0, split]), strict=True):
            packed = lzma.compress(b"".join(lines[index] for index in chosen), preset=0)
            (work / "corpora" / f"split.{side}.jsonl.xz").write_bytes(packed)
        seconds += timed(*tool, "train", "split.train", work / "split.crfsuite").seconds
        command = " ".join(map(str, [*tool, "tag", work / "split.crfsuite"]))
        table = timed(sys.executable, work / "tools" / "score.py", "split", "--command", command)
        scores.append(float(table.output.splitlines()[1].split()[3]))
    print(f"baseline, four splits: {seconds:.0f} s, F1 {np.mean(scores):.4f}")
    print(f"crfseg: {ours}, F1 {float(ours.output):.4f}, {seconds / ours.seconds:.1f} times")
    print(f"the demonstration: {timed(*CRFSEG, 'ablate', *flags).seconds:.1f} s")


def memory():
    """One split of the paper's heaviest usual arm at its size, and a network on 52M characters."""
    lines = lzma.decompress(data.path("general/tang", "train").read_bytes()).splitlines(True)
    chosen = data.read(["general/tang"], "train").deal(0.191, seed=0)[0]
    (work / "large.jsonl").write_bytes(b"".join(lines[index] for index in chosen))
    flags = ["--window", 4, "--bigrams", "--repeats", 1, "--jobs", 1, "--format", "json"]
    usage = timed(*CRFSEG, "ablate", work / "large.jsonl", *flags)
    size = json.loads(usage.output)["corpus"]["characters"]
    print(f"ablate on {size:,} characters, for each job: {usage}")
    sources = [data.path(name, "train") for name in GENERAL]
    flags = ["--backend", "lstm", "--epochs", 0.002, "--held-out", 0.002]
    usage = timed(*CRFSEG, "train", *sources, *flags, "-o", work / "large.npz")
    print(f"the first batches of a network on the whole general corpus: {usage}")


def scale():
    for times, texts in ((1, first(5_000_000)), (5, paragraphs())):
        size = folder("raw", texts * times)
        for jobs in (1, 2):
            usage = punctuate_folder("raw", "-m", "fast", "-j", jobs, repeats=1)
            print(
                f"{size:,} characters, {jobs} jobs: {usage.seconds:.1f} s, {usage.megabytes:.0f} MB"
            )
    shapes = {
        "one line of 10M": {"texts": paragraphs(), "size": 10**8, "dress": "".join},
        "20,000 small files": {"texts": paragraphs()[:20_000], "size": 1},
    }
    for name, shape in shapes.items():
        folder("raw", **shape)
        usage = punctuate_folder("raw", "-m", "fast", repeats=1)
        print(f"{name}: {usage.seconds:.1f} s, {usage.megabytes:.0f} MB")


def formats():
    plain = None
    for name, dress in DRESSES.items():
        folder("raw", first(3_000_000), dress=dress, suffix=Path(name).suffix)
        seconds = punctuate_folder("raw", "-m", "fast", "-j", 1, repeats=1).seconds
        plain = plain or seconds
        print(f"{name}: {seconds:.2f} s, {plain / seconds:.2f} of plain text's speed")


def editions():
    """Matching a million characters against ten million, and a tenth of both."""
    corpus = data.read(["general/song", "general/ming"], "train")
    for size in (1_000_000, 10_000_000):
        known = sample(corpus, size)
        (work / "edition.txt").write_text(edition(known, size), encoding="utf-8")
        characters = folder("raw", sample(known.by_passage(), size // 10).passages.strings())
        like = ["--like", work / "edition.txt"]
        for options in (["-m", "fast", *like], ["-m", "fast"], []):
            usage = punctuate_folder("raw", *options, repeats=1)
            print(f"{characters:,} against {size:,},", *options[:3], usage)


def latency():
    (work / "line.txt").write_text("孝敬天啟動必以禮\n", encoding="utf-8")
    unit = timed(sys.executable, "-c", "import numpy", repeats=11).seconds
    print(f"import numpy: {unit * 1000:.0f} ms")
    for arguments in (["--help"], ["punctuate"], ["punctuate", "-m", "fast"]):
        seconds = timed(*CRFSEG, *arguments, stdin=work / "line.txt", repeats=11).seconds
        print(f"{' '.join(arguments)}: {seconds * 1000:.0f} ms, {seconds / unit:.1f} times that")

    sys.path.append(str(data.folder / "tools"))
    import pycrfsuite
    from baseline import features

    tagger, long = pycrfsuite.Tagger(), "".join(first(300_000))[:300_000]
    tagger.open(str(baseline_model()))
    epitaph = "".join(sample(data.read(["epitaphs-tang"], "dev"), 5000).passages.strings())[:500]
    theirs = best_of(30, lambda: tagger.tag(features(epitaph)))
    print(f"500 characters, baseline: {theirs * 1000:.2f} ms")
    ours = best_of(30, lambda: crfseg.punctuate(epitaph, "fast", marks="breaks"))
    print(f"500 characters, fast, breaks only: {ours * 1000:.2f} ms, {theirs / ours:.1f} times")
    shorts = [long[start : start + 30] for start in range(0, len(long), 30)]
    for model in ("fast", "default"):
        ours = best_of(30, lambda m=model: crfseg.punctuate(epitaph, m))
        print(f"500 characters, {model}: {ours * 1000:.2f} ms, {theirs / ours:.1f} times")
        one, many = (
            best_of(2, lambda m=model, t=t: crfseg.punctuate(t, m)) for t in (long, shorts)
        )
        print(f"10,000 texts of 30 characters, {model}: {one / many:.2f} of one long text's speed")


PARTS = {
    part.__name__: part
    for part in (training, network, folders, ablation, memory, scale, formats, editions, latency)
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--part", choices=PARTS, action="append")
    arguments.add_argument("--work", type=Path, help="a folder that keeps the models between runs")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data, work = options.data, (options.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        os.environ["CRFSEG_CACHE"] = scratch
        for part in options.part or PARTS:
            print(f"== {part}", flush=True)
            PARTS[part]()
