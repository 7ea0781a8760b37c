"""The order of a book's files."""

import re
from pathlib import Path

_DIGITS = dict(zip("〇一二三四五六七八九", range(10), strict=True)) | {"零": 0}
_UNITS = {"十": 10, "廿": 20, "卅": 30, "百": 100, "千": 1000}
_PARTS = {"首": -1, "上": 1, "中": 2, "下": 3}
_NUMBER = re.compile(rf"(\d+|[{''.join([*_DIGITS, *_UNITS])}]+|[{''.join(_PARTS)}])")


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
