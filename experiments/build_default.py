"""Rebuild the bundled network, `default`, and its top stage."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from data import DEV_SETS, LEAST_WORKS, bundle, parser
from growing import train_grown
from packing import pack
from top_stage.training import with_names, with_signs

import crfseg
from crfseg.ablation.seen import fingerprints
from crfseg.features import BreakStatistics
from crfseg.models import save_bundled
from crfseg.neural.embedding import compact
from crfseg.neural.network import Network
from crfseg.plumbing.libc import keep_freed_memory
from crfseg.tagging.backend import Run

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
GROWN = replace(
    SEED,
    architecture=replace(SEED.architecture, residual=(160,)),
    schedule=replace(SEED.schedule, epochs=3, learning_rate=0.0014, table_rate=0.12),
)
DESCRIPTION = "A Bi-LSTM-CRF with break statistics, for all periods and both scripts."


def seed(data, work):
    """Count the statistics, and train the first two layers."""
    dev, checkpoint = data.read(DEV_SETS, "dev"), work / "seed.checkpoint"
    corpus = data.training_corpus()
    trained = crfseg.train(corpus, SEED, held_out=dev, checkpoint=checkpoint, progress=True)
    trained.save(work / "seed.npz")
    trained.save(work / "grown.npz")  # until it is


def grow(data, work):
    """Add a layer to the seed, and train the whole."""
    start, dev = crfseg.load(work / "seed.npz"), data.read(DEV_SETS, "dev")
    run = Run(seed=1, held_out=dev, checkpoint=work / "grow.checkpoint", progress=True)
    parameters = train_grown(start.model, GROWN, data.training_corpus(), run)
    _save_grown(start, GROWN.architecture, parameters, work)


def distil(data, work):
    """In place of `grow`, on a GPU with PyTorch: add two layers, and learn from a large teacher."""
    start = crfseg.load(work / "seed.npz")
    pack(data, data.training_corpus(), start.model, work / "pack")
    command = [sys.executable, "-m", "gpu", (work / "pack").resolve(), work.resolve()]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)
    parameters = {name: v.astype(np.float32) for name, v in np.load(work / "encoder.npz").items()}
    _save_grown(start, replace(SEED.architecture, residual=(160, 160)), parameters, work)


def _save_grown(start, architecture, parameters, work):
    network = Network(architecture, start.model.network.heads, compact(parameters))
    settings = replace(GROWN, architecture=architecture).settings()
    card = start.card | {"settings": settings, "version": crfseg.__version__}
    crfseg.Segmenter(replace(start.model, network=network), card).save(work / "grown.npz")


def install(data, work):
    """Calibrate the grown network on the dev sets, and write it into the package."""
    bundle(crfseg.load(work / "grown.npz"), "default", DESCRIPTION, data)


def top(data, work):
    """Train the top stage on the bundled network, and write it into the package."""
    stage = with_names(with_signs(crfseg.load("default").model, data, work), data, work)
    save_bundled("top", "top", stage.state(), needs=("default",))


def fingerprint(data, _work):
    """Record which text the network was trained on, so that a study can warn of it."""
    save_bundled("seen", "seen", {"fingerprints": fingerprints(data.training_corpus())})


STEPS = {step.__name__: step for step in (seed, grow, distil, install, top, fingerprint)}
BUNDLED_STEPS = ("seed", "install", "top", "fingerprint")

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument(
        "work", type=Path, help="a folder for checkpoints; a run goes on from it"
    )
    arguments.add_argument(
        "--step", choices=STEPS, action="append", help=f"by default, {', '.join(BUNDLED_STEPS)}"
    )
    options = arguments.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    keep_freed_memory()
    for step in options.step or BUNDLED_STEPS:
        STEPS[step](options.data, options.work)
