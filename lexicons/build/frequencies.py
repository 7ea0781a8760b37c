"""Build frequencies.tsv: how rare each folded character is in Classical Chinese, in nats.

Needs crfseg installed, and the benchmark data folder as its argument.
"""

import sys
from pathlib import Path

import numpy as np
from tables import grouped, write_table

import crfseg
from crfseg.text.lexicon import FOLDED_BITS, fold

RAREST = 16

if __name__ == "__main__":
    shares = np.zeros(1 << FOLDED_BITS)
    paths = sorted(Path(sys.argv[1], "corpora").rglob("*.train.jsonl.xz"))
    for path in paths:  # each genre weighs the same, so that medicine is as legible as history
        codes = fold(crfseg.read_corpus(path).passages.codes)
        shares += np.bincount(codes, minlength=len(shares)) / len(codes) / len(paths)
    known = np.flatnonzero(shares > np.exp(-RAREST))
    costs = {chr(code): round(-2 * np.log(shares[code])) / 2 for code in known if code >= 0x3400}
    write_table("frequencies", ["cost", "characters"], grouped(costs))
