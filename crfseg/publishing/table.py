"""Rows as a CSV file that a spreadsheet opens as it is, or as JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from ..text.rows import FIELDS, Row

# What a spreadsheet would run as a formula, or turn into a date or another number.
_NOT_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|(?![1-9]\d{0,14}$)\d[\d\s.,:/eE+\-%]*$")
# Years are meant as numbers. Only several that begin with a minus would be taken for a formula.
_HARMLESS_YEARS = re.compile(r"-\d+|[\d ]*")


def to_csv(rows: Iterable[Row], fields: Sequence[str] = FIELDS) -> bytes:
    """The byte order mark is what tells Excel that it is UTF-8."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(fields)
    writer.writerows([_as_text(field, row[field]) for field in fields] for row in rows)
    return out.getvalue().encode("utf-8-sig", "backslashreplace")


def to_json_lines(rows: Iterable[Row]) -> bytes:
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return "".join(lines).encode("utf-8", "backslashreplace")


def _as_text(field: str, cell: Any) -> Any:
    if not isinstance(cell, str) or (field == "year" and _HARMLESS_YEARS.fullmatch(cell)):
        return cell
    return f"'{cell}" if _NOT_TEXT.match(cell) else cell
