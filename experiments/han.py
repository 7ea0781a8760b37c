"""Redo Han et al.'s Table 3 and Figure 7, and test their claim for a model per dynasty.

The network has the paper's shape, units and split. To fit a laptop, a dynasty is 1M characters, and
the paper's 30 epochs of SGD become 6 of Adam. The part `preset` runs the paper's own schedule.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from data import parser, sample

import crfseg
from crfseg.ablation.results import Trial, summarise
from crfseg.features import Bigrams, Window
from crfseg.neural.units import paper_split

DYNASTIES, CHARACTERS, SEEDS = ["tang", "ming", "qing"], 1_000_000, (0, 1)
CORPORA = [*DYNASTIES, "epitaphs"]
QUICK = {"optimiser": "adam", "learning_rate": 0.01, "decay": True, "epochs": 6}


@cache
def split(name):
    if name == "all":
        return [crfseg.Corpus.join(parts) for parts in zip(*map(split, DYNASTIES), strict=True)]
    if name == "epitaphs":
        return paper_split(data.read(["epitaphs-tang", "epitaphs-quantangwen"], "train", "dev"))
    return paper_split(sample(data.read([f"general/{name}"], "train"), CHARACTERS))


@cache
def vectors(name, radicals):
    """Learnt from the training half alone."""
    sizes = {} if radicals else {"size": 100, "radical_size": 0}
    return crfseg.embed(split(name)[0], epochs=3, **sizes)


def network(embeddings, radicals, **shape):
    recipe = crfseg.BiLSTMCRF.paper(
        radicals=radicals, embeddings=embeddings and vectors(embeddings, radicals)
    )
    return replace(
        recipe,
        architecture=replace(recipe.architecture, **shape),
        schedule=replace(recipe.schedule, **QUICK),
    )


def trained(label, name, make_recipe, seed=0):
    """Finished models are kept, so that the script can be stopped and run again."""
    path = options.output / f"{label}-{name}-{seed}.npz"
    if not path.exists():
        training, validation, _ = split(name)
        crfseg.train(training, make_recipe(), held_out=validation, seed=seed).save(path)
    return crfseg.load(path)


def compare(title, name, rows):
    """`rows` maps a name to its models and the row that it is compared with."""
    test = split(name)[2]
    trials = {
        row: [
            Trial(np.arange(len(test)), model.evaluate(test).breaks, 0, 0, None) for model in models
        ]
        for row, (models, _) in rows.items()
    }
    arms = {row: crfseg.Arm(None, base) for row, (_, base) in rows.items()}
    print(f"\n{title}: {name}")
    for arm in summarise(arms, trials, dict.fromkeys(arms, {}), len(test), seed=0):  # noqa: RUF024
        line = f"{arm.name:24} P {arm.precision:.3f}  R {arm.recall:.3f}  F1 {arm.f1:.3f}"
        if arm.interval:
            line += "  {:+.4f} [{:+.4f}, {:+.4f}]".format(arm.difference, *arm.interval)
        print(line, [round(run["f1"], 4) for run in arm.splits], flush=True)


def bilstm(name, radicals, seed=0):
    return trained(
        "radicals" if radicals else "bilstm", name, lambda: network(name, radicals), seed
    )


def table_3():
    for name in CORPORA:
        crf = trained("crf", name, lambda: crfseg.CRF(Window(2) + Bigrams(2), labels="beo"))
        lstm = trained(
            "lstm",
            name,
            lambda name=name: network(name, False, bidirectional=False, output="softmax"),
        )
        rows = {
            "CRF": ([crf], None),
            "LSTM": ([lstm], None),
            "Bi-LSTM-CRF": ([bilstm(name, False, seed) for seed in SEEDS], "CRF"),
            "with radicals": ([bilstm(name, True, seed) for seed in SEEDS], "Bi-LSTM-CRF"),
        }
        compare("Table 3", name, rows)


def figure_7():
    rows = {
        "general embeddings": (
            [trained("general", "epitaphs", lambda: network("all", True))],
            None,
        ),
        "epitaph embeddings": ([bilstm("epitaphs", True)], "general embeddings"),
        "no pre-training": (
            [trained("none", "epitaphs", lambda: network(None, True))],
            "general embeddings",
        ),
    }
    compare("Figure 7", "epitaphs", rows)


def dynasties():
    for name in DYNASTIES:
        rows = {
            "one for all": ([bilstm("all", True)], None),
            "its own": ([bilstm(name, True)], "one for all"),
        }
        compare("A model for each dynasty", name, rows)


def preset():
    model = trained(
        "preset", "epitaphs", lambda: crfseg.BiLSTMCRF.paper(embeddings=vectors("epitaphs", True))
    )
    compare("The paper's schedule", "epitaphs", {"30 epochs of SGD": ([model], None)})


PARTS = {"table-3": table_3, "figure-7": figure_7, "dynasties": dynasties, "preset": preset}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("output", type=Path, help="a folder for the trained models")
    arguments.add_argument("--part", choices=PARTS, action="append")
    options = arguments.parse_args()
    data = options.data
    options.output.mkdir(parents=True, exist_ok=True)
    for part in options.part or PARTS:
        PARTS[part]()
