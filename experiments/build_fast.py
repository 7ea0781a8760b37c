"""Train the bundled CRF, `fast`."""

import numpy as np
from data import FAVOURED_WEIGHT, LEAST_WORKS, bundle, parser

import crfseg
from crfseg.features import Bigrams, BreakStatistics, Window

# So many characters of the general and wide corpora are trained on, and so many copies of the
# other sets. All the rest only feeds the break statistics.
CHARACTERS = 3_600_000
COPIES = {"唐代墓誌彙編續集": 3, "全唐文": 0.6}
OTHER_COPIES = 0.5
# These two keep the file under 6 MB.
MIN_VALUE_COUNT, SMALLEST_WEIGHT = 8, 0.08
DESCRIPTION = "A CRF with break statistics: many times faster than default, and less accurate."


def drawn(corpus: crfseg.Corpus) -> np.ndarray:
    """Return the numbers of random documents. Long ones are drawn less, for more kinds of text."""
    weights = np.array([document.weight for document in corpus.documents])
    is_favoured = weights == FAVOURED_WEIGHT
    shares = ~is_favoured / np.sqrt(corpus.lengths)
    copies = shares * CHARACTERS / (shares @ corpus.lengths)
    for number in np.flatnonzero(is_favoured):
        copies[number] = COPIES.get(corpus.documents[number].fields["book"], OTHER_COPIES)
    counts = (copies + np.random.default_rng(0).random(len(corpus))).astype(int)
    return np.repeat(np.arange(len(corpus)), counts)


if __name__ == "__main__":
    data = parser(__doc__).parse_args().data
    corpus = data.training_corpus()
    documents = drawn(corpus)
    statistics = BreakStatistics(least_works=LEAST_WORKS).narrowed(corpus, documents)
    corpus = corpus.take(documents)
    solver = crfseg.Solver(c2=2, min_count=MIN_VALUE_COUNT)
    recipe = crfseg.CRF(Window(2) + Bigrams(2) + statistics, solver=solver)
    trained = crfseg.train(corpus, recipe, held_out=0, progress=True)
    compact = crfseg.Segmenter(trained.model.compact(SMALLEST_WEIGHT), trained.card)
    bundle(compact, "fast", DESCRIPTION, data)
