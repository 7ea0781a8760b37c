"""Word lists: a plain list, a table, or CBDB's SQLite file."""

import csv
import io
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ..errors import InputError
from ..plumbing.arrays import to_codes, to_string
from ..plumbing.files import PathLike, read_only_database
from ..text.characters import CHARACTER, classify
from ..text.lexicon import fold
from .encoding import decode
from .folders import read_bytes, require_present

Entry = tuple[str, str]  # a word and its type
_PLACEHOLDERS = re.compile("未詳|未详|信息缺乏|某")
_TANG, _WU_ZHOU = 6, 77


def read_word_list(path: PathLike, *, dynasty: str | None = None) -> list[Entry]:
    """Return (word, type) pairs for `Words`.

    A table has the columns word, type and dynasty, of which the first is enough; a header may put
    them in another order. CBDB needs a `dynasty`, by its Chinese or English name or its code.
    """
    path = Path(path)
    require_present(path)
    with path.open("rb") as file:
        is_database = file.read(16) == b"SQLite format 3\0"
    try:
        found = _read_cbdb(path, dynasty) if is_database else _read_table(path, dynasty)
        entries = sorted(
            {(unicodedata.normalize("NFC", word.strip()), kind) for word, kind in found}
        )
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be read as CBDB: {error}") from error
    if not (entries := [entry for entry in entries if _is_word(entry[0])]):
        within = f" for the dynasty {dynasty}" if dynasty else ""
        raise InputError(f"{path} has no Chinese word of two or more characters{within}")
    return entries


def _is_word(word: str) -> bool:
    return (
        len(word) > 1 and not _PLACEHOLDERS.search(word) and (classify(word)[1] == CHARACTER).all()
    )


def _read_table(path: Path, dynasty: str | None) -> Iterator[Entry]:
    source = decode(read_bytes(path)).removeprefix("\ufeff")
    delimiter = max("\t,;", key=source.count)
    rows = [
        [cell.strip() for cell in row]
        for row in csv.reader(io.StringIO(source, newline=None), delimiter=delimiter)
    ]
    names = ["word", "type", "dynasty"]
    for number, row in enumerate(rows):
        if "word" in (header := [cell.lower() for cell in row]):
            names, rows = header, rows[number + 1 :]
            break
    for row in rows:
        cells = dict(zip(names, row, strict=False))
        if not (dynasty and cells.get("dynasty")) or _key(cells["dynasty"]) == _key(dynasty):
            yield cells.get("word", ""), cells.get("type") or "word"


def _read_cbdb(path: Path, dynasty: str | None) -> Iterator[Entry]:
    if dynasty is None:
        raise InputError("CBDB's words depend on the period: name one, as in --dynasty tang")
    with closing(read_only_database(path)) as database:
        periods = database.execute(
            "SELECT c_dy, c_dynasty, c_dynasty_chn, c_start, c_end FROM DYNASTIES"
        ).fetchall()
        codes = {row[0] for row in periods if _key(dynasty) in map(_key, row[:3])}
        if not codes:
            raise InputError(f"CBDB has no dynasty {dynasty}")
        if _TANG in codes:
            codes.add(_WU_ZHOU)
        years = [
            (start, end) for code, _, _, start, end in periods if code in codes and start and end
        ]
        for name, code in database.execute("SELECT c_nianhao_chn, c_dy FROM NIAN_HAO"):
            if name and code in codes:
                yield name, "reign"
        for name, others, code in database.execute(
            "SELECT c_office_chn, c_office_chn_alt, c_dy FROM OFFICE_CODES"
        ):
            if code in codes:
                yield from (
                    (word, "office") for word in [name or "", *re.split("[;；]", others or "")]
                )
        for name, first, last in database.execute(
            "SELECT c_name_chn, c_firstyear, c_lastyear FROM ADDR_CODES"
        ):
            first, last = first or last, last or first
            if (
                name
                and first
                and any(int(first) <= end and int(last) >= start for start, end in years)
            ):
                yield name, "place"


def _key(name: object) -> str:
    return to_string(fold(to_codes(str(name).strip().lower())))
