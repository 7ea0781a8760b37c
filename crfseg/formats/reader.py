"""From a source in any format to a Text."""

import re
from pathlib import PurePath

from ..options import Reading
from ..text.characters import MARK_FORMS, classify
from ..text.text import Text, locate
from . import json_lines, mandoku, tables, tei
from .layout import Layout
from .plain import read_plain
from .titles import seal_titles
from .wrapping import Judge

DELIMITERS = {"csv": ",;\t", "tsv": "\t,;"}
_SUFFIXES = {".xml": "tei", ".tei": "tei", ".csv": "csv", ".tsv": "tsv", ".tab": "tsv"}
_SUFFIXES |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")
_STRUCTURE = re.compile(r"[\n\r\v\f\x85\u2028\u2029<{¶#【\\]")
_JSON_SIGNS = re.compile(r'\ufeff?\s*\{\s*"')


def recognise(source: str, name: str, reading: Reading) -> str:
    """Return the format that the user named, or that the file's name or beginning shows."""
    if reading.input_format:
        return reading.input_format
    head = source[:2000]
    if not head.strip("\ufeff \r\n"):
        return "plain"
    if name and (suffix := PurePath(name).suffix.lower()) in _SUFFIXES:
        return _SUFFIXES[suffix]
    if tei.SIGNS.match(head):
        return "tei"
    if _JSON_SIGNS.match(head):
        return "jsonl"
    if ("¶" in head or "#" in head or "<pb:" in head) and mandoku.SIGNS.search(head):
        return "mandoku"
    # Without a name, as on standard input, only a column shows that it is a table.
    return "csv" if reading.column is not None and not PurePath(name).suffix else "plain"


def read_text(source: str, kind: str, reading: Reading, judge: Judge | None = None) -> Text:
    """`kind` is a format's name. The `judge` helps to tell wrapped lines from verse."""
    layout, classified = Layout(source), None
    if kind == "tei":
        tei.read_tei(layout)
    elif kind == "mandoku":
        mandoku.read_mandoku(layout, reading.lines)
    else:
        if kind == "jsonl":
            json_lines.read_json_lines(layout, field_of(reading))
        elif kind in DELIMITERS:
            tables.read_table(layout, tables.Table.find(source, reading.column, DELIMITERS[kind]))
        classified = read_plain(layout, reading.lines, judge)
    running, places = layout.running()
    text = layout.place(locate(running, *(classified or classify(running))), places)
    seal_titles(text, layout.title_spans)
    return text


def is_bare_line(source: str, reading: Reading) -> bool:
    """Whether `read_lines` reads this source as `read_text` would."""
    if reading.input_format is not None or reading.column is not None:
        return False
    # A mark that opens a line would be taken for the end of the line before it.
    return not _STRUCTURE.search(source) and (source[:1] or " ") not in MARK_FORMS


def read_lines(source: str) -> Text:
    """Read many bare lines at once, each as if it stood alone."""
    text = Text.parse(source)
    seal_titles(text, [], in_context=False)
    return text


def field_of(reading: Reading) -> str:
    return "text" if reading.column is None else str(reading.column)
