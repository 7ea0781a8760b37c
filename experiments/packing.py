"""The corpora and the starting weights as plain arrays, which is all that `gpu` reads."""

import bz2
import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from data import DEV_SETS

import crfseg
from crfseg.features.bins import EVIDENCE, bin_measures
from crfseg.neural.embedding import Quantised
from crfseg.neural.vocabulary import MARGIN
from crfseg.tagging.stream import Stream
from crfseg.text.lexicon import fold

_PIECE = 1 << 23


def pack(data, training, start, folder):
    """Write `training`, the dev sets and the network `start`."""
    parts = {f"{name}.dev": data.read([name], "dev") for name in DEV_SETS} | {"training": training}
    corpus = crfseg.Corpus.join(list(parts.values()))
    stream, works = Stream(corpus.passages, MARGIN), np.zeros(len(corpus), np.int32)
    works[-len(training) :] = training.works()[training.passages.bounds[training.bounds[:-1]]]
    arrays = {
        "edges": corpus.passages.bounds[corpus.bounds] + corpus.bounds * MARGIN,
        "parts": np.repeat(np.arange(len(parts)), [len(part) for part in parts.values()]),
        "part_names": np.array(list(parts)),
        "works": works,
        "weights": np.array([document.weight for document in corpus.documents], np.float32),
        "typed": np.array([document.typed for document in corpus.documents]),
        "marks": stream.place(corpus.passages.marks, 0),
        "bin_measures": bin_measures(EVIDENCE),
    }
    _write(arrays | _forms(stream, start.vocabulary) | _weights(start), folder)


def _forms(stream, vocabulary):
    """Number the written forms, the commonest first, which compresses best. The blank is 0."""
    counts = np.bincount(stream.source)
    counts[0] = len(stream)
    codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    numbers = np.zeros(len(counts), np.uint16)
    numbers[codes] = np.arange(len(codes))
    arrays = {"forms": numbers[stream.source], "folded": fold(codes)}
    arrays |= {f"rows.{name}": rows for name, rows in vocabulary.character_ids(codes).items()}
    return arrays | {f"keys.{n}-grams": i.keys for n, i in enumerate(vocabulary.ngrams, 2)}


def _weights(model):
    arrays = {}
    for name, values in model.network.parameters.items():
        if isinstance(values, Quantised):
            arrays |= {f"pairs.{name}": values.pairs, f"scales.{name}": values.scales}
        else:
            arrays[f"start.{name}"] = values.astype(np.float16)
    return arrays


def _write(arrays, folder):
    """One .npz, in compressed pieces that several cores can unpack at once."""
    whole = io.BytesIO()
    np.savez(whole, **arrays)
    folder.mkdir(parents=True, exist_ok=True)
    view = whole.getbuffer()

    def write_piece(start):
        piece = bz2.compress(view[start : start + _PIECE])
        (folder / f"{start // _PIECE:04}.bz2").write_bytes(piece)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write_piece, range(0, len(view), _PIECE)))
