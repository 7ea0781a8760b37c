"""The benchmark corpora, for the scripts in this folder. docs/models.md lists their sources."""

import argparse
import json
import lzma
from dataclasses import replace
from pathlib import Path

import crfseg
from crfseg.models import save_bundled

EPITAPHS = ["epitaphs-tang", "epitaphs-quantangwen", "epitaphs-later"]
DEV_SETS = [*EPITAPHS, "books", "genres"]
TEST_SETS = [*DEV_SETS, "zuozhuan"]
DYNASTIES = ["preqin", "han", "sixdyn", "tang", "song", "yuan", "ming", "qing"]
GENERAL = [f"general/{dynasty}" for dynasty in DYNASTIES]
GENRES = "buddhist catalogue commentary criticism daoist documents encyclopedia gazetteer history"
WIDE = [f"wide/{genre}" for genre in f"{GENRES} masters medical notes prose technical".split()]
# How often the network draws each part in its one epoch. Epitaphs are 1% of the text and much of
# the use, and the general editions are cleaner than the wide ones.
GENERAL_WEIGHT, WIDE_WEIGHT, FAVOURED_WEIGHT = 1.3, 0.92, 7
# An n-gram in fewer works is left out of the break statistics, which keeps them to 55 MB.
LEAST_WORKS = (1, 2, 3)

SOURCES = [
    "cbdb-project/sentence-segmentation-for-chinese-historical-texts ad53e814 (CC BY-NC-SA 4.0)",
    "alexamies/chinesenotes.com de21945c (CC BY-SA 3.0)",
    "NiuTrans/Classical-Modern 4e746ea9 (MIT; gathered from the web)",
    "kanripo/KR4h0168 7eec3f23 and kanripo/KR2a0001 12fa80e3 (no licence stated)",
    "cbeta-org/BM_u8 01e60716 (CBETA's terms)",
    "chinese-poetry/chinese-poetry 99ebbef7 (MIT)",
    "CIRCSE/LT4HALA 74d5d02d, EvaHan 2022 (CC BY-NC-SA 4.0)",
    "wenyuange/history 7b3f7b1d, zi 38a3dc52, ji b90d09b6, ru 2f3a39ca, dao 6f978e5d, art 232698cc "
    "and yi bd7b9372 (no licence stated; gathered from the web)",
    "Ancient-China-Books/zizhitongjian 189d1878, mingshi 72a91ff4, hanshu c4cac8f0, houhanshu "
    "6c40e804, sanguozhi b5435680 and zhuangzijijie df8a893d (no licence stated)",
    "alexamies/buddhist-dictionary 636deeed (CC BY-SA 3.0; its files cite CBETA's terms)",
    "ifcalm/chinese-classics f3ac8559 (Apache-2.0)",
    "xiaopangxia/TCM-Ancient-Books db0155dc and mahavivo/core-books 15a630a2 (no licence stated)",
]


class Data:
    """A folder with `corpora/`, `cbdb/` and `tools/` in it."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def path(self, name: str, split: str) -> Path:
        return self.folder / "corpora" / f"{name}.{split}.jsonl.xz"

    def read(self, names: list[str], *splits: str) -> crfseg.Corpus:
        return crfseg.read_corpus(*(self.path(name, split) for name in names for split in splits))

    def texts(self, name: str, split: str) -> list[str]:
        with lzma.open(self.path(name, split), "rt", encoding="utf-8") as lines:
            return [json.loads(line)["text"] for line in lines]

    def name_records(self, name: str, split: str) -> list[dict]:
        path = self.folder / "names" / f"{name}.{split}.jsonl.xz"
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def training_corpus(self) -> crfseg.Corpus:
        """Every training file. Where a set is split by piece, each piece is a work of its own."""
        favoured = self.read([*EPITAPHS, "zuozhuan"], "train")
        pieces = (
            replace(d, fields={**d.fields, "book": d.fields["work"], "work": d.fields["id"]})
            for d in favoured.documents
        )
        return crfseg.Corpus.join(
            [
                self.read(GENERAL, "train").weighted(GENERAL_WEIGHT),
                self.read(WIDE, "train").weighted(WIDE_WEIGHT),
                replace(favoured, documents=tuple(pieces)).weighted(FAVOURED_WEIGHT),
            ]
        ).punctuated()


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Data, help=Data.__doc__)
    return arguments


def sample(corpus: crfseg.Corpus, characters: int, seed: int = 0) -> crfseg.Corpus:
    """Return random documents with about this many characters in all."""
    return corpus.split(min(characters / corpus.size, 1), seed=seed)[0]


def bundle(segmenter: crfseg.Segmenter, name: str, description: str, data: Data) -> None:
    """Calibrate a model on the dev sets, fill in its card, and save it into the package."""
    dev = {name: data.read([name], "dev") for name in DEV_SETS}
    segmenter = segmenter.calibrated(*dev.values())
    segmenter.card.update(
        name=name,
        description=description,
        licence="CC BY-NC-SA 4.0",
        sources=SOURCES,
        trained_on=["tang-epitaphs"],
        scores={
            f"{name}.dev": segmenter.evaluate(corpus).as_dict() for name, corpus in dev.items()
        },
    )
    save_bundled(name, "model", segmenter.state())
