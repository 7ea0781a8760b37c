"""Train the bundled network, `default`. Run it again with the same checkpoint to go on."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from data import DEV_SETS, EPITAPHS, GENERAL, bundle, parser

import crfseg
from crfseg.neural.vocabulary import MARGIN, UNKNOWN
from crfseg.tagging.stream import Stream, ngrams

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
# The most that an n-gram's vector is trusted, and the count at which it has half of that.
TRUST, HALF_TRUST_COUNT = 0.85, 10


def shrunk(segmenter: crfseg.Segmenter, corpus: crfseg.Corpus) -> crfseg.Segmenter:
    """Scale down the n-gram vectors, most of all the rare ones.

    They partly remember the training text, so the network trusts them more than new text warrants.
    """
    model = segmenter.model
    parameters = dict(model.parameters)
    for length, index in enumerate(model.vocabulary.ngrams, 2):
        streams = (Stream(chunk, MARGIN).folded for chunk in corpus.passages.chunks(1 << 22))
        counts = sum(
            np.bincount(index.find(ngrams(stream, length)), minlength=len(index) + 1)
            for stream in streams
        )
        trust = TRUST * counts / (counts + HALF_TRUST_COUNT)
        trust[UNKNOWN] = 1
        table = parameters[name := f"{length}-grams"]
        scales = (table.scales * trust[:, None]).astype(table.scales.dtype)
        parameters[name] = table._replace(scales=scales)
    return replace(segmenter, model=replace(model, parameters=parameters))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("checkpoint", type=Path)
    arguments.add_argument("output", type=Path)
    options = arguments.parse_args()
    data = options.data
    general, favoured = data.read(GENERAL, "train"), data.read([*EPITAPHS, "zuozhuan"], "train")
    corpus = crfseg.Corpus.join([general, *[favoured] * REPEATS])
    held_out = data.read(DEV_SETS, "dev")
    model = crfseg.train(
        corpus, RECIPE, held_out=held_out, checkpoint=options.checkpoint, progress=True
    )
    bundle(shrunk(model, general + favoured), "default", DESCRIPTION, data).save(options.output)
