"""The machine's marks for each file, made again only when something that they rest on changes."""

import hashlib
from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..corrections.sheet import Sheet
from ..errors import CrfsegError, InputError
from ..formats.opening.folders import read_bytes
from ..formats.opening.source_files import SourceFile
from ..plumbing.files import stamp_of
from ..review.proofreading import sheet_for_page
from .choices import Choices, Setting
from .shelf import Shelf


class Order(NamedTuple):
    """All that decides a sheet."""

    name: str
    path: Path
    stamp: Hashable
    column: str | None
    setting: Setting

    @property
    def token(self) -> str:
        """A page holds this, and so learns when what it shows is out of date."""
        return hashlib.sha256(repr(self).encode(errors="replace")).hexdigest()[:16]


class Sheets:
    def __init__(self, shelf: Shelf, choices: Choices) -> None:
        self._shelf, self._choices = shelf, choices
        self.made = lru_cache(8)(self._make)

    def orders(self, names: list[str]) -> list[Order]:
        paths, chosen = self._shelf.texts(), self._choices.chosen()
        setting, orders = self._choices.setting(chosen), []
        for name in names:
            path = paths[name] if name in list(paths) else self._shelf.path_of(name)
            orders.append(Order(name, path, stamp_of(path), chosen["columns"].get(name), setting))
        return orders

    def _make(self, order: Order) -> Sheet:
        segmenter, options, editions, _ = self._choices.tools(order.setting)
        options = replace(options, column=order.column)
        try:
            file = SourceFile.open(read_bytes(order.path), order.name, options)
            return sheet_for_page(file, segmenter, options, editions)
        except CrfsegError as error:
            raise InputError(f"{order.name}: {error}") from error
