"""Punctuating files, folders and streams."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from ..api import ModelLike, load
from ..errors import CrfsegError, InputError
from ..formats.opening.folders import read_stream
from ..marking import index_editions
from ..options import Options
from ..plumbing.files import PathLike, Paths, as_paths, require_output
from ..plumbing.progress import progress_bar
from ..plumbing.workers import run_tasks
from ..publishing.writing import Writing
from .job import Converted, Corrections, File, Job
from .outputs import Item, Outputs, Summary
from .plan import Inputs, plan, plan_book

if TYPE_CHECKING:
    from ..chat.asker import Asker

# Small files are punctuated together, up to this many files, or bytes for each kind of model.
GROUP_FILES, GROUP_BYTES = 500, {"crf": 2_000_000, "lstm": 300_000}
_WRITING = ("format", "track_changes", "vertical", "book", "table", "title")


def punctuate_files(
    paths: PathLike | Iterable[PathLike],
    output: PathLike,
    model: ModelLike = None,
    *,
    corrections: Paths = None,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **options: Any,
) -> Summary:
    """Punctuate files and folders into `output`. A bad file is reported and stops no other.

    `corrections` names corrections files or desks' folders. The other keywords are those of
    `Writing` and `Options`. A result that is up to date is left alone, so a killed run can simply
    be repeated. A file that we did not write, or that was edited since, is overwritten only with
    `force`; an input, never.
    """
    sources, saved = as_paths(paths), as_paths(corrections)
    is_one_file, target = len(sources) == 1 and not sources[0].is_dir(), Path(output)
    into_folder = os.fspath(output).endswith(("/", os.sep)) or target.is_dir()
    is_named = options.get("book") or (is_one_file and not into_folder)
    options["mixed"] = not is_one_file
    job = _job(model, target.suffix if is_named else "", progress and is_one_file, options)
    inputs = Inputs([*sources, *_other_inputs(job.options, saved)], target)
    if job.writing.book:
        require_output(target, sources)
        planned = partial(plan_book, sources, target)
    else:
        suffix = job.writing.added_suffix
        planned = partial(plan, sources, target, into_folder=into_folder, suffix=suffix)
    corrections_of = _corrections(saved, for_one=is_one_file)
    outputs, shown = Outputs(job.digest(), inputs, force, job.writing.book, corrections_of), 0
    sizes, asker = (GROUP_FILES, GROUP_BYTES[job.segmenter.model.kind]), job.options.asker
    if asker:
        jobs = _in_this_process(asker, scheduler, progress)
        if progress and not is_one_file:
            rehearsal = replace(outputs, summary=Summary()).groups(planned(), *sizes)
            asker.announce(sum(job.unsent(_files(items)) for items in rehearsal))
    unused, taken = set(filter(Path.is_file, saved)), 0
    parts: list[tuple[Item, Converted | CrfsegError]] = []
    with progress_bar(
        "punctuating",
        lambda: sum(1 for _ in planned()),
        " files",
        shown=progress and not is_one_file,
    ) as advance:
        groups = outputs.groups(planned(), *sizes)
        work = partial(_convert, job)
        for items, results in run_tasks(
            work, groups, jobs=jobs, scheduler=scheduler, head_start=0.5
        ):
            taken += len(items)
            unused -= {p for r in results if isinstance(r, Converted) for p in r.corrected_from}
            if job.writing.book:
                parts += zip(
                    (item._replace(data=b"", corrections=None) for item in items),
                    results,
                    strict=True,
                )
            else:
                outputs.store(items, results)
            advance(outputs.summary.count() + len(parts) - shown)
            shown = outputs.summary.count() + len(parts)
    # A file that was up to date, and so not read, may be the one that they are for.
    if not outputs.summary.failed and taken >= outputs.summary.written + outputs.summary.unchanged:
        outputs.summary.failed |= dict.fromkeys(unused, "it has the corrections of none of these")
    if job.writing.book:
        outputs.store_book(job.writing, sources[0].resolve().stem, target, parts)
    outputs.summary.asked = asker.report() if asker else ""
    return outputs.summary


def punctuate_stream(
    file: BinaryIO,
    output: PathLike | None = None,
    model: ModelLike = None,
    *,
    corrections: Paths = None,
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
    job = _job(model, target.suffix, progress, options)
    saved, asker = as_paths(corrections), job.options.asker
    jobs = _in_this_process(asker, scheduler, progress) if asker else jobs
    inputs = Inputs(_other_inputs(job.options, saved), target)
    offered = _corrections(saved, for_one=True)(Path(name))
    if output:
        require_output(output, [f"/dev/fd/{file.fileno()}"])
    try:
        cited = "" if name == "<stdin>" else Path(name).name
        items = [Item(Path(name), cited, target, read_stream(file), "stream", offered)]
        [(_, [result])] = run_tasks(partial(_convert, job), [items], jobs=jobs, scheduler=scheduler)
        if isinstance(result, CrfsegError):
            raise result
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    if asker:
        result = result._replace(remark="; ".join(filter(None, (result.remark, asker.report()))))
    if not output:
        return result
    outputs = Outputs("", inputs, force)
    outputs.store(items, [result])
    for cause in outputs.summary.failed.values():
        raise InputError(cause)
    return result._replace(data=b"")


def _job(model: ModelLike, suffix: str, progress: bool, options: dict[str, Any]) -> Job:
    writing = {name: options.pop(name) for name in _WRITING if name in options}
    settings = Writing(suffix=suffix.lower(), **writing)
    options["names"] = options.get("names") or settings.lists_names
    segmenter, chosen = load(model), Options(**options)
    return Job(segmenter, chosen, index_editions(chosen), settings, progress)


def _corrections(saved: list[Path], *, for_one: bool) -> Callable[[Path], Corrections]:
    if not saved:
        return lambda _: None
    from ..corrections.given import Given

    return Given(saved, for_one=for_one).offered


def _other_inputs(options: Options, saved: list[Path]) -> list[Path]:
    named = [*options.inputs(), *filter(Path.is_file, saved)]
    return [Path(p) for p in named if isinstance(p, str | os.PathLike) and os.path.exists(p)]  # noqa: PTH110


def _convert(job: Job, items: list[Item]) -> list[Converted | CrfsegError]:
    return job.convert(_files(items))


def _files(items: list[Item]) -> list[File]:
    return [(item.name, item.data, item.corrections) for item in items]


def _in_this_process(asker: Asker, scheduler: str | None, progress: bool) -> int:
    """Return the number of jobs. The server sets the pace, and the key must not travel."""
    if scheduler:
        raise InputError("--llm asks from this computer, so it takes no --scheduler")
    asker.is_shown = progress
    return 1
