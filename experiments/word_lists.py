"""What a word list does to F1: one of all CBDB's persons, and each text's own names."""

import lzma

import numpy as np
from data import parser

import crfseg

if __name__ == "__main__":
    data = parser(__doc__).parse_args().data
    persons = lzma.decompress((data.folder / "cbdb" / "persons.txt.xz").read_bytes()).decode()
    books, words = data.read(["books"], "dev"), [(name, "") for name in persons.split()]
    print("books.dev", *(f"{crfseg.evaluate(books, words=own).f1:.4f}" for own in (None, words)))
    records, marks = data.name_records("mixed", "dev"), []
    for record in records:
        names = [record["text"][start:end] for start, end, _ in record["names"] if end - start > 1]
        words = [(name, "") for name in names if "某" not in name] or None
        marks.append(crfseg.load().predict(crfseg.Corpus.from_texts([record]), words=words)[0])
    corpus = crfseg.Corpus.from_texts(records)
    scores = (
        crfseg.Score.compare(corpus, m)
        for m in (crfseg.load().predict(corpus)[0], np.hstack(marks))
    )
    print("mixed.dev", *(f"{score.f1:.4f}" for score in scores))
