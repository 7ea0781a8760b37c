"""Train the bundled CRF, `fast`."""

import numpy as np
from data import LEAST_WORKS, bundle, parser

import crfseg
from crfseg.features import Bigrams, BreakStatistics, Window

# About this many characters are trained on. All the rest only feeds the break statistics.
CHARACTERS, EPITAPH_WEIGHT = 3_000_000, 4
# These two keep the file under 8 MB.
MIN_VALUE_COUNT, SMALLEST_WEIGHT = 20, 0.08
DESCRIPTION = "A CRF with break statistics: many times faster than default, and less accurate."


def drawn(corpus: crfseg.Corpus) -> np.ndarray:
    """Return the numbers of random documents. Long ones are drawn less, for more kinds of text."""
    weights = np.array([document.weight for document in corpus.documents])
    weights = np.where(
        weights > 2, EPITAPH_WEIGHT * weights, weights / np.sqrt(corpus.lengths / 2000)
    )
    chances = weights * CHARACTERS / (weights @ corpus.lengths)
    return np.flatnonzero(np.random.default_rng(0).random(len(corpus)) < chances)


if __name__ == "__main__":
    data = parser(__doc__).parse_args().data
    corpus = data.training_corpus()
    documents = drawn(corpus)
    statistics = BreakStatistics(least_works=LEAST_WORKS).narrowed(corpus, documents)
    corpus = corpus.take(documents)
    solver = crfseg.Solver(c2=2, min_count=MIN_VALUE_COUNT)
    recipe = crfseg.CRF(Window(2) + Bigrams(1) + statistics, solver=solver)
    trained = crfseg.train(corpus, recipe, held_out=0, progress=True)
    compact = crfseg.Segmenter(trained.model.compact(SMALLEST_WEIGHT), trained.card)
    bundle(compact, "fast", DESCRIPTION, data)
