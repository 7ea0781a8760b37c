"""Which files make up a book, and in what order."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..formats.opening.folders import Found, read_bytes
from ..publishing.colophon import OPENING
from .journal import Journal

_DIGITS = dict(zip("〇一二三四五六七八九", range(10), strict=True)) | {"零": 0}
_UNITS = {"十": 10, "廿": 20, "卅": 30, "百": 100, "千": 1000}
_PARTS = {"首": -1, "上": 1, "中": 2, "下": 3}
_NUMBER = re.compile(rf"(\d+|[{''.join([*_DIGITS, *_UNITS])}]+|[{''.join(_PARTS)}])")
_ABOUT_THE_FOLDER = re.compile(r"(?i)(?:read_?me|licen[cs]e|copying)(?:[._-].*)?")
_TABLE_HEADER = re.compile(rb"\xef\xbb\xbffile,page,")
_HEAD = 1 << 15
_RESULT = "it is an earlier result of crfseg"


def chapters_among(found: Iterable[Found], folder: Path) -> Iterator[Found]:
    """Skip what a folder has besides the book: a Readme, and what we made of it earlier.

    A folder of nothing but results is a book of those results.
    """
    files, journal = list(found), Journal()
    reasons = [
        "" if each.skipped or each.failed or each.path == folder else _why_not(each.path, journal)
        for each in files
    ]
    has_sources = any(not (f.skipped or why) for f, why in zip(files, reasons, strict=True))
    for each, why in zip(files, reasons, strict=True):
        is_left_out = why and (has_sources or why != _RESULT)
        yield each._replace(skipped=why) if is_left_out else each


def _why_not(path: Path, journal: Journal) -> str:
    if _ABOUT_THE_FOLDER.fullmatch(path.name):
        return "it is about the folder, and no part of the book"
    # What cannot be read is reported when its turn comes.
    with suppress(OSError, InputError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error):
        content = read_bytes(path)
        if (origin := journal.origin_of(path, content)) == "book":
            return "it is a book that crfseg made earlier"
        if origin or _TABLE_HEADER.match(content) or OPENING.encode() in _head(path, content):
            return _RESULT
    return ""


def _head(path: Path, content: bytes) -> bytes:
    """An edition is known by its colophon, also once it has been edited or moved."""
    if path.suffix.lower() != ".docx":
        return content[:_HEAD]
    with zipfile.ZipFile(path) as archive, archive.open("word/document.xml") as document:
        return document.read(_HEAD)


def natural_order(path: Path) -> list[list[tuple[str, int]]]:
    """A key by which 2 comes before 10, 卷二 before 卷十一, and 上 before 中 and 下."""

    def key(name: str) -> list[tuple[str, int]]:
        pieces = [*_NUMBER.split(name.casefold()), "0"]
        return list(zip(pieces[::2], map(_value, pieces[1::2]), strict=True))

    return [key(name) for name in (*path.parent.parts, path.stem, path.suffix)]


def _value(number: str) -> int:
    if number.isdecimal() or number in _PARTS:
        return _PARTS.get(number) or int(number)
    total = digits = 0
    for character in number:
        if character in _DIGITS:
            digits = 10 * digits + _DIGITS[character]
        else:
            total, digits = total + (digits or 1) * _UNITS[character], 0
    return total + digits
