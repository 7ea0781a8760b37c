"""Time every command and public function on a sentence, an epitaph, a book and a corpus.

A command's memory is the peak of its process. A function's is what it allocates, in a warm process.
"""

import os
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

from data import parser, sample
from dresses import DRESSES
from timing import CRFSEG, best_of, edition, timed

import crfseg
from crfseg.features import Features
from crfseg.features.saving import BUILT_IN
from crfseg.sources import Source

COMMANDS = {
    "punctuate": "punctuate bare.txt",
    "punctuate, fast": "punctuate bare.txt -m fast",
    "punctuate, full": "punctuate bare.txt --marks full",
    "punctuate --like, fast": "punctuate bare.txt -m fast --like gold.txt",
    "punctuate --word-list": "punctuate bare.txt --word-list words.txt",
    "punctuate --names, to html": "punctuate bare.txt --names -o names.html --force",
    "names": "names bare.txt",
    "names --count": "names bare.txt --count",
    **{
        f"punctuate to {suffix}, fast": f"punctuate bare.txt -m fast -o out.{suffix} --force"
        for suffix in ("csv", "docx", "html", "tei.xml --format tei")
    },
    "review": "review bare.txt -o page.html",
    "evaluate --errors": "evaluate gold.txt --errors errors.html",
    "features": "features gold.txt --bigrams",
    "train": "train gold.txt -o crf.npz",
    "train, a network, 1 epoch": "train gold.txt -o network.npz --backend lstm --epochs 1",
    "embed, 1 epoch": "embed gold.txt -o vectors.npz --epochs 1",
}
NEED_A_BOOK = {
    "train --from default, 1 epoch": "train gold.txt -o tuned.npz --from default --epochs 1",
    "train --from default, crf": "train gold.txt -o learnt.npz --from default --backend crf",
    "punctuate, learnt": "punctuate bare.txt -m learnt.npz",
    "ablate, 1 split": "ablate gold.txt --bigrams --repeats 1",
}


def functions(gold):
    corpus = crfseg.Corpus.from_texts([gold])
    paragraphs = corpus.passages.strings()
    bare = "\n".join(paragraphs)
    for model in ("default", "fast"):
        yield f"punctuate, {model}", partial(crfseg.punctuate, bare, model)
    for name, dress in DRESSES.items():
        source = Source(dress(paragraphs), name)
        yield (
            f"fast on {name}",
            lambda s=source: crfseg.load("fast").segment_source(s, crfseg.Options()).to_bytes(),
        )
    yield "names", partial(crfseg.names, bare)
    yield "punctuate, words", partial(crfseg.punctuate, bare, words=crfseg.WordList("words.txt"))
    yield "adapt, crf", partial(crfseg.adapt, crfseg.load(), corpus, backend="crf")
    result = crfseg.load("fast").segment(bare)
    yield "sentences", lambda: result.sentences
    yield "rows", result.rows
    yield "explain", partial(crfseg.load("fast").explain, bare, 3)
    yield "evaluate, fast", partial(crfseg.evaluate, corpus, "fast")
    yield "read_corpus", partial(crfseg.read_corpus, "gold.txt")
    for name, make in BUILT_IN.items():
        features = Features([make()]).fit(corpus)
        yield name, lambda f=features: list(f.columns(f.stream(corpus.passages)))


def measure(action):
    seconds = best_of(3, action)
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds * 1000:,.1f} ms, {peak / 1e6:.0f} MB"


if __name__ == "__main__":
    data = parser(__doc__).parse_args().data
    text = sample(data.read(["general/qing"], "train"), 600_000)
    words = [word for word, _ in crfseg.read_word_list(data.folder / "cbdb" / "tang.tsv")]
    sizes, rows = {"sentence": 20, "epitaph": 500, "book": 50_000, "corpus": 500_000}, {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("words.txt").write_text("\n".join(words), encoding="utf-8")
        for size, characters in sizes.items():
            gold = edition(text, characters)
            Path("gold.txt").write_text(gold, encoding="utf-8")
            Path("bare.txt").write_text(
                "\n".join(crfseg.Corpus.from_texts([gold]).passages.strings()), encoding="utf-8"
            )
            for name, command in (
                COMMANDS | NEED_A_BOOK if characters > 10_000 else COMMANDS
            ).items():
                rows.setdefault(f"`crfseg` {name}", {})[size] = str(
                    timed(*CRFSEG, *command.split())
                )
            for name, action in functions(gold):
                rows.setdefault(name, {})[size] = measure(action)
    print(
        "| |", " | ".join(f"{size}, {n:,}" for size, n in sizes.items()), "|\n" + "|---" * 5 + "|"
    )
    for name, cells in sorted(rows.items(), key=lambda row: "`" not in row[0]):
        print(f"| {name} |", " | ".join(cells.get(size, "") for size in sizes), "|")
