"""Add a layer to a trained network and go on training it, in NumPy, on two cores."""

from dataclasses import replace

import numpy as np

from crfseg.neural.embedding import Quantised
from crfseg.neural.lessons import BreakLesson
from crfseg.neural.network import Network, initial_parameters
from crfseg.neural.recipe import habit_rows
from crfseg.neural.training import Trainer
from crfseg.neural.vocabulary import MARGIN
from crfseg.tagging.stream import Stream


def train_grown(start, recipe, corpus, run):
    """Return the parameters of `start`, grown to the recipe's architecture and trained by it."""
    # The statistics are counted again only to leave each work out of its own.
    vocabulary = replace(start.vocabulary, statistics=(recipe.statistics.fit(corpus),))
    encoded = vocabulary.encode_counted(Stream(corpus.passages, MARGIN), corpus)
    shape, heads, rng = recipe.architecture, start.network.heads, np.random.default_rng(run.seed)
    parameters = initial_parameters(
        shape, vocabulary.shapes(shape), encoded.measure_count, heads, rng
    )
    for name, values in start.network.parameters.items():
        parameters[name] = values.expand() if isinstance(values, Quantised) else values.copy()
    habits = habit_rows(corpus, shape)
    parameters["habits"] = np.zeros((habits.max() + 1, shape.gap_size), np.float32)
    model = replace(start, network=Network(shape, heads, parameters))
    lesson = BreakLesson(model, corpus, encoded, recipe.schedule, run.seed, habits)
    parameters = Trainer(model.network, lesson, corpus, recipe.schedule, run).train()
    del parameters["habits"]
    return parameters
