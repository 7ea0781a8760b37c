"""The files that make up the book, each with its corrections."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from ..batch.book import chapters_among
from ..corrections.applying import Applied, applied
from ..corrections.record import Record
from ..errors import CrfsegError, InputError, require_choice
from ..formats.opening.folders import Found
from ..plumbing.progress import progress_bar
from ..publishing.writing import FOR_BOOKS, Writing
from .choices import Choices
from .learning import Learning
from .notebook import Notebook
from .sheets import Sheets
from .shelf import Shelf

FORMATS = (*FOR_BOOKS, "names")
# The page has words for these.
BY_CHOICE, AS_EDITION, AS_WORD_LIST = "byChoice", "isEdition", "isWordList"


class Book:
    def __init__(
        self, shelf: Shelf, choices: Choices, sheets: Sheets, notebook: Notebook, learning: Learning
    ) -> None:
        self._shelf, self._choices, self._sheets, self._notebook = shelf, choices, sheets, notebook
        self._learning, self._no_chapters = learning, lru_cache(1)(_no_chapters)

    def left_out(self) -> dict[str, str]:
        """Return why each file that is no part of the book is not. A user's choice counts most."""
        chosen, contents = self._choices.chosen(), self._shelf.contents()
        paths = self._shelf.texts()
        files = tuple(
            (name, paths[name], contents[name].stamp) for name in contents if name in paths
        )
        reasons = dict(self._no_chapters(files, self._shelf.path))
        reasons |= {name: BY_CHOICE * is_out for name, is_out in chosen["left_out"].items()}
        reasons |= {chosen["like"]: AS_EDITION, chosen["words"]: AS_WORD_LIST}
        reasons |= {name: own.problem for name, own in contents.items() if own.problem}
        return {name: reasons[name] for name in contents if reasons.get(name)}

    def names(self) -> list[str]:
        left_out = self.left_out()
        return [name for name in self._shelf.texts() if name not in left_out]

    def corrected(
        self, names: list[str], shown: Any = None, *, with_names: bool = False
    ) -> Iterator[Applied]:
        """The file that is `shown` has the marks on the screen, which learning may hold back."""
        records, learnt = self._notebook.records(), self._learning.learnt()
        with progress_bar("files", len(names), " files", shown=False) as advance:
            for order in self._sheets.orders(names):
                if with_names:
                    order = order._replace(setting=order.setting._replace(names="found"))
                is_shown = shown and shown["name"] == order.name
                sheet = self._learning.sheet(order, None if is_shown else learnt)
                if is_shown and "chances" in shown:
                    proposed = np.array(shown["proposed"], np.uint8)
                    sheet = sheet.with_opinion(proposed, np.array(shown["chances"]))
                yield applied(sheet, records.get(order.name, Record()))
                advance(1)

    def export(
        self, name: str | None, format: str, vertical: bool = False, shown: Any = None
    ) -> tuple[str, bytes]:
        """Return a file's name and content. Without a `name`, it is the whole book.

        `shown` has the name and token of the sheet on the user's screen, which this must match.
        """
        require_choice("the format", format, ("text" if name else "model", *FORMATS))
        if shown and self._sheets.orders([shown["name"]])[0].token != shown["token"]:
            raise InputError("the file or a choice has just changed: look at it, and export again")
        path, names = PurePath(name or self._shelf.path.name or "book"), self.names()
        if format == "model":
            return f"{path.stem}.npz", self._learning.model_file()
        if not (name or names):
            raise InputError("there is no file to make a book of")
        writing, parts = _writing(format, vertical), []
        wanted = [name] if name else names
        for result, *_ in self.corrected(wanted, shown, with_names=writing.lists_names):
            try:
                parts.append(writing.written(result))
            except CrfsegError as error:
                raise InputError(f"{result.name}: {error}") from error
        if format == "text":
            return f"{path.stem}.corrected{path.suffix}", parts[0]
        return path.stem + writing.added_suffix, writing.bound(
            str(writing.format), path.stem, parts
        )


def _writing(format: str, vertical: bool) -> Writing:
    if format == "names":
        return Writing(table="names", book=True)
    vertical = bool(vertical) and format in ("docx", "html")
    return Writing(format=format, vertical=vertical, book=format != "text")


def _no_chapters(files: tuple[tuple[str, Path, Hashable], ...], folder: Path) -> dict[str, str]:
    """A Readme, and an edition that was exported into the folder, are told as `--book` does."""
    found = chapters_among((Found(path, name=name) for name, path, _ in files), folder)
    return {each.name: each.skipped for each in found if each.skipped}
