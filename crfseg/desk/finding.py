"""What the page needs to search the book, and to offer a correction at its like places."""

from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..api import load
from ..corrections.decisions import CHECKED, HEADING, MARK
from ..corrections.drafts import Draft
from ..corrections.sheet import fixed_gaps, heading_mask
from ..formats.opening.folders import read_bytes
from ..options import Options
from ..plumbing.arrays import Array
from ..sources import Source
from .book import Book
from .notebook import Notebook
from .sheets import Sheets
from .shelf import Shelf


class Finding:
    def __init__(self, shelf: Shelf, sheets: Sheets, notebook: Notebook, book: Book) -> None:
        self._shelf, self._sheets, self._notebook, self._book = shelf, sheets, notebook, book
        self._layouts = lru_cache(1024)(_layout)

    def index(self, known: dict[str, str]) -> list[dict[str, Any]]:
        """Return the book's files. The page does the searching, and keeps those that it knows."""
        contents, files = self._shelf.contents(), []
        for name in (name for name in self._book.names() if name in contents):
            own = contents[name]
            file: dict[str, Any] = {"name": name, "stamp": repr(own.stamp)}
            if known.get(name) != file["stamp"]:
                file |= {"draft": own.draft.digest, "lines": own.draft.lines, "pages": own.pages}
                file["order"] = None if own.order is None else own.order.tolist()
            files.append(file)
        return files

    def open_gaps(self, files: list[dict[str, Any]], ending: bool) -> list[dict[str, Any]]:
        """Of the gaps of each file, return those that nobody has settled, and its bundle.

        With `ending` they must end a passage, and otherwise they must not.
        """
        homes, records, found = self._notebook.homes(), self._notebook.records(), []
        for file, order in zip(files, self._sheets.orders([f["name"] for f in files]), strict=True):
            draft, is_last, is_closed = self._layouts(order.path, order.stamp, order.column)
            is_closed = is_closed | (is_last != ending)
            for piece in records[order.name].placed(draft)[0] if order.name in records else ():
                if piece.kind in (MARK, CHECKED) or (piece.kind == HEADING and piece.value):
                    is_closed[piece.first : piece.last + 1] = True
            # The numbers of a draft that has just changed would name other characters.
            gaps = np.array(file["gaps"] if file["draft"] == draft.digest else [], int)
            bundle = self._notebook.bundle_for(order.name, draft.digest, homes.get(order.name, []))
            found.append(file | {"gaps": gaps[~is_closed[gaps]].tolist(), "bundle": bundle})
        return found


def _layout(path: Path, _stamp: Hashable, column: str | None) -> tuple[Draft, Array, Array]:
    """It takes a model to tell paragraphs and headings, and for a whole book only a quick one."""
    options = Options(column=column)
    result = load("fast").segment_source(Source(read_bytes(path), path.name), options)
    passages = result.parsed.passages
    is_last = np.zeros(passages.size, bool)
    is_last[passages.lasts] = True
    is_closed = (passages.marks > 0) | heading_mask(result.parsed) | fixed_gaps(result, options)
    return Draft.of(passages), is_last, is_closed
