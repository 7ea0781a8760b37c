"""What each head is taught at each character: a bit for every label that is not ruled out."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from crfseg.plumbing.arrays import spread
from crfseg.text.characters import COLON
from crfseg.text.gaps import sign_counts
from crfseg.text.kinds import NAMES, QUOTES, TITLES
from crfseg.text.spans import existing_spans
from crfseg.top.labels import ALONE, SIGN_HEADS, to_labels

UNTAUGHT = 255
LEAST_QUOTED_SPEECH, FEWEST_TITLES = 0.8, 0.0003


def sign_labels(corpus, head):
    """Only an edition that has the kind teaches it, in the passages where its signs pair up."""
    (kind, depth), passages = SIGN_HEADS[head], corpus.passages
    pairs, whole = existing_spans(passages, kind)
    labels = to_labels(pairs.take(pairs.depths == depth), corpus.size)
    labels[~(corpus.signs_mask(kind) & np.repeat(whole, passages.lengths))] = UNTAUGHT
    return labels


def sign_bits(labels):
    return (1 << labels % UNTAUGHT) * (labels != UNTAUGHT)


def name_bits(corpus):
    """Outside its names, a record leaves open the kinds that it does not label."""
    (names, labelled), bits = corpus.names(), np.ones(corpus.size, np.int32)
    for number, kind in enumerate(NAMES):
        bits |= np.repeat(~labelled[kind], corpus.passages.lengths) * (0b11110 << ALONE * number)
    for number, kind in enumerate(NAMES):
        own = names.take(names.kinds == kind)
        at = spread(own.starts, own.ends)
        bits[at] = 1 << ALONE * number + to_labels(own, corpus.size)[at].astype(np.int32)
    return bits


def with_signs_judged(corpus):
    """Where records do not say which signs their edition has, judge each work by rule."""
    passages, starts = corpus.passages, corpus.passages.bounds[corpus.bounds[:-1]]
    speech = (passages.codes == ord("曰")) & (passages.marks == COLON)
    quoted = speech & (np.roll(sign_counts(passages.gaps.opens, QUOTES), -1) > 0)
    flags = (speech, quoted, sign_counts(passages.gaps.opens, TITLES) > 0, passages.codes > 0)
    counts = np.stack([np.add.reduceat(f, starts, dtype=np.int64) for f in flags], axis=1)
    books = [d.fields.get("book", d.fields["work"]) for d in corpus.documents]
    totals = defaultdict(int)
    for book, own in zip(books, counts, strict=True):
        totals[book] += own

    def judged(document, book):
        if "quotes" in document.fields:
            return document
        speeches, quoted, titles, size = totals[book]
        has = {
            QUOTES: quoted > LEAST_QUOTED_SPEECH * speeches,
            TITLES: titles > FEWEST_TITLES * size,
        }
        return replace(document, signs=tuple(kind for kind in has if has[kind]))

    return replace(corpus, documents=tuple(map(judged, corpus.documents, books, strict=True)))
