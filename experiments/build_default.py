"""Train the bundled network, `default`. Run it again with the same checkpoint to go on."""

from pathlib import Path

from data import DEV_SETS, LEAST_WORKS, bundle, parser

import crfseg
from crfseg.features import BreakStatistics
from crfseg.plumbing.libc import keep_freed_memory

RECIPE = crfseg.BiLSTMCRF(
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
DESCRIPTION = "A two-layer Bi-LSTM-CRF with break statistics, for all periods and both scripts."

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("checkpoint", type=Path)
    options = arguments.parse_args()
    keep_freed_memory()
    data = options.data
    model = crfseg.train(
        data.training_corpus(),
        RECIPE,
        held_out=data.read(DEV_SETS, "dev"),
        checkpoint=options.checkpoint,
        progress=True,
    )
    bundle(model, "default", DESCRIPTION, data)
