"""Rebuild the bundled network, `default`, and its top stage."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from data import DEV_SETS, LEAST_WORKS, bundle, parser
from packing import NAME_DEV_SETS, pack, with_signs_judged

import crfseg
from crfseg.ablation.seen import fingerprints
from crfseg.features import BreakStatistics
from crfseg.models import save_bundled
from crfseg.neural.embedding import compact
from crfseg.neural.network import Network
from crfseg.plumbing.libc import keep_freed_memory
from crfseg.segmenter import bundled
from crfseg.tagging.calibration import Calibration
from crfseg.text.kinds import NAMES
from crfseg.top.labels import SIGN_HEADS
from crfseg.top.model import TopStage
from crfseg.top.titles import KnownTitles

SEED = crfseg.BiLSTMCRF(
    architecture=crfseg.Architecture(
        character_size=112,
        radical_size=16,
        ngram_sizes=(32, 16),
        ngram_counts=(36, 40),
        hidden=(192, 160),
        gap_size=256,
        habits_from=20_000,
    ),
    schedule=crfseg.Schedule(
        epochs=1,
        batch=96,
        unit=128,
        learning_rate=0.002,
        dropout=0,
        character_dropout=0.005,
        ngram_dropout=0.15,
        patience=None,
    ),
    statistics=BreakStatistics(least_works=LEAST_WORKS),
)
GROWN = replace(SEED.architecture, residual=(160, 160), habits_from=None)
TOP = crfseg.Architecture(radical_size=0, ngram_sizes=(), hidden=(128, 96), gap_size=128)
SIGNED_CHARACTERS = 45e6  # of editions with signs, for a top stage without a GPU
DESCRIPTION = "A {}-layer Bi-LSTM-CRF with break statistics, for all periods and both scripts."


def seed(data, work):
    """On two cores: count the statistics, and train the first two layers. It can be resumed."""
    keep_freed_memory()
    dev, checkpoint = data.read(DEV_SETS, "dev"), work / "seed.checkpoint"
    corpus = data.training_corpus()
    trained = crfseg.train(corpus, SEED, held_out=dev, checkpoint=checkpoint, progress=True)
    trained.save(work / "seed.npz")


def top(data, work):
    """On one core, with PyTorch: bundle the seed as it is, and train a top stage on it."""
    start, corpus = crfseg.load(work / "seed.npz"), with_signs_judged(data.training_corpus())
    has_signs = np.array([bool(document.signs) for document in corpus.documents])
    share = SIGNED_CHARACTERS / corpus.lengths[has_signs].sum()
    drawn = has_signs & (np.random.default_rng(0).random(len(corpus)) < share)
    pack(data, corpus.take(drawn), start.model, work / "signed")
    _in_pytorch(work / "signed", work, "--top-only")
    bundle(start, "default", DESCRIPTION.format("two"), data)
    install_top(data, work)


def grow(data, work):
    """On a GPU, with PyTorch: add two layers to the seed, and train the whole and its top stage."""
    corpus = with_signs_judged(data.training_corpus())
    pack(data, corpus, crfseg.load(work / "seed.npz").model, work / "pack")
    _in_pytorch(work / "pack", work)
    install(data, work)


def _in_pytorch(packed, work, *options):
    command = [sys.executable, "-m", "gpu", packed.resolve(), work.resolve(), *options]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)


def install(data, work):
    """Calibrate on the dev sets, and write both networks into the package."""
    start = crfseg.load(work / "seed.npz")
    network = Network(GROWN, start.model.network.heads, compact(_read(work / "encoder.npz")))
    settings = {"backend": "lstm", "labels": SEED.labels} | network.state()
    card = start.card | {"settings": {k: v for k, v in settings.items() if k != "parameters"}}
    card["version"] = crfseg.__version__
    bundle(
        crfseg.Segmenter(replace(start.model, network=network), card),
        "default",
        DESCRIPTION.format("four"),
        data,
    )
    install_top(data, work)


def install_top(data, work):
    """Calibrate the top stage's names, and write it into the package."""
    stage = top_stage(_read(work / "top.npz"), bundled("default").model)
    corpus = crfseg.Corpus.from_texts(data.name_records(NAME_DEV_SETS[0], "dev"))
    found = stage.find(corpus.passages, NAMES)
    wanted = set(zip(*corpus.names()[0][:3], strict=True))
    is_right = np.array([name in wanted for name in zip(*found[:3], strict=True)])
    calibration = Calibration.fit([(found.chances, is_right)])
    save_bundled("top", "top", replace(stage, calibration=calibration).state(), needs=("default",))


def fingerprint(data, _work):
    """Record which text the network was trained on, so that a study can warn of it."""
    save_bundled("seen", "seen", {"fingerprints": fingerprints(data.training_corpus())})


def top_stage(arrays, encoder):
    """`arrays` are as the GPU wrote them, with one `mix` for the first two layers and the last."""
    titles = KnownTitles.of(arrays.pop("title_keys"), arrays.pop("title_bins"))
    shape = encoder.network.architecture
    layers = sorted({0, 1, len(shape.hidden + shape.residual) - 1})
    mixes = np.split(arrays.pop("mix"), 2 * np.cumsum(shape.hidden)[: len(layers) - 1])
    arrays |= {f"mix.{layer}": mix for layer, mix in zip(layers, mixes, strict=True)}
    heads = {head: len(arrays[f"head.{head}.bias"]) for head in (*SIGN_HEADS, "names")}
    return TopStage(encoder, Network(TOP, heads, arrays), titles)


def _read(path):
    arrays = np.load(path).items()
    return {name: v.astype(np.float32) if v.dtype.kind == "f" else v for name, v in arrays}


STEPS = {step.__name__: step for step in (seed, fingerprint, top, grow)}
BUNDLED_STEPS = ("seed", "fingerprint", "top")

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("work", type=Path, help="a folder for what the steps hand on")
    arguments.add_argument(
        "--step", choices=STEPS, action="append", help="by default, all but grow"
    )
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for step in options.step or BUNDLED_STEPS:
        STEPS[step](options.data, options.work)
