"""In which format a result is written, and the bytes of each."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, require_choice
from ..options import OUTPUT_FORMATS
from ..text.name_rows import COUNT_FIELDS, NAME_FIELDS, counted
from ..text.rows import FIELDS
from ..text.segmentation import Segmentation

# What a result's name adds to its source's, where it is not the source with marks.
SUFFIXES = {"text": "", "sentences": ".sentences.txt", "tei": ".tei.xml"}
SUFFIXES |= {name: f".{name}" for name in OUTPUT_FORMATS if name not in SUFFIXES}
FOR_BOOKS = ("docx", "html", "csv", "tei")
EDITIONS = ("docx", "html", "tei")
_FIELDS = {"sentences": FIELDS, "names": NAME_FIELDS, "counts": COUNT_FIELDS}
_NAMED_BY_SUFFIX = {f".{name}": name for name in ("jsonl", "docx", "html", "csv")} | {
    ".htm": "html"
}
_NEVER_MADE = (".pdf", ".doc", ".rtf", ".odt", ".xls", ".xlsx", ".epub")


@dataclass(frozen=True, kw_only=True)
class Writing:
    """How to write a result."""

    format: str | None = None  # by default what the output's name says, or else "text"
    track_changes: bool = False
    vertical: bool = False
    book: bool = False  # whether all results go into one file
    title: str | None = None  # of a reading edition; by default, what its sources call it
    table: str = "sentences"  # what the rows are; "counts" has each distinct name once
    suffix: str = ""  # of the output file, if the user named one

    def __post_init__(self) -> None:
        require_choice("the format", self.format or "text", OUTPUT_FORMATS)
        named = _NAMED_BY_SUFFIX.get(self.suffix)
        require_choice("the table", self.table, tuple(_FIELDS))
        if self.lists_names:
            object.__setattr__(self, "format", self.format or named or "csv")
            if self.format not in ("csv", "jsonl"):
                raise InputError("a table of names is a .csv or a .jsonl file")
        if self.format not in (None, "text", named) and (
            named
            or self.suffix in _NEVER_MADE
            or (self.suffix == ".txt" and self.format in FOR_BOOKS and not self.lists_names)
        ):
            raise InputError(f"--format {self.format} does not go into a {self.suffix} file")
        if self.book and (self.format or named) not in FOR_BOOKS and not self.lists_names:
            raise InputError("--book makes one .docx, .html or .csv file: name one with -o")
        if self.vertical and (self.format or named) not in ("docx", "html"):
            raise InputError("--vertical is for a reading edition: --format docx or html")
        if self.title is not None and not self.is_edition:
            raise InputError("--title is for a reading edition: --format docx, html or tei")
        if self.title and re.search(r"[\0-\x1f\ud800-\udfff\ufffe\uffff]", self.title):
            raise InputError("--title must be one line of text")
        if self.track_changes and (self.format not in (None, "text") or self.book or self.vertical):
            raise InputError("--track-changes is for a Word file that keeps its own form")

    @property
    def lists_names(self) -> bool:
        return self.table != "sentences"

    @property
    def is_edition(self) -> bool:
        return (self.format or _NAMED_BY_SUFFIX.get(self.suffix)) in EDITIONS

    @property
    def added_suffix(self) -> str:
        """What a result's name adds to its source's, in a folder of results."""
        return f".{self.table}" * self.lists_names + SUFFIXES[self.format or "text"]

    def format_for(self, own_suffixes: Sequence[str], is_zip: bool) -> str:
        """Return the format in which to write a source that has these suffixes of its own."""
        named = _NAMED_BY_SUFFIX.get(self.suffix)
        if self.format not in (None, "text"):
            return str(self.format)
        if (
            named
            and self.format is None
            and (self.book or self.vertical or self.title or self.suffix not in own_suffixes)
        ):
            return named
        if self.suffix not in ("", *own_suffixes) and (
            named or is_zip or self.suffix in _NEVER_MADE
        ):
            raise InputError(
                f"its result is no {self.suffix} file: name another, or give a --format"
            )
        return "text"

    def written(self, result: Segmentation) -> Any:
        """Return the bytes of a result's file or, in a book, its part."""
        format = self.format_for(*result.file.naming())
        if format == "text" or self.track_changes:
            return result.to_bytes(track_changes=self.track_changes)
        if format in FOR_BOOKS or self.lists_names:
            part = self.part(result, format)
            return part if self.book else self.bound(format, "", [part])
        lines = result.sentences if format == "sentences" else _stand_off(result)
        return "".join(f"{line}\n" for line in lines).encode("utf-8", "backslashreplace")

    def part(self, result: Segmentation, format: str) -> Any:
        """Return what a result adds to a book: rows for a table, or else a chapter."""
        from .chapters import to_chapter

        if self.lists_names:
            return result.names()
        return result.rows() if format == "csv" else to_chapter(result, in_detail=format == "tei")

    def bound(self, format: str, title: str, parts: list[Any]) -> bytes:
        """Return one file of the parts that `part` gave. `title` is that of their folder."""
        from . import contents, table, tei, web, word

        if format not in EDITIONS:
            rows = [row for rows in parts for row in rows]
            rows = counted(rows) if self.table == "counts" else rows
            return (
                table.to_csv(rows, _FIELDS[self.table])
                if format == "csv"
                else table.to_json_lines(rows)
            )
        title = self.title or contents.book_title(parts, title)
        if format == "tei":
            return tei.to_tei(title, parts)
        write = word.to_docx if format == "docx" else web.to_html
        return write(title, parts, vertical=self.vertical)


def _stand_off(result: Segmentation) -> list[str]:
    changes = result.changes
    origins = [""] * len(changes)
    if result.loans:
        origins = [f', "from": {json.dumps(name, ensure_ascii=False)}' for name in result.origins]
    return [
        f'{{"offset": {offset}, "mark": "{mark}", "probability": {probability:.3f}{origin}}}'
        for (offset, mark, probability), origin in zip(changes, origins, strict=True)
    ]
