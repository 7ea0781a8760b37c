"""The files that make up the book, each with its corrections: for exporting and for learning."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from ..corrections.applying import Applied, applied
from ..corrections.record import Record
from ..errors import CrfsegError, InputError, require_choice
from ..plumbing.progress import progress_bar
from ..publishing.writing import FOR_BOOKS, Writing, to_part
from .choices import Choices
from .notebook import Notebook
from .sheets import Sheets
from .shelf import Shelf


class Book:
    def __init__(self, shelf: Shelf, choices: Choices, sheets: Sheets, notebook: Notebook) -> None:
        self._shelf, self._choices, self._sheets, self._notebook = shelf, choices, sheets, notebook

    def names(self) -> list[str]:
        """It has every file with Chinese text, but those left out and the edition to follow."""
        chosen = self._choices.chosen()
        return [
            name
            for name, contents in self._shelf.contents().items()
            if not (contents.problem or name == chosen["like"] or name in chosen["left_out"])
        ]

    def corrected(self, names: list[str]) -> Iterator[Applied]:
        orders, records = self._sheets.orders(names), self._notebook.records()
        with progress_bar("files", len(names), " files", shown=False) as advance:
            for order in orders:
                yield applied(self._sheets.made(order), records.get(order.name, Record()))
                advance(1)

    def export(
        self, name: str | None, format: str, vertical: bool = False, shown: Any = None
    ) -> tuple[str, bytes]:
        """Return a file's name and content. Without a `name`, it is the whole book.

        `shown` has the name and token of the sheet on the user's screen, which this must match.
        """
        require_choice("the format", format, ("text", *FOR_BOOKS) if name else FOR_BOOKS)
        if shown and self._sheets.orders([shown["name"]])[0].token != shown["token"]:
            raise InputError("the file or a choice has just changed: look at it, and export again")
        path, names = PurePath(name or self._shelf.path.name or "book"), self.names()
        if not (name or names):
            raise InputError("there is no file to make a book of")
        parts = []
        for result, *_ in self.corrected([name] if name else names):
            try:
                parts.append(result.to_bytes() if format == "text" else to_part(result, format))
            except CrfsegError as error:
                raise InputError(f"{result.name}: {error}") from error
        if format == "text":
            return f"{path.stem}.corrected{path.suffix}", parts[0]
        writing = Writing(format=format, vertical=bool(vertical) and format in ("docx", "html"))
        return f"{path.stem}.{format}", writing.bound(format, path.stem, parts)
