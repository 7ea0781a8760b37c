"""Sentences as a CSV file that a spreadsheet opens as it is."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from ..text.rows import FIELDS

# What a spreadsheet would run as a formula, or turn into a date or another number.
_NOT_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|(?![1-9]\d{0,14}$)\d[\d\s.,:/eE+\-%]*$")


def to_csv(rows: Iterable[dict[str, Any]]) -> bytes:
    """The byte order mark is what tells Excel that it is UTF-8."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(FIELDS)
    writer.writerows([_as_text(row[field]) for field in FIELDS] for row in rows)
    return out.getvalue().encode("utf-8-sig", "backslashreplace")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _NOT_TEXT.match(cell) else cell
