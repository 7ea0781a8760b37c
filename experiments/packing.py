"""The corpora and the starting weights as plain arrays, which is all that `gpu` reads."""

import bz2
import io
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from data import DEV_SETS

import crfseg
from crfseg.features.bins import EVIDENCE, bin_measures
from crfseg.neural.embedding import Quantised
from crfseg.neural.vocabulary import MARGIN
from crfseg.tagging.stream import Stream
from crfseg.text.characters import CHARACTER, COLON, classify
from crfseg.text.gaps import sign_counts
from crfseg.text.kinds import KINDS, NAMES, QUOTES, TITLES
from crfseg.text.lexicon import fold
from crfseg.text.spans import existing_spans
from crfseg.top.labels import SIGN_HEADS, to_labels

NAME_KINDS = [KINDS[kind].name for kind in NAMES]
NAME_SETS = ["mixed", "histories", "monks", "early", "underlined"]
NAME_DEV_SETS = NAME_SETS[:2]
UNTAUGHT = 255
LEAST_QUOTED_SPEECH, FEWEST_TITLES = 0.8, 0.0003
_PIECE = 1 << 23


def pack(data, training, start, folder):
    """Write `training`, the dev sets, the texts with names, and the network `start`."""
    records = {
        f"{name}.{split}": list(filter(_is_read_in_order, data.name_records(name, split)))
        for split, names in (("train", NAME_SETS), ("dev", NAME_DEV_SETS))
        for name in names
    }
    parts = {name: crfseg.Corpus.from_texts(some) for name, some in records.items()}
    parts |= {f"{name}.dev": data.read([name], "dev") for name in DEV_SETS}
    parts["training"] = training
    corpus = crfseg.Corpus.join(list(parts.values()))
    stream = Stream(corpus.passages, MARGIN)
    allowed = np.zeros(corpus.size, np.int32)
    labels = np.concatenate([_allowed_labels(r) for some in records.values() for r in some])
    allowed[: len(labels)] = labels
    works = np.zeros(len(corpus), np.int32)
    works[-len(training) :] = training.works()[training.passages.bounds[training.bounds[:-1]]]
    arrays = {
        "edges": corpus.passages.bounds[corpus.bounds] + corpus.bounds * MARGIN,
        "parts": np.repeat(np.arange(len(parts)), [len(part) for part in parts.values()]),
        "part_names": np.array(list(parts)),
        "works": works,
        "weights": np.array([document.weight for document in corpus.documents], np.float32),
        "typed": np.array([document.typed for document in corpus.documents]),
        "signed": np.array([bool(document.signs) for document in corpus.documents]),
        "marks": stream.place(corpus.passages.marks, 0),
        "names": np.trim_zeros(stream.place(allowed, 0), "b"),
        "bin_measures": bin_measures(EVIDENCE),
    }
    for head, (kind, depth) in SIGN_HEADS.items():
        pairs, whole = existing_spans(corpus.passages, kind)
        labels = to_labels(pairs.take(pairs.depths == depth), corpus.size)
        labels[~(corpus.signs_mask(kind) & np.repeat(whole, corpus.passages.lengths))] = UNTAUGHT
        arrays[head] = stream.place(labels, UNTAUGHT)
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


def _is_read_in_order(record):
    """A reader moves a note to the end, where its offsets would no longer lead."""
    codes, kinds = classify(record["text"])
    read = crfseg.Corpus.from_texts([record]).passages.codes
    return np.array_equal(codes[kinds == CHARACTER], read)


def _allowed_labels(record):
    """Return for each character a bit for every label that the record does not rule out."""
    before = np.append(0, np.cumsum(classify(record["text"])[1] == CHARACTER))
    # An underline is drawn beside persons, places and reign names alike.
    meant = {kind: [kind] for kind in NAME_KINDS} | {"name": ["person", "place", "date"]}
    labelled = {"person", "place"} | set(record["kinds"])

    def bits(kinds, *labels):
        return sum(1 << 4 * NAME_KINDS.index(kind) + label for kind in kinds for label in labels)

    outside = 1 + bits(set(NAME_KINDS) - labelled, 1, 2, 3, 4)
    allowed = np.full(before[-1], outside, np.int32)
    for start, end, kind in record["names"]:
        start, end, kinds = before[start], before[end], meant[kind]
        if end > start:
            allowed[start:end] = bits(kinds, 2)
            allowed[start] = bits(kinds, 1)
            allowed[end - 1] = bits(kinds, 3 if end - start > 1 else 4)
            if kind == "name" and end - start > 1:  # a reign name begins a date that runs on
                allowed[end - 1] |= bits(["date"], 2)
    return allowed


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
