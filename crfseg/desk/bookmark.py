"""Where the reader was, and how they like the page. It is kept with the book, not the browser."""

import getpass
from contextlib import suppress
from typing import Any

from ..errors import InputError
from .shelf import Shelf

_FILE = "bookmark.json"


class Bookmark:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self.kept: dict[str, Any] = {"file": "", "cursors": {}, "settings": {}}
        with suppress(OSError):
            self.kept["settings"]["author"] = getpass.getuser()
        with suppress(InputError):  # it holds no work, so a damaged one is simply begun again
            self.kept |= shelf.read_json(_FILE)

    def keep(self, file: str, cursor: dict[str, Any] | None, settings: dict[str, Any]) -> None:
        cursors = self.kept["cursors"] | ({file: cursor} if cursor else {})
        self.kept = {"file": file, "cursors": cursors, "settings": settings}
        self._shelf.write(self._shelf.own(_FILE), self.kept)
