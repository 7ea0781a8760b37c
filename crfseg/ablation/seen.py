"""Telling whether the bundled network was trained on a text, in whatever script or edition."""

import numpy as np

from ..corpora.corpus import Corpus
from ..models import read_bundled
from ..plumbing.arrays import Array
from ..tagging.index import hash_of
from ..text.lexicon import fold

# A text is known by one in 512 of its runs of 12 characters, which their own hashes choose.
_RUN, _SAMPLING_BITS = 12, 9
_CHUNK = 1 << 20


def fingerprints(corpus: Corpus) -> Array:
    """Return them distinct and in order."""
    found = []
    for chunk in corpus.passages.chunks(_CHUNK):
        codes, hashes = fold(chunk.codes).astype(np.uint64), np.zeros(chunk.size, np.uint64)
        for offset in range(_RUN):
            hashes = hash_of(hashes ^ (hashes >> np.uint64(32)) ^ np.roll(codes, -offset))
        chosen = hashes[hashes >> np.uint64(64 - _SAMPLING_BITS) == 0]
        found.append((chosen >> np.uint64(32 - _SAMPLING_BITS)).astype(np.uint32))
    return np.unique(np.concatenate(found))


def seen_share(corpus: Corpus) -> float:
    """Estimate the share of the corpus that is in the bundled network's training text."""
    own = fingerprints(corpus)
    known = read_bundled("seen", lambda state: state["fingerprints"])
    return float(np.isin(own, known).sum() / max(len(own), 1))
