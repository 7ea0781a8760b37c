"""One column of a CSV or TSV file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from ..errors import InputError
from ..plumbing.arrays import to_codes
from .catalogue import Reading
from .layout import PARAGRAPH, Layout, at, to_spans

_ROWS_ABOVE_HEADER = 20
_HAN = re.compile("[\u3400-\u9fff]")


@dataclass(frozen=True)
class Table:
    delimiter: str
    names: list[str]
    column: int
    start: int  # where the first row of data begins

    @staticmethod
    def find(source: str, column: str | int | None, delimiters: str) -> "Table":
        """Find the header, which title rows may precede, and the column in it."""
        first = int(source.startswith("\ufeff"))
        tops = {d: list(islice(_rows(source, d, first), _ROWS_ABOVE_HEADER)) for d in delimiters}
        wanted = str("text" if column is None else column).strip().lower()
        for delimiter, rows in tops.items():
            for cells, _, end in rows:
                if wanted in (names := [cell.strip().lower() for cell in cells]) and (
                    len(cells) > 1 or _is_narrow(tops)
                ):
                    return Table(
                        delimiter, [cell.strip() for cell in cells], names.index(wanted), end
                    )
        delimiter = max(tops, key=lambda d: sum(len(cells) > 1 for cells, *_ in tops[d]))
        widest = max((len(cells) for cells, *_ in tops[delimiter]), default=1)
        cells, start, end = next(
            (row for row in tops[delimiter] if len(row[0]) == widest), ([""], first, first)
        )
        if wanted.isdecimal() or (column is None and widest == 1):
            index = int(wanted) - 1 if wanted.isdecimal() else 0
            if 0 <= index < widest:
                # A first cell as long as a clause is text, not the column's name.
                if len(_HAN.findall(cells[index])) > 4:
                    return Table(delimiter, [str(n + 1) for n in range(widest)], index, start)
                return Table(delimiter, cells, index, end)
        problem = (
            "name the column to read with --column"
            if column is None
            else f"it has no column {column}"
        )
        raise InputError(
            f"{problem}; its columns are {', '.join(cell[:20] for cell in cells[:20])}"
        )

    def records(self, source: str) -> Iterator[dict[str, str]]:
        """Yield each row by the header's names, with the chosen column as `text`."""
        for cells, *_ in _rows(source, self.delimiter, self.start):
            if len(cells) > self.column:
                yield dict(zip(self.names, cells, strict=False)) | {"text": cells[self.column]}


def _records(delimiters: str, source: str, reading: Reading) -> Iterator[dict[str, str]]:
    return Table.find(source, reading.column, delimiters).records(source)


def _read(delimiters: str, layout: Layout, reading: Reading) -> None:
    table = Table.find(layout.source, reading.column, delimiters)
    source, cell, delimiter = layout.source, _cell(table.delimiter), table.delimiter
    row = re.compile(
        rf"(?:(?:{cell}{delimiter}){{{table.column}}}({cell})|{cell})(?:{delimiter}{cell})*+(?:\r\n?|\n|\Z)"
    )
    cells = to_spans(found.span(1) for found in row.finditer(source, table.start) if found[1])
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
    """A quotation mark that is not closed at a cell's end is just a character."""
    return rf'(?>"(?:[^"]++|"")*+"(?![^{delimiter}\r\n])|[^{delimiter}\r\n]*+)'


def _rows(source: str, delimiter: str, start: int) -> Iterator[tuple[list[str], int, int]]:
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
                yield cells, start, found.end()
            cells, start = [], found.end()


def _is_narrow(tops: dict[str, list[tuple[list[str], int, int]]]) -> bool:
    """Whether a row of one cell can be the header, and not a title or another delimiter's row."""
    return any(all(len(cells) == 1 for cells, *_ in rows) for rows in tops.values())
