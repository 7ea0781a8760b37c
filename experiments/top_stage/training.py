"""From the corpora to a trained and calibrated top stage."""

import re
import zlib
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from data import LEAST_WORKS

import crfseg
from crfseg.features import BreakStatistics
from crfseg.neural.recipe import habit_rows
from crfseg.neural.training import Trainer
from crfseg.neural.vocabulary import MARGIN
from crfseg.tagging.backend import Run
from crfseg.tagging.calibration import Calibration
from crfseg.tagging.stream import Stream
from crfseg.text.kinds import NAMES
from crfseg.top.labels import SIGN_HEADS
from crfseg.top.model import NAMED, TopStage

from .labels import UNTAUGHT, name_bits, sign_bits, sign_labels, with_signs_judged
from .lessons import BranchLesson, Reading, Remembered
from .recipes import FOR_NAMES, FOR_SIGNS
from .titles import count_titles

_KINDS = {"p": "person", "l": "place", "o": "office", "d": "date"}


def with_signs(base, data, work):
    """Return a stage that has the known titles and the branch for signs."""
    whole = with_signs_judged(data.training_corpus())
    chosen = np.flatnonzero([bool(document.signs) for document in whole.documents])
    # Counted without a passage's own work, so that the encoder is no surer of it than of new text.
    statistics = BreakStatistics(least_works=LEAST_WORKS).narrowed(whole, chosen)
    corpus = _evened(whole.take(chosen))
    del whole
    stream = Stream(corpus.passages, MARGIN)
    labels = {head: sign_labels(corpus, head) for head in SIGN_HEADS}
    titles, title_bins = count_titles(
        stream.folded, stream.place(labels["titles"], UNTAUGHT), stream.place(corpus.works(), 0)
    )
    encoded = replace(base.vocabulary, statistics=(statistics,)).encode_counted(stream, corpus)
    bits = {head: sign_bits(own) for head, own in labels.items()}
    habits = habit_rows(corpus, replace(FOR_SIGNS.architecture, habits_from=20_000))
    stage = TopStage(base, {}, titles)
    lesson = BranchLesson(
        FOR_SIGNS, corpus, Reading(base, encoded), stage, title_bins, bits, habits
    )
    return _trained(lesson, corpus, data.read(["genres"], "dev"), work)


def with_names(stage, data, work):
    """Add the branch for names. `histories` has a convention of its own, and so gets habits."""
    ours = crfseg.Corpus.from_texts([*data.name_records("mixed", "train"), *_our_records(data)])
    histories = crfseg.Corpus.from_texts(data.name_records("histories", "train"))
    corpus, habits = ours + histories, np.repeat([0, 1], [len(ours), len(histories)])
    reading = Remembered(stage.base, stage.base.vocabulary.encode(corpus.passages))
    title_bins, bits = stage.titles.bins(reading.encoded.stream.folded), {NAMED: name_bits(corpus)}
    lesson = BranchLesson(FOR_NAMES, corpus, reading, stage, title_bins, bits, habits)
    dev = crfseg.Corpus.from_texts(data.name_records("mixed", "dev"))
    stage = _trained(lesson, corpus, dev, work)
    found, wanted = stage.find(dev.passages, NAMES), set(zip(*dev.names()[0][:3], strict=True))
    is_right = np.array([name in wanted for name in zip(*found[:3], strict=True)])
    return replace(stage, calibration=Calibration.fit([(found.chances, is_right)]))


def _trained(lesson, corpus, dev, work):
    recipe = lesson.recipe
    run = Run(held_out=dev, checkpoint=work / f"{recipe.name}.checkpoint", progress=True)
    return lesson.finished(
        Trainer(lesson.untrained(), lesson, corpus, recipe.schedule, run).train()
    )


def _evened(corpus):
    """A work counts as the root of its size, since each editor has habits of their own."""
    works = corpus.works()[corpus.passages.bounds[corpus.bounds[:-1]]]
    weights = np.bincount(works, corpus.lengths)[works].clip(20_000) ** -0.5
    weights *= corpus.size / (weights @ corpus.lengths)
    pairs = zip(corpus.documents, weights.tolist(), strict=True)
    return replace(corpus, documents=tuple(replace(d, weight=weight) for d, weight in pairs))


def _our_records(data):
    """Yield the paragraphs that names.tsv labels."""
    lines = Path(__file__).with_name("names.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    for name, own in groupby(rows, key=lambda row: row[0]):
        texts = data.texts(name, "train")
        for _, record, paragraph, checksum, names in own:
            text = texts[int(record)].split("\n")[int(paragraph)]
            if zlib.crc32(text.encode()) != int(checksum, 16):
                raise SystemExit(f"{name} is not the corpus that names.tsv labels")
            found = re.findall(r"(\d+)([plod])(\d+)", names)
            yield {
                "text": text,
                "names": [[int(s), int(s) + int(n), _KINDS[k]] for s, k, n in found],
            }
