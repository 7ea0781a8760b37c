"""How well `--like` carries marks from a faulty edition, and how little from an unrelated one."""

import random
import tempfile
from pathlib import Path

import numpy as np
from data import parser

import crfseg
from crfseg.corpora.scoring import Score

NOISE = 0.03


def corrupted(text, rng):
    """Change, drop or double up some of the characters."""
    characters = [character for character in text if character.isalpha()]

    def faulty(character):
        if not character.isalpha() or rng.random() > NOISE:
            return character
        return rng.choice(["", rng.choice(characters), character + rng.choice(characters)])

    return "".join(map(faulty, text))


if __name__ == "__main__":
    data, rng = parser(__doc__).parse_args().data, random.Random(0)
    gold = data.read(["books"], "dev")
    editions = {
        "faulty": [corrupted(text, rng) for text in data.texts("books", "dev")],
        "unrelated": data.texts("epitaphs-tang", "train"),
    }
    bare = gold.passages.strings()
    alone = np.concatenate([result.marks for result in crfseg.load().segment(bare)])
    for name, texts in editions.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "edition.txt").write_text("\n".join(texts), encoding="utf-8")
            results = crfseg.load().segment(bare, like=folder)
        marks = np.concatenate([result.marks for result in results])
        moved = 1000 * (marks != alone).sum() / (alone > 0).sum()
        print(f"{name}: {Score.compare(gold, marks)}; {moved:.1f} marks in 1,000 moved")
