"""Train the bundled CRF, `fast`."""

from pathlib import Path

from data import GENERAL, bundle, parser, sample

import crfseg
from crfseg.features import Bigrams, BreakStatistics, Window

# Characters of each corpus to train on. All the rest only feeds the break statistics.
SHARES = {"epitaphs-quantangwen": 300_000, "epitaphs-later": 300_000, "zuozhuan": 50_000}
GENERAL_CHARACTERS, TANG_REPEATS = 1_900_000, 3
# These three keep the file under 15 MB.
MIN_NGRAM_COUNTS, MIN_VALUE_COUNT, SMALLEST_WEIGHT = (1, 4, 10), 16, 0.08
DESCRIPTION = "A CRF with break statistics: many times faster than default, and less accurate."

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("output", type=Path)
    options = arguments.parse_args()
    data = options.data
    general = data.read(GENERAL, "train")
    others = {name: data.read([name], "train") for name in SHARES}
    corpus = crfseg.Corpus.join(
        [
            *[data.read(["epitaphs-tang"], "train")] * TANG_REPEATS,
            *(sample(others[name], characters) for name, characters in SHARES.items()),
            sample(general, GENERAL_CHARACTERS),
        ]
    )
    rest = crfseg.Corpus.join([general, *others.values()])
    features = Window(2) + Bigrams(1) + BreakStatistics(rest, min_counts=MIN_NGRAM_COUNTS)
    recipe = crfseg.CRF(features, solver=crfseg.Solver(c2=2, min_count=MIN_VALUE_COUNT))
    trained = crfseg.train(corpus, recipe, held_out=0, progress=True)
    compact = crfseg.Segmenter(trained.model.compact(SMALLEST_WEIGHT), trained.card)
    bundle(compact, "fast", DESCRIPTION, data).save(options.output)
