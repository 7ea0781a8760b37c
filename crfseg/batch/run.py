"""Punctuating files: what is done already, what may be overwritten, and what went wrong."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..api import ModelLike, load
from ..errors import CrfsegError, InputError
from ..formats.opening.folders import Found, read_bytes, read_stream
from ..options import Options
from ..plumbing.files import PathLike, describe, replacing, require_output
from ..plumbing.progress import progress_bar
from ..plumbing.workers import run_tasks
from .book import natural_order
from .job import SUFFIXES, Converted, Job, Writing
from .journal import Journal, checksum
from .plan import Inputs, plan, plan_book

# Small files are punctuated together, up to this many files, or bytes for each kind of model.
GROUP_FILES, GROUP_BYTES = 500, {"crf": 2_000_000, "lstm": 300_000}
_WRITING = ("format", "track_changes", "vertical", "book")
_NOT_OURS = "{} was edited, or was not written by crfseg: use --force to overwrite it"


@dataclass
class Summary:
    written: int = 0
    unchanged: int = 0  # their results were there already
    skipped: dict[Path, str] = field(default_factory=dict)  # each with its cause
    failed: dict[Path, str] = field(default_factory=dict)
    remarks: dict[Path, str] = field(default_factory=dict)  # on some that were written

    def count(self) -> int:
        return self.written + self.unchanged + len(self.skipped) + len(self.failed)


class Item(NamedTuple):
    source: Path
    name: str  # as a table of sentences cites it
    target: Path
    data: bytes
    origin: str  # the digest of the source and the settings


def punctuate_files(
    paths: PathLike | Iterable[PathLike],
    output: PathLike,
    model: ModelLike = None,
    *,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Summary:
    """Punctuate files and folders into `output`. A bad file is reported and stops no other.

    The other keywords are those of `Writing` and `Options`. A result that is up to date is left
    alone, so a killed run can simply be repeated. A file that we did not write, or that was edited
    since, is overwritten only with `force`; an input, never.
    """
    sources = [Path(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    is_one_file, target = len(sources) == 1 and not sources[0].is_dir(), Path(output)
    into_folder = os.fspath(output).endswith(("/", os.sep)) or target.is_dir()
    is_named = options.get("book") or (is_one_file and not into_folder)
    inputs = Inputs([*sources, *_edition_paths(options)], target)
    job = _job(model, target.suffix if is_named else "", progress and is_one_file, options)
    if job.writing.book:
        require_output(target, sources)
        planned = partial(plan_book, sources, target)
    else:
        suffix = SUFFIXES[job.writing.format or "text"]
        planned = partial(plan, sources, target, into_folder=into_folder, suffix=suffix)
    run, shown = _Run(job.digest(), inputs, force, job.writing.book), 0
    parts: list[tuple[Item, Converted | CrfsegError]] = []
    with progress_bar(
        "punctuating",
        lambda: sum(1 for _ in planned()),
        " files",
        shown=progress and not is_one_file,
    ) as advance:
        groups = run.groups(planned(), GROUP_BYTES[job.segmenter.model.kind])
        work = partial(_convert, job)
        for items, results in run_tasks(
            work, groups, jobs=jobs, scheduler=scheduler, head_start=0.5
        ):
            if job.writing.book:
                parts += zip((item._replace(data=b"") for item in items), results, strict=True)
            else:
                run.store(items, results)
            advance(run.summary.count() + len(parts) - shown)
            shown = run.summary.count() + len(parts)
    if job.writing.book:
        run.store_book(job.writing, sources[0].resolve().stem, target, parts)
    return run.summary


def punctuate_stream(
    file: BinaryIO,
    output: PathLike | None = None,
    model: ModelLike = None,
    *,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Converted:
    """Punctuate an open file. Return the result, or write it to `output` and return no data."""
    if options.get("book"):
        raise InputError("--book needs a folder or files, and a file to write with -o")
    target, name = Path(output or ""), str(getattr(file, "name", "input"))
    inputs = Inputs(_edition_paths(options), target)
    job = _job(model, target.suffix, progress, options)
    if output:
        require_output(output, [f"/dev/fd/{file.fileno()}"])
    try:
        cited = "" if name == "<stdin>" else Path(name).name
        items = [Item(Path(name), cited, target, read_stream(file), "stream")]
        [(_, [result])] = run_tasks(partial(_convert, job), [items], jobs=jobs, scheduler=scheduler)
        if isinstance(result, CrfsegError):
            raise result
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    if not output:
        return result
    run = _Run("", inputs, force)
    run.store(items, [result])
    for cause in run.summary.failed.values():
        raise InputError(cause)
    return result._replace(data=b"")


def _job(model: ModelLike, suffix: str, progress: bool, options: dict[str, Any]) -> Job:
    writing = {name: options.pop(name) for name in _WRITING if name in options}
    settings = Writing(suffix=suffix.lower(), **writing)
    return Job(load(model), Options(**options), settings, progress)


def _edition_paths(options: dict[str, Any]) -> list[Path]:
    like = options.get("like")
    named = like if isinstance(like, list | tuple) else [like]
    return [Path(p) for p in named if isinstance(p, str | os.PathLike) and os.path.exists(p)]  # noqa: PTH110


def _convert(job: Job, items: list[Item]) -> list[Converted | CrfsegError]:
    return job.convert([(item.name, item.data) for item in items])


@dataclass
class _Run:
    settings: str
    inputs: Inputs
    force: bool
    for_book: bool = False
    journal: Journal = field(default_factory=Journal)
    summary: Summary = field(default_factory=Summary)

    def groups(
        self, planned: Iterable[tuple[Found, Path]], most_bytes: int
    ) -> Iterator[list[Item]]:
        items, size = [], 0
        for found, target in planned:
            if found.skipped:
                self.summary.skipped[found.path] = found.skipped
            elif found.failed:
                self.summary.failed[found.path] = found.failed
            elif item := self._pending(found, target):
                items.append(item)
                size += len(item.data)
                if size >= most_bytes or len(items) >= GROUP_FILES:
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
                ready.append((item, result.data, must_write))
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
            data = read_bytes(found.path)
            origin = checksum(os.fsencode(f"{self.settings}{checksum(data)}{found.name}"))
            is_done = not self.for_book and target.is_file() and target not in self.inputs
            if is_done and self.journal.origin_of(target, target.read_bytes()) == origin:
                self.summary.unchanged += 1
                return None
            return Item(found.path, found.name, target, data, origin)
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
