"""The outputs of one run: what is done already, what may be overwritten, and what went wrong."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..errors import CrfsegError, InputError
from ..formats.opening.folders import Found, read_bytes
from ..plumbing.files import describe, replacing
from ..publishing.writing import Writing
from .book import natural_order
from .job import Converted, Corrections
from .journal import Journal, checksum
from .plan import Inputs

_NOT_OURS = "{} was edited, or was not written by crfseg: use --force to overwrite it"


@dataclass
class Summary:
    written: int = 0
    unchanged: int = 0  # their results were there already
    skipped: dict[Path, str] = field(default_factory=dict)  # each with its cause
    failed: dict[Path, str] = field(default_factory=dict)
    remarks: dict[Path, str] = field(default_factory=dict)  # on some that were written
    asked: str = ""  # what became of a language model's answers

    def count(self) -> int:
        return self.written + self.unchanged + len(self.skipped) + len(self.failed)


class Item(NamedTuple):
    source: Path
    name: str  # as a table of sentences cites it
    target: Path
    data: bytes
    origin: str  # the digest of the source and the settings
    corrections: Corrections = None


@dataclass
class Outputs:
    settings: str  # the job's digest
    inputs: Inputs
    force: bool
    for_book: bool = False
    corrections_of: Callable[[Path], Corrections] = lambda _: None
    journal: Journal = field(default_factory=Journal)
    summary: Summary = field(default_factory=Summary)

    def groups(
        self, planned: Iterable[tuple[Found, Path]], most_files: int, most_bytes: int
    ) -> Iterator[list[Item]]:
        """Yield the sources that are still to be done, in groups for the model."""
        items, size = [], 0
        for found, target in planned:
            if found.skipped:
                self.summary.skipped[found.path] = found.skipped
            elif found.failed:
                self.summary.failed[found.path] = found.failed
            elif item := self._pending(found, target):
                items.append(item)
                size += len(item.data)
                if size >= most_bytes or len(items) >= most_files:
                    yield items
                    items, size = [], 0
        if items:
            yield items

    def store(self, items: list[Item], results: list[Converted | CrfsegError]) -> None:
        ready, folder = [], None
        for item, result in zip(items, results, strict=True):
            try:
                if isinstance(result, CrfsegError):
                    raise result
                must_write = self._must_write(item.target, result.data)
                if item.target.parent != folder:
                    item.target.parent.mkdir(parents=True, exist_ok=True)
                    folder = item.target.parent
                done = item if result.is_final else item._replace(origin="unfinished")
                ready.append((done, result.data, must_write))
                if result.remark:
                    self.summary.remarks[item.source] = result.remark
            except (CrfsegError, OSError) as error:
                self._fail(item, error)
        self.journal.record(
            (item.target, data, item.origin)
            for item, data, _ in ready
            if item.target.is_file() or not item.target.exists()
        )
        for item, data, must_write in ready:
            try:
                if must_write:
                    with replacing(item.target, repeatable=True) as file:
                        file.write(data)
                self.summary.written += must_write
                self.summary.unchanged += not must_write
            except OSError as error:
                self._fail(item, error)

    def _fail(self, item: Item, error: Exception) -> None:
        cause = f"cannot write {item.target}: " * isinstance(error, OSError)
        self.summary.failed[item.source] = cause + describe(error)

    def store_book(
        self,
        writing: Writing,
        title: str,
        target: Path,
        parts: list[tuple[Item, Converted | CrfsegError]],
    ) -> None:
        """A book that lacks a file is not written: nobody would see what is missing from it."""
        chapters = []
        for item, result in sorted(parts, key=lambda part: natural_order(part[0].source)):
            if isinstance(result, CrfsegError):
                self._fail(item, result)
            else:
                chapters.append(result.data)
                self.summary.remarks |= {item.source: result.remark} if result.remark else {}
        if not (self.summary.failed or chapters):
            raise InputError("there is no file to make a book of")
        if not self.summary.failed:
            data = writing.bound(writing.format_for((), False), title, chapters)
            self.store([Item(target, "", target, b"", "book")], [Converted(data, "")])

    def _pending(self, found: Found, target: Path) -> Item | None:
        """Read a source, unless its result is up to date or it fails."""
        try:
            data, corrections = read_bytes(found.path), self.corrections_of(found.path)
            settings = self.settings + (corrections.digest if corrections else "")
            origin = checksum(os.fsencode(f"{settings}{checksum(data)}{found.name}"))
            is_done = not self.for_book and target.is_file() and target not in self.inputs
            if is_done and self.journal.origin_of(target, target.read_bytes()) == origin:
                self.summary.unchanged += 1
                return None
            return Item(found.path, found.name, target, data, origin, corrections)
        except (InputError, OSError) as error:
            self.summary.failed[found.path] = describe(error)
            return None

    def _must_write(self, target: Path, result: bytes) -> bool:
        """Asked at the last moment, since the user may be editing while we run."""
        if not target.is_file():
            return True
        old = target.read_bytes()
        # An earlier book may lie in the folder that it was made of.
        if target in self.inputs and not (self.for_book and self.journal.origin_of(target, old)):
            raise InputError(f"its output {target} is also an input")
        if old not in (result, b"") and not self.force and not self.journal.origin_of(target, old):
            raise InputError(_NOT_OURS.format(target))
        return old != result
