"""Build variants.tsv and glyphs.tsv: the forms of Siku transcriptions that folding.tsv lacks.

Needs `pip install char-converter`, and the benchmark data folder as its argument.
"""

import csv
import sys
from importlib.metadata import distribution
from pathlib import Path

import msgpack
from tables import FOLDER, grouped, write_table

LEAST_SHARE, FEWEST_CASES = 0.6, 4
# Each is a word of its own, or its edition wrote only a part of it.
OTHER_WORDS = "閤寖燋埶杕盬珌玒鞿憭丼灱耴搨袄"


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def is_in(codec: str, character: str) -> bool:
    return bool(character.encode(codec, errors="ignore"))


def attested(raw: Path) -> dict[str, str]:
    """Forms and entities, by what modern editions mostly print in their place."""
    return {
        row["form"]: row["read_as"]
        for row in rows_of(raw / "variants.tsv")
        if int(row["times"]) >= max(LEAST_SHARE * int(row["of"]), FEWEST_CASES)
        and row["form"] not in OTHER_WORDS
    }


def listed() -> dict[str, str]:
    """What Big5 has is in use as a word, so only rarer forms are taken from the dictionary."""
    path = distribution("char-converter").locate_file("char_converter/data/v2s.msgpack")
    entries = msgpack.unpackb(Path(str(path)).read_bytes()).items()
    return {form: to[0] for form, to in entries if len(to) == 1 and not is_in("big5", form)}


def build_variants(raw: Path) -> dict[str, str]:
    first = {c: row["folded"] for row in rows_of(FOLDER / "folding.tsv") for c in row["characters"]}
    folded_to = set(first.values())
    pairs = {form: to for form, to in listed().items() if form not in folded_to} | attested(raw)
    pairs = {
        form: first.get(to, to)
        for form, to in pairs.items()
        if len(form) == len(to) == 1 and form not in first and not is_in("gb2312", form)
    }
    pairs = {form: pairs.get(to, to) for form, to in pairs.items()}
    return {form: to for form, to in pairs.items() if to not in pairs}


def build_glyphs(raw: Path) -> dict[str, str]:
    known = {row["form"]: row["read_as"] for row in rows_of(raw / "entities.tsv")}
    known = {form: to for form, to in attested(raw).items() if len(form) > 1} | known
    return {f"{entity[1:-1]} ": to for entity, to in known.items() if len(to) == 1}


if __name__ == "__main__":
    raw = Path(sys.argv[1]) / "raw"
    write_table("variants", ["folded", "characters"], grouped(build_variants(raw)))
    glyphs = [(character, names.strip()) for character, names in grouped(build_glyphs(raw))]
    write_table("glyphs", ["character", "entities"], glyphs)
