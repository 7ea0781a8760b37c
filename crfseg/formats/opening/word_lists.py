"""Word lists: a plain list, a table, or CBDB's SQLite file."""

import re
import sqlite3
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import compress
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...plumbing.arrays import to_bounds
from ...plumbing.files import PathLike, read_only_database
from ...text.characters import CHARACTER, classify
from ...text.lexicon import folded
from ..layout import line_number
from ..readers.tables import rows_of
from .encoding import decode
from .folders import read_bytes, require_present

type Entry = tuple[str, str]  # a word and its type
_PLACEHOLDERS = re.compile("未詳|未详|信息缺乏|某")
_ROWS_ABOVE_HEADER = 20
# In folded forms.
_FIELDS = {
    name: field
    for field, names in {
        "word": "word 词 词语 词汇 词条 词目 名称 专名",
        "type": "type 类 类型 类别 种类 词类 词性",
        "dynasty": "dynasty 朝代 时代",
    }.items()
    for name in names.split()
}
_PERIODS = {"qin": "秦", "han": "汉", "wei": "魏", "sui": "隋", "tang": "唐", "wudai": "五代"}
_PERIODS |= {"song": "宋", "liao": "辽", "yuan": "元", "ming": "明", "qing": "清"}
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
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be read as CBDB: {error}") from error
    kept = usable(entries)
    unusable = sorted(word for word, _ in set(entries).difference(kept) if word)
    if not is_database and 0 < len(unusable) < len(entries):
        examples = ", ".join(word[:12] for word in unusable[:5])
        message = f"{path}: left out {len(unusable):,} that are too short, or no Chinese words"
        warnings.warn(f"{message}, such as {examples}", stacklevel=2)
    if not kept:
        within = f" for the dynasty {dynasty}" if dynasty else ""
        raise InputError(f"{path} has no Chinese word of two or more characters{within}")
    return kept


def usable(entries: list[Entry]) -> list[Entry]:
    """Keep the words of two or more Chinese characters that are not placeholders."""
    bounds = to_bounds([len(word) for word, _ in entries])
    others = np.flatnonzero(classify("".join(word for word, _ in entries))[1] != CHARACTER)
    is_word = (np.diff(np.searchsorted(others, bounds)) == 0) & (np.diff(bounds) > 1)
    return [e for e in compress(entries, is_word.tolist()) if not _PLACEHOLDERS.search(e[0])]


def _read_table(path: Path, dynasty: str | None) -> Iterator[Entry]:
    source = decode(read_bytes(path)).removeprefix("\ufeff")
    delimiter = max("\t,;", key=source.count)
    rows = list(rows_of(source, delimiter, 0))
    names = ["word", "type", "dynasty"]
    for number, row in enumerate(rows[:_ROWS_ABOVE_HEADER]):
        if "word" in (header := [_FIELDS.get(_key(cell), "") for cell in row.cells]):
            names, rows = header, rows[number + 1 :]
            break
    for cells, start, _ in rows:
        if any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(
                f"line {line_number(source, start)} has more than {len(names)} columns: "
                "give a word a line, or a header that names word, type and dynasty"
            )
        if "\n" in "".join(cells) or "\r" in "".join(cells):
            raise InputError(
                f"a quotation mark on line {line_number(source, start)} is not closed there"
            )
        found = {name: cell.strip().strip('"') for name, cell in zip(names, cells, strict=False)}
        if not (dynasty and found.get("dynasty")) or _period(found["dynasty"]) == _period(dynasty):
            yield found.get("word", ""), _type(found.get("type", ""))


def _type(written: str) -> str:
    return unicodedata.normalize("NFKC", written).lower().rstrip(".。") or "word"


def _period(name: str) -> str:
    """唐, 唐代 and tang are one."""
    key = _key(name)
    key = (
        key.removesuffix("代").removesuffix("朝")
        if len(key) == 2 and key not in _PERIODS.values()
        else key
    )
    return _PERIODS.get(key, key)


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
    return folded(str(name).strip().lower())
