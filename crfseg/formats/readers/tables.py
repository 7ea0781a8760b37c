"""One column of a CSV or TSV file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple, cast

import numpy as np

from ...errors import InputError
from ...plumbing.arrays import to_codes
from ..catalogue import Reading
from ..layout import PARAGRAPH, Layout, Ranges, at, line_number, to_ranges
from ..reasons import Reason

_ROWS_ABOVE_HEADER, _LONGEST_NAME = 20, 4
# A header may itself begin with #, as in "#,text" or "# id<TAB>text".
_COMMENTS = re.compile(r"\ufeff?(?:#(?![,;]|[^\r\n]*\t)[^\r\n]*+[\r\n]++)*+")
_HAN = re.compile("[\u3400-\u9fff]")


class Row(NamedTuple):
    cells: list[str]
    start: int
    end: int


@dataclass(frozen=True)
class Table:
    delimiter: str
    names: list[str]
    column: int
    start: int  # where the first row of data begins

    @staticmethod
    def find(source: str, column: str | int | None, delimiters: str) -> Table:
        """Find the header, which titles and comments may precede, and the column in it."""
        first = cast(re.Match[str], _COMMENTS.match(source)).end()
        tops = {d: list(islice(rows_of(source, d, first), _ROWS_ABOVE_HEADER)) for d in delimiters}
        delimiter = max(tops, key=lambda d: sum(len(row.cells) > 1 for row in tops[d]))
        widths = Counter(len(row.cells) for row in tops[delimiter])
        width = max(widths, key=lambda width: (width > 1, widths[width], width), default=1)
        rows = [row for row in tops[delimiter] if len(row.cells) == width] or [
            Row([""], first, first)
        ]
        wanted = str("text" if column is None else column).strip().lower()
        if not wanted.isdecimal():
            for sign, candidates in tops.items():
                for cells, _, end in candidates:
                    names = [cell.strip().lower() for cell in cells]
                    if wanted in names and (len(cells) > 1 or _is_narrow(tops)):
                        return Table(
                            sign, [cell.strip() for cell in cells], names.index(wanted), end
                        )
        cells, start, end = rows[0]
        index = (
            int(wanted) - 1 if wanted.isdecimal() else 0 if column is None and width == 1 else -1
        )
        if wanted.isdecimal() and index >= width and wanted in cells:  # a year, perhaps
            return Table(delimiter, cells, cells.index(wanted), end)
        if 0 <= index < width:
            if _is_header(rows, index):
                return Table(delimiter, cells, index, end)
            return Table(delimiter, [str(n + 1) for n in range(width)], index, start)
        problem = (
            "name the column to read with --column"
            if column is None
            else f"it has no column {column}"
        )
        raise InputError(
            f"{problem}; its columns are {', '.join(cell[:20] for cell in cells[:20])}"
        )

    def cells(self, source: str) -> Ranges:
        """Return the ranges of the chosen column. A row that cannot be told apart is refused."""
        cell, delimiter, after = (
            _cell(self.delimiter),
            self.delimiter,
            len(self.names) - self.column - 1,
        )
        row = re.compile(
            rf"(?:(?:{cell}{delimiter}){{{self.column}}}({cell})(?:{delimiter}{cell}){{0,{after}}}+|{cell})"
            rf"((?:{delimiter}{cell})*+)(?:\r\n?|\n|\Z)"
        )
        ranges = []
        for found in row.finditer(source, self.start):
            if found[2] and found[1] is not None and _HAN.search(found[2]):
                raise InputError(
                    f"line {line_number(source, found.start())} has more cells than the table has "
                    f"columns: put a text with {delimiter!r} in it between quotation marks"
                )
            if found[1]:
                ranges.append(found.span(1))
        return to_ranges(ranges)

    def records(self, source: str) -> Iterator[dict[str, str]]:
        """Yield each row by the header's names, with the chosen column as `text`."""
        self.cells(source)
        for cells, *_ in rows_of(source, self.delimiter, self.start):
            if len(cells) > self.column:
                yield dict(zip(self.names, cells, strict=False)) | {"text": cells[self.column]}


def _records(delimiters: str, source: str, reading: Reading) -> Iterator[dict[str, str]]:
    return Table.find(source, reading.column, delimiters).records(source)


def _read(delimiters: str, layout: Layout, reading: Reading) -> None:
    source = layout.source
    table = Table.find(source, reading.column, delimiters)
    cells = table.cells(source)
    layout.explain(to_ranges([(0, table.start)]), Reason.METADATA)
    codes = to_codes(source)
    quoted = (
        (codes[cells[0]] == ord('"'))
        & (codes[cells[1] - 1] == ord('"'))
        & (cells[1] - cells[0] > 1)
    )
    cells = cells + np.stack([quoted, -1 * quoted])
    layout.show_only(cells)
    layout.stand_in(at(cells[1][cells[1] < len(source)]), PARAGRAPH)


read_csv, csv_records = partial(_read, ",;\t"), partial(_records, ",;\t")
read_tsv, tsv_records = partial(_read, "\t,;"), partial(_records, "\t,;")


def _cell(delimiter: str) -> str:
    """A quotation mark that is not closed at a cell's end is just a character, as a ditto mark is.

    One that fills its cell is a ditto mark too, unless it opens a text that ends on the same line.
    """
    edge = rf"[{delimiter}\r\n]"
    ditto = (
        rf'"(?={edge})'
        if delimiter == "\t"
        else rf'"(?={edge})(?=[^"\r\n]*+[\r\n][^"]*+(?<={edge})")'
    )
    ditto = rf'{ditto}(?![\r\n][^"]*+(?<!{edge})")'
    return rf'(?>{ditto}|"(?:[^"]++|"")*+"(?![^{delimiter}\r\n])|[^{delimiter}\r\n]*+)'


def _is_header(rows: list[Row], column: int) -> bool:
    """A header has a name above a column of numbers, or else a name too short to be a text."""
    for first, *rest in zip(*(row.cells for row in rows), strict=True):
        if rest and all(cell.strip().isdecimal() for cell in rest):
            return not first.strip().isdecimal()
    return len(_HAN.findall(rows[0].cells[column])) <= _LONGEST_NAME


def rows_of(source: str, delimiter: str, start: int) -> Iterator[Row]:
    """Yield each row's cells, start and end. The csv module cannot tell where in the text it is."""
    cells: list[str] = []
    for found in re.compile(rf"({_cell(delimiter)})({delimiter}|\r\n?|\n|\Z)").finditer(
        source, start
    ):
        cell = found[1]
        cells.append(
            cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
        )
        if found[2] != delimiter:
            if any(cells):
                yield Row(cells, start, found.end())
            cells, start = [], found.end()


def _is_narrow(tops: dict[str, list[Row]]) -> bool:
    """Whether a row of one cell can be the header, and not a title or another delimiter's row."""
    return any(all(len(cells) == 1 for cells, *_ in rows) for rows in tops.values())
