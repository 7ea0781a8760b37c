"""A desk's folder as it is on disk: its files, what they say, and the record of each.

The desk and `--corrections` both read it through this. Reading changes nothing.
"""

import json
import os
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import CrfsegError, InputError
from ..formats.opening.folders import read_bytes, walk
from ..formats.opening.source_files import SourceFile
from ..formats.reading import read_edition
from ..options import Options
from ..plumbing.arrays import Array
from ..plumbing.files import describe, stamp_of
from ..plumbing.progress import progress_bar
from ..text.text import Text
from .drafts import Draft
from .ledger import Bundle, Ledger
from .matching import homes

OWN_FOLDER, ADDED, CHOICES = ".crfseg-desk", "added", "choices.json"
ADDED_PREFIX = "+/"


@dataclass(frozen=True)
class Contents:
    """What a file says, with its characters numbered as in a sheet. It takes no model to find."""

    stamp: Hashable
    draft: Draft
    order: Array | None  # in which a reader meets the characters, if there are notes
    pages: list[tuple[int, str]]
    problem: str = ""  # why it has no characters


class DeskFolder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise InputError(f"{path} is not a folder")
        self.path = path.resolve()
        self._contents: dict[str, Contents] = {}

    @cached_property
    def ledger(self) -> Ledger:
        for folder in ("drafts", "corrections", "history.jsonl"):
            self.own(folder)
        return Ledger(self.own())

    def own(self, *parts: str) -> Path:
        path = self.path.joinpath(OWN_FOLDER, *parts)
        if path.resolve() != path:
            raise InputError(f"{OWN_FOLDER} must not be or hold a link")
        return path

    def read_json(self, name: str) -> dict[str, Any]:
        """A missing file is empty. A damaged one is never overwritten in silence."""
        path = self.own(name)
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except ValueError, TypeError:
            raise InputError(f"{OWN_FOLDER}/{name} is damaged: mend or remove it") from None

    def files(self) -> dict[str, Path]:
        """The names of those that were added at the desk begin with +/."""
        added = self._below(self.own(ADDED))
        return self._below(self.path) | {ADDED_PREFIX + name: path for name, path in added.items()}

    def texts(self) -> dict[str, Path]:
        return {name: path for name, path in self.files().items() if path.suffix != ".npz"}

    def contents(self) -> dict[str, Contents]:
        """Only the files that have changed are read again."""
        paths, columns = self.texts(), self.read_json(CHOICES).get("columns", {})
        contents = {}
        with progress_bar("reading", len(paths), " files", shown=False) as advance:
            for name, path in paths.items():
                known, stamp = self._contents.get(name), (stamp_of(path), columns.get(name))
                is_known = known and known.stamp == stamp
                contents[name] = known if known and is_known else _read(path, stamp)
                advance(1)
        self._contents = contents
        return contents

    def homes(self, contents: dict[str, Contents]) -> dict[str, list[Bundle]]:
        drafts = {name: each.draft for name, each in contents.items() if not each.problem}
        return homes(self.ledger, drafts)

    def _below(self, folder: Path) -> dict[str, Path]:
        found = (each for each in walk(folder) if not (each.skipped or each.failed))
        inside = os.path.join(self.path, "")  # noqa: PTH118 - a page asks each second
        return {e.name: e.path for e in found if os.path.realpath(e.path).startswith(inside)}


def page_starts(text: Text) -> list[tuple[int, str]]:
    firsts = text.first_read_from(text.matter.page_starts).tolist()
    return list(zip(firsts, text.matter.page_labels, strict=True))


def _read(path: Path, stamp: tuple[Hashable, str | None]) -> Contents:
    options = Options(column=stamp[1])
    try:
        file = SourceFile.open(read_bytes(path), path.name, options)
        text = read_edition(file.source, file.format, options)
        if not text.passages.size:
            raise InputError("it has no Chinese text")
    except (CrfsegError, OSError) as error:
        return Contents(stamp, Draft(""), None, [], describe(error))
    order = text.reading_order() if text.notes else None
    return Contents(stamp, Draft.of(text.passages), order, page_starts(text))
