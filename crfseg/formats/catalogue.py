"""The one table of input formats. It imports no reader until that is needed: start-up counts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import Any

from ..errors import require_choice

LINE_CHOICES = ("wrapped", "paragraphs")
_HEAD = 2000


@dataclass(frozen=True)
class Format:
    """Each function is named as `module.function`, within this package."""

    name: str
    suffixes: tuple[str, ...] = ()
    signs: str = ""  # a pattern that the beginning of such a source has
    read: str = ""  # (layout, reading) says what in the source is markup
    holds_plain: bool = False  # whether what that leaves is read as plain text
    has_brackets: bool = True  # whether brackets in it set off notes
    records: str = ""  # (source, reading) yields its records, if each is a document of a corpus
    as_utf8: str = ""  # (source) keeps what it says about its own encoding true

    def function(self, role: str) -> Callable[..., Any] | None:
        module, _, name = getattr(self, role).partition(".")
        return getattr(import_module(f".{module}", __package__), name) if name else None


PLAIN = Format("plain", holds_plain=True)
FORMATS = {
    entry.name: entry
    for entry in (
        PLAIN,
        Format(
            "tei",
            (".xml", ".tei"),
            r"\A\ufeff?\s*<(?:\?xml|!DOCTYPE|(?:\w+:)?(?:TEI|teiCorpus)\b)",
            "tei.read_tei",
            as_utf8="tei.declare_utf8",
        ),
        Format(
            "jsonl",
            (".jsonl", ".ndjson", ".json"),
            r'\A\ufeff?\s*\{\s*"',
            "json_lines.read_json_lines",
            holds_plain=True,
            records="json_lines.json_records",
        ),
        Format(
            "mandoku",
            signs=r"(?m)mode: mandoku|^\ufeff?#\+(?:TITLE|PROPERTY):|^<pb:[^>]+>|¶\r?$",
            read="mandoku.read_mandoku",
            has_brackets=False,
        ),
        Format(
            "csv", (".csv",), read="tables.read_csv", holds_plain=True, records="tables.csv_records"
        ),
        Format(
            "tsv",
            (".tsv", ".tab"),
            read="tables.read_tsv",
            holds_plain=True,
            records="tables.tsv_records",
        ),
    )
}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read an input. What is left unset is told from the input itself."""

    encoding: str | None = None
    input_format: str | None = None
    column: str | int | None = None  # of a table, by name or from 1; or a field of JSON Lines
    lines: str | None = None  # whether a line's end is a paragraph's end

    def __post_init__(self) -> None:
        require_choice("the input format", self.input_format or PLAIN.name, tuple(FORMATS))
        require_choice("lines", self.lines or "wrapped", LINE_CHOICES)


def recognise(source: str, name: str, reading: Reading) -> Format:
    """Return the format that the user named, or that the file's name or beginning shows."""
    if reading.input_format:
        return FORMATS[reading.input_format]
    head, suffix = source[:_HEAD], PurePath(name).suffix.lower() if name else ""
    if not head.strip("\ufeff \r\n"):
        return PLAIN
    for entry in FORMATS.values():
        if suffix in entry.suffixes:
            return entry
    for entry in FORMATS.values():
        if entry.signs and re.search(entry.signs, head):
            return entry
    # Without a name, as on standard input, only a column shows that it is a table.
    return FORMATS["csv"] if reading.column is not None and not suffix else PLAIN
