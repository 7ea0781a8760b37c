"""The published figures of the bundled models, on the test sets. Needs `pip install opencc`."""

import json
import lzma
import time

import numpy as np
import opencc
from data import TEST_SETS, parser, sample

import crfseg
from crfseg.corpora.scoring import scored_gaps


def accuracy():
    for model in ("default", "fast"):
        for name in TEST_SETS:
            print(model, name, crfseg.evaluate(data.read([name], "test"), model))


def pairs():
    for model in ("default", "fast"):
        print(model, crfseg.evaluate(data.read(["genres"], "test"), model, marks="full"))


def precision():
    for name in TEST_SETS:
        print(name, crfseg.evaluate(data.read([name], "test"), precision=0.95))


def scripts():
    """Each record is converted to the script that it is not in."""
    converters = {"simp": opencc.OpenCC("s2t"), "trad": opencc.OpenCC("t2s")}
    for name in TEST_SETS:
        records = map(
            json.loads, lzma.decompress(data.path(name, "test").read_bytes()).splitlines()
        )
        other = crfseg.Corpus.from_texts(
            r | {"text": converters[r["script"]].convert(r["text"])} for r in records
        )
        print(
            name,
            f"{crfseg.evaluate(other).f1 - crfseg.evaluate(data.read([name], 'test')).f1:+.4f}",
        )


def doubts():
    """The share of false and missed breaks that lie in the most doubtful tenth of the gaps."""
    for name in ("epitaphs-tang", "books"):
        corpus = data.read([name], "test")
        (marks, chances), scored = crfseg.load().predict(corpus), scored_gaps(corpus)
        wrong = ((marks > 0) != (corpus.passages.marks > 0))[scored]
        doubtful = np.argsort(abs(chances[scored] - 0.5))[: len(wrong) // 10]
        print(name, f"{wrong[doubtful].sum() / wrong.sum():.3f}")


def adaptation():
    """Each dev book in turn: fine-tune on half of its paragraphs, and score on the other half."""
    books = data.read(["books"], "dev")
    for work in sorted({document.fields["work"] for document in books.documents}):
        mine, rest = books.where(work=work).by_passage().split(0.5, seed=0)
        before, after = crfseg.evaluate(rest), crfseg.adapt(crfseg.load(), mine).evaluate(rest)
        print(f"{work}, {mine.size:,} characters\n  before {before}\n  after {after}")
    corpus, began = (
        sample(data.read(["epitaphs-tang", "books"], "dev"), 50_000),
        time.perf_counter(),
    )
    tuned = crfseg.adapt(crfseg.load(), corpus)
    print(
        f"{corpus.size:,} characters in {time.perf_counter() - began:.0f} s", tuned.card["scores"]
    )


PARTS = {part.__name__: part for part in (accuracy, pairs, precision, scripts, doubts, adaptation)}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--part", choices=PARTS, action="append")
    options = arguments.parse_args()
    data = options.data
    for part in options.part or PARTS:
        print(f"== {part}", flush=True)
        PARTS[part]()
