"""Labelled instances in CRFsuite's text format, named as Liu and Chang name them."""

from collections.abc import Iterator

import numpy as np

from ..corpora.corpus import Corpus
from ..features import Features
from ..tagging.index import Index
from ..tagging.labels import find_scheme
from ..text.lexicon import usual_forms
from .recipe import CRF

_ESCAPES = str.maketrans({"\\": "\\\\", ":": "\\:", "\t": " ", "\n": " ", "\r": " "})


def instances(corpus: Corpus, recipe: CRF) -> Iterator[str]:
    """Yield a line for each character, its label and attributes, and an empty one after a passage.

    Forms that fold together are one attribute, printed in the form that the corpus uses most.
    """
    corpus.require_text()
    features, scheme = Features([recipe.features]).fit(corpus), find_scheme(recipe.labels)
    stream, forms = features.stream(corpus.passages), usual_forms(corpus.passages.codes)
    slots = []
    for column in features.training_columns(stream, corpus):
        layers = column.values.reshape(len(stream), -1).T
        index = Index.of(layers)
        spelt = [column.spell(key) for key in index.keys.tolist()]
        spelt = [value.translate(forms) for value in spelt] if column.folded else spelt
        rows = [layer for layer in index.find(layers) if layer.any()]
        for offset in column.offsets:
            names = ("\t" + f"{column.label(offset)}={v}".translate(_ESCAPES) for v in spelt)
            table = np.array(["", *names], object)
            slots += [(table, layer, offset) for layer in rows]
    labels = np.array(scheme.labels, object)[scheme.encode(corpus.passages.break_mask())]
    positions, lasts = np.flatnonzero(stream.inside), set(corpus.passages.lasts.tolist())
    for start in range(0, corpus.size, 4096):
        at = positions[start : start + 4096]
        cells = [labels[start : start + 4096], *(t[rows[at + offset]] for t, rows, offset in slots)]
        for gap, line in enumerate(map("".join, zip(*cells, strict=True)), start):
            yield line
            if gap in lasts:
                yield ""
