"""Punctuating files: what is done already, what may be overwritten, and what went wrong."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..api import ModelLike, load
from ..errors import CrfsegError, InputError
from ..formats.folders import Found, read_bytes, read_stream
from ..options import Options
from ..plumbing.files import PathLike, describe, replacing, require_output
from ..plumbing.progress import progress_bar
from ..plumbing.workers import run_tasks
from .job import SUFFIXES, Converted, Job
from .journal import Journal, checksum
from .plan import Inputs, plan

# Small files are punctuated together, up to this many files, or bytes for each kind of model.
GROUP_FILES, GROUP_BYTES = 500, {"crf": 2_000_000, "lstm": 300_000}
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
    target: Path
    data: bytes
    origin: str  # the digest of the source and the settings


def punctuate_files(
    paths: PathLike | Iterable[PathLike],
    output: PathLike,
    model: ModelLike = None,
    *,
    format: str = "text",
    track_changes: bool = False,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Summary:
    """Punctuate files and folders into `output`. A bad file is reported and stops no other.

    A result that is up to date is left alone, so a killed run can simply be repeated. A file that
    we did not write, or that was edited since, is overwritten only with `force`; an input, never.
    """
    sources = [Path(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    is_one_file = len(sources) == 1 and not sources[0].is_dir()
    job = Job(load(model), Options(**options), format, track_changes, progress and is_one_file)
    into_folder = os.fspath(output).endswith(("/", os.sep))
    planned = partial(plan, sources, Path(output), into_folder=into_folder, suffix=SUFFIXES[format])

    def count_files() -> int:
        return sum(1 for _ in planned())

    shown_for_files = progress and not is_one_file
    with progress_bar("punctuating", count_files, " files", shown=shown_for_files) as advance:
        run = _Run(job.digest(), Inputs(sources, Path(output)), force)
        shown = 0
        for items, results in run_tasks(
            partial(_convert, job),
            run.groups(planned(), GROUP_BYTES[job.segmenter.model.kind]),
            jobs=jobs,
            scheduler=scheduler,
            head_start=0.5,
        ):
            run.store(items, results)
            advance(run.summary.count() - shown)
            shown = run.summary.count()
    return run.summary


def punctuate_stream(
    file: BinaryIO,
    output: PathLike | None = None,
    model: ModelLike = None,
    *,
    format: str = "text",
    track_changes: bool = False,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: Any,
) -> bytes:
    """Punctuate an open file. Return the result, or write it to `output` and return nothing."""
    job = Job(load(model), Options(**options), format, track_changes, progress)
    name = str(getattr(file, "name", "input"))
    if output:
        require_output(output, [f"/dev/fd/{file.fileno()}"])
    try:
        items = [Item(Path(name), Path(output or ""), read_stream(file), "stream")]
        [(_, [result])] = run_tasks(partial(_convert, job), [items], jobs=jobs, scheduler=scheduler)
        if isinstance(result, CrfsegError):
            raise result
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    if result.remark:
        warnings.warn(f"{name}: {result.remark}", stacklevel=2)
    if not output:
        return result.data
    run = _Run("", Inputs([], Path(output)), force)
    run.store(items, [result])
    for cause in run.summary.failed.values():
        raise InputError(cause)
    return b""


def _convert(job: Job, items: list[Item]) -> list[Converted | CrfsegError]:
    return job.convert([(item.source.name, item.data) for item in items])


@dataclass
class _Run:
    settings: str
    inputs: Inputs
    force: bool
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
            elif item := self._pending(found.path, target):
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

    def _pending(self, source: Path, target: Path) -> Item | None:
        """Read a source, unless its result is up to date or it fails."""
        try:
            data = read_bytes(source)
            origin = checksum(f"{self.settings}{checksum(data)}".encode())
            if target.is_file():
                if target in self.inputs:
                    raise InputError(f"its output {target} is also an input")
                if self.journal.origin_of(target, target.read_bytes()) == origin:
                    self.summary.unchanged += 1
                    return None
            return Item(source, target, data, origin)
        except (InputError, OSError) as error:
            self.summary.failed[source] = describe(error)
            return None

    def _must_write(self, target: Path, result: bytes) -> bool:
        """Asked at the last moment, since the user may be editing while we run."""
        if not target.is_file():
            return True
        old = target.read_bytes()
        if old not in (result, b"") and not self.force and not self.journal.origin_of(target, old):
            raise InputError(_NOT_OURS.format(target))
        return old != result
