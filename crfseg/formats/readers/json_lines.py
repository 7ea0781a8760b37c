"""One field of each record in JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...errors import InputError
from ...plumbing.arrays import run_starts, to_codes
from ..catalogue import Reading
from ..layout import PARAGRAPH, Layout, Ranges, at, line_number, to_ranges

_LINE = re.compile(r"[^\s\ufeff][^\r\n]*")  # a JSON string may hold a raw U+2028
_STRING = r'"(?:[^"\\]++|\\.)*+"'
TOKEN = re.compile(rf"({_STRING})(?:\s*:\s*({_STRING})?)?|([{{\[])|[}}\]]")
_SHORT_ESCAPES = np.arange(128)
_SHORT_ESCAPES[to_codes("bfnrt")] = to_codes("\b\f\n\r\t")


def _records(source: str, field: str) -> Iterator[tuple[dict[str, Any], re.Match[str]]]:
    """Yield each record that has a string in `field`, with its line. The field may be null."""
    seen, fields = False, None
    for line in _LINE.finditer(source):
        try:
            record = json.loads(line[0])
        except ValueError, RecursionError:
            record = None
        if not isinstance(record, dict):
            raise InputError(f"line {line_number(source, line.start())} is not a JSON record")
        fields = fields or list(record)
        if isinstance(record.get(field), str):
            seen = True
            yield record, line
        elif record.get(field) is not None:
            raise InputError(
                f"line {line_number(source, line.start())} has no string in its field {field}"
            )
    if fields and not seen:
        raise InputError(
            f"no record has a field {field}: name one of {', '.join(fields[:20])} with --column"
        )


def json_records(source: str, reading: Reading) -> Iterator[dict[str, Any]]:
    """Yield each record, with the chosen field as `text`."""
    field = field_of(reading)
    return (record | {"text": record[field]} for record, _ in _records(source, field))


def read_json_lines(layout: Layout, reading: Reading) -> None:
    source, field = layout.source, field_of(reading)
    show_strings(
        layout, to_ranges(_locate(source, line, field) for _, line in _records(source, field))
    )


def show_strings(layout: Layout, values: Ranges) -> None:
    layout.show_only(values)
    if "\\" in layout.source:
        _read_escapes(layout)
    layout.stand_in(at(values[1]), PARAGRAPH)


def field_of(reading: Reading) -> str:
    return "text" if reading.column is None else str(reading.column)


def key_of(token: re.Match[str]) -> str:
    return json.loads(token[1]) if "\\" in token[1] else token[1][1:-1]


def _locate(source: str, line: re.Match[str], field: str) -> tuple[int, int]:
    """Of two equal keys, the last counts, as it does for `json`."""
    depth, span = 0, (0, 0)
    for token in TOKEN.finditer(source, *line.span()):
        key, start = token[1], token.start(2)
        if key is None:
            depth += 1 if token[3] else -1
        elif depth == 1 and start > 0 and key_of(token) == field:
            span = start + 1, token.end(2) - 1
    return span


def _read_escapes(layout: Layout) -> None:
    codes = to_codes(layout.source)
    slashes = np.flatnonzero(codes == ord("\\"))
    # In a run of backslashes, every second one is itself escaped.
    runs = run_starts(slashes - np.arange(len(slashes)))
    starts = slashes[
        (slashes - np.repeat(slashes[runs], np.diff(runs, append=len(slashes)))) % 2 == 0
    ]
    letters = codes[starts + 1]
    values, is_long = _SHORT_ESCAPES[letters], letters == ord("u")
    ends = starts + np.where(is_long, 6, 2)
    digits = codes[starts[is_long, None] + np.arange(2, 6)]
    values[is_long] = ((digits & 15) + 9 * (digits >> 6)) @ np.array([4096, 256, 16, 1])
    pairs = np.flatnonzero(
        (values[:-1] >> 10 == 0x36) & (values[1:] >> 10 == 0x37) & (ends[:-1] == starts[1:])
    )
    values[pairs] = 0x10000 + ((values[pairs] & 1023) << 10 | values[pairs + 1] & 1023)
    ends[pairs] += 6
    layout.unescape(np.delete([starts, ends], pairs + 1, axis=1), np.delete(values, pairs + 1))
