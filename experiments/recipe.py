"""What each part of the network's recipe adds on the dev sets, in short runs of a small network."""

from dataclasses import replace

from data import parser, sample

import crfseg
from crfseg.features import BreakStatistics
from crfseg.plumbing.libc import keep_freed_memory


def steps():
    schedule = crfseg.Schedule(epochs=1)
    recipe = crfseg.BiLSTMCRF(schedule=replace(schedule, optimiser="adam"), statistics=None)
    yield "Adam", recipe
    yield "Muon", (recipe := replace(recipe, schedule=schedule))
    yield "with break statistics", (recipe := replace(recipe, statistics=BreakStatistics()))
    habits = replace(recipe.architecture, habits_from=5_000)
    yield "with each edition's habits", replace(recipe, architecture=habits)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--characters", type=int, default=1_000_000)
    options = arguments.parse_args()
    keep_freed_memory()
    corpus = sample(options.data.read(["general/song"], "train"), options.characters)
    dev = [options.data.read([name], "dev") for name in ("books", "genres")]
    for name, recipe in steps():
        model = crfseg.train(corpus, recipe)
        print(name, *(f"{model.evaluate(each).f1:.3f}" for each in dev), flush=True)
