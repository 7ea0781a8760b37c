"""The files that make up the book, each with its corrections: for exporting and for learning."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

from ..batch.book import chapters_among
from ..corrections.applying import Applied, applied
from ..corrections.record import Record
from ..errors import CrfsegError, InputError, require_choice
from ..formats.opening.folders import Found
from ..plumbing.progress import progress_bar
from ..publishing.writing import FOR_BOOKS, Writing, to_part
from .choices import Choices
from .notebook import Notebook
from .sheets import Sheets
from .shelf import Shelf

BY_CHOICE, AS_EDITION = "byChoice", "isEdition"  # the page has words for these


class Book:
    def __init__(self, shelf: Shelf, choices: Choices, sheets: Sheets, notebook: Notebook) -> None:
        self._shelf, self._choices, self._sheets, self._notebook = shelf, choices, sheets, notebook
        self._no_chapters = lru_cache(1)(_no_chapters)

    def left_out(self) -> dict[str, str]:
        """Return why each file that is no part of the book is not. A user's choice counts most."""
        chosen, contents = self._choices.chosen(), self._shelf.contents()
        paths = self._shelf.texts()
        files = tuple(
            (name, paths[name], contents[name].stamp) for name in contents if name in paths
        )
        reasons = dict(self._no_chapters(files, self._shelf.path))
        reasons |= {name: BY_CHOICE * is_out for name, is_out in chosen["left_out"].items()}
        reasons[chosen["like"]] = AS_EDITION
        reasons |= {name: own.problem for name, own in contents.items() if own.problem}
        return {name: reasons[name] for name in contents if reasons.get(name)}

    def names(self) -> list[str]:
        left_out = self.left_out()
        return [name for name in self._shelf.texts() if name not in left_out]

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
        return path.stem + writing.added_suffix, writing.bound(format, path.stem, parts)


def _no_chapters(files: tuple[tuple[str, Path, Hashable], ...], folder: Path) -> dict[str, str]:
    """A Readme, and an edition that was exported into the folder, are told as `--book` does."""
    found = chapters_among((Found(path, name=name) for name, path, _ in files), folder)
    return {each.name: each.skipped for each in found if each.skipped}
