"""Train the bundled network that finds quotations and titles."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from data import GENERAL, WIDE, parser

import crfseg
from crfseg.models import save_bundled
from crfseg.pairs.training import train_pairs
from crfseg.plumbing.libc import keep_freed_memory
from crfseg.tagging.backend import Run
from crfseg.text.characters import COLON
from crfseg.text.gaps import sign_counts
from crfseg.text.kinds import QUOTES, TITLES

ARCHITECTURE = crfseg.Architecture(
    character_size=48,
    radical_size=0,
    ngram_sizes=(16,),
    ngram_counts=(150,),
    hidden=(80, 64),
    gap_size=64,
)
SCHEDULE = crfseg.Schedule(
    epochs=0.8,
    batch=48,
    unit=192,
    learning_rate=0.003,
    dropout=0,
    character_dropout=0.005,
    ngram_dropout=0.2,
    patience=None,
)
LEAST_QUOTED_SPEECH, FEWEST_TITLES = 0.8, 0.0003


def with_signs_judged(corpus: crfseg.Corpus) -> crfseg.Corpus:
    """The general records do not say which signs their edition has, so judge each work by rule."""
    passages, starts = corpus.passages, corpus.passages.bounds[corpus.bounds[:-1]]
    speech = (passages.codes == ord("曰")) & (passages.marks == COLON)
    quoted = speech & (np.roll(sign_counts(passages.gaps.opens, QUOTES), -1) > 0)
    flags = (speech, quoted, sign_counts(passages.gaps.opens, TITLES) > 0, passages.codes > 0)
    counts = np.stack([np.add.reduceat(f, starts, dtype=np.int64) for f in flags], axis=1)
    works = defaultdict(int)
    for document, own in zip(corpus.documents, counts, strict=True):
        works[document.fields["work"]] += own

    def judged(document):
        speeches, quoted, titles, size = works[document.fields["work"]]
        has = {
            QUOTES: quoted > LEAST_QUOTED_SPEECH * speeches,
            TITLES: titles > FEWEST_TITLES * size,
        }
        return replace(document, signs=tuple(kind for kind in has if has[kind]))

    return replace(corpus, documents=tuple(map(judged, corpus.documents)))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("checkpoint", type=Path)
    options = arguments.parse_args()
    keep_freed_memory()
    data = options.data
    corpus = with_signs_judged(data.read(GENERAL, "train")) + data.read(WIDE, "train")
    corpus = corpus.take(np.array([bool(document.signs) for document in corpus.documents]))
    print(corpus, *(f"{corpus.signs_mask(kind).sum():,}" for kind in (QUOTES, TITLES)), flush=True)
    run = Run(held_out=data.read(["genres"], "dev"), checkpoint=options.checkpoint, progress=True)
    save_bundled("pairs", train_pairs(corpus, ARCHITECTURE, SCHEDULE, run).state())
