"""The benchmark corpora, for the scripts in this folder. docs/models.md lists their sources."""

import argparse
from pathlib import Path

import crfseg

EPITAPHS = ["epitaphs-tang", "epitaphs-quantangwen", "epitaphs-later"]
DEV_SETS = [*EPITAPHS, "books"]
TEST_SETS = [*DEV_SETS, "zuozhuan"]
DYNASTIES = ["preqin", "han", "sixdyn", "tang", "song", "yuan", "ming", "qing"]
GENERAL = [f"general/{dynasty}" for dynasty in DYNASTIES]

SOURCES = [
    "cbdb-project/sentence-segmentation-for-chinese-historical-texts ad53e814 (CC BY-NC-SA 4.0)",
    "alexamies/chinesenotes.com de21945c (CC BY-SA 3.0)",
    "NiuTrans/Classical-Modern 4e746ea9 (MIT; gathered from the web)",
    "kanripo/KR4h0168 7eec3f23 and kanripo/KR2a0001 12fa80e3 (no licence stated)",
    "cbeta-org/BM_u8 01e60716 (CBETA's terms)",
    "chinese-poetry/chinese-poetry 99ebbef7 (MIT)",
    "CIRCSE/LT4HALA 74d5d02d, EvaHan 2022 (CC BY-NC-SA 4.0)",
]


class Data:
    """A folder with `corpora/`, `cbdb/` and `tools/` in it."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def path(self, name: str, split: str) -> Path:
        return self.folder / "corpora" / f"{name}.{split}.jsonl.xz"

    def read(self, names: list[str], *splits: str) -> crfseg.Corpus:
        return crfseg.read_corpus(*(self.path(name, split) for name in names for split in splits))


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Data, help=Data.__doc__)
    return arguments


def sample(corpus: crfseg.Corpus, characters: int, seed: int = 0) -> crfseg.Corpus:
    """Return random documents with about this many characters in all."""
    return corpus.split(min(characters / corpus.size, 1), seed=seed)[0]


def bundle(
    segmenter: crfseg.Segmenter, name: str, description: str, data: Data
) -> crfseg.Segmenter:
    """Calibrate a model on the dev sets, and fill in its card."""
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
    return segmenter
