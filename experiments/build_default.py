"""Train the bundled network, `default`. Run it again with the same checkpoint to go on."""

from pathlib import Path

from data import DEV_SETS, EPITAPHS, GENERAL, bundle, parser

import crfseg

RECIPE = crfseg.BiLSTMCRF(
    architecture=crfseg.Architecture(
        character_size=80,
        radical_size=16,
        ngram_sizes=(32, 16),
        ngram_counts=(12, 16),
        hidden=(112, 80),
        gap_size=96,
    ),
    schedule=crfseg.Schedule(
        epochs=4.25,
        batch=96,
        unit=80,
        learning_rate=0.003,
        table_rate=0.3,
        dropout=0.08,
        character_dropout=0.01,
        ngram_dropout=0.25,
        patience=None,
    ),
)
# Epitaphs are 3% of the text and most of the use, so an epoch shows them several times.
REPEATS = 3
DESCRIPTION = "A two-layer Bi-LSTM-CRF for all periods and both scripts."

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("checkpoint", type=Path)
    arguments.add_argument("output", type=Path)
    options = arguments.parse_args()
    data = options.data
    favoured = data.read([*EPITAPHS, "zuozhuan"], "train")
    corpus = crfseg.Corpus.join([data.read(GENERAL, "train"), *[favoured] * REPEATS])
    held_out = data.read(DEV_SETS, "dev")
    model = crfseg.train(
        corpus, RECIPE, held_out=held_out, checkpoint=options.checkpoint, progress=True
    )
    bundle(model, "default", DESCRIPTION, data).save(options.output)
