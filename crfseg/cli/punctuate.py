from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from ..errors import CrfsegError
from ..options import OUTPUT_FORMATS
from .output import emit, note
from .shared import (
    PATH,
    jobs_options,
    marking_options,
    model_options,
    reading_options,
    title_option,
)

corrections_option = click.option(
    "--corrections",
    type=PATH,
    multiple=True,
    metavar="FILE_OR_DESK_FOLDER",
    help="Apply the corrections that were saved from a page, or made at a desk.",
)
force_option = click.option(
    "--force", is_flag=True, help="Overwrite files that were edited or are not ours."
)


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option(
    "--output", "-o", metavar="OUT", help="The file to write, or the folder to mirror into."
)
@model_options
@marking_options
@corrections_option
@click.option(
    "--format",
    type=click.Choice(OUTPUT_FORMATS),
    help="text is the source with marks. jsonl gives stand-off marks; sentences, one a line; "
    "csv, sentences to cite; docx, html and tei, an edition to read.  "
    "[default: as OUT's suffix says]",
)
@click.option("--vertical", is_flag=True, help="Set the reading edition in columns.")
@click.option("--names", is_flag=True, help="In a reading edition, mark the names and index them.")
@click.option("--book", is_flag=True, help="Make one reading edition, or table, of all the files.")
@title_option
@click.option("--track-changes", is_flag=True, help="In Word files, write the marks as tracked.")
@reading_options
@force_option
@jobs_options
def punctuate(paths: tuple[Path, ...], output: str | None, **arguments: Any) -> int:
    """Punctuate files, folders or standard input."""
    return run_files(paths, output, **arguments)


def run_files(
    paths: tuple[Path, ...], output: str | None, *, is_counted: bool = True, **arguments: Any
) -> int:
    """Write the results, say what went wrong and, if `is_counted`, how many. Return the status."""
    from ..batch.run import punctuate_files, punctuate_stream
    from ..formats.opening.folders import standard_input

    sources = [path for path in paths if str(path) != "-"]
    if sources and len(sources) < len(paths):
        raise click.UsageError("standard input cannot be mixed with paths")
    arguments["progress"] = True
    output = None if output == "-" else output
    if output is None and (len(sources) > 1 or any(path.is_dir() for path in sources)):
        raise click.UsageError("a folder or several files need an output folder: add -o OUT")
    if output is None or not sources:
        with sources[0].open("rb") if sources else nullcontext(standard_input()) as file:
            data, remark, *_ = punctuate_stream(file, output, **arguments)
        emit(data)
        if remark:
            note(f"note: {remark}")
        return 0
    summary = punctuate_files(sources, output, **arguments)
    if len(sources) == 1 and sources[0] in summary.failed:
        raise CrfsegError(f"{sources[0]}: {summary.failed[sources[0]]}")
    for verdict, causes in (
        ("note", summary.remarks),
        ("skipped", summary.skipped),
        ("failed", summary.failed),
    ):
        for path, cause in sorted(causes.items()):
            note(f"{verdict}: {path}: {cause}")
    counts = f"{len(summary.skipped)} skipped, {len(summary.failed)} failed"
    if summary.asked:
        note(f"note: {summary.asked}")
    if is_counted:
        note(f"{summary.written} written, {summary.unchanged} already up to date, {counts}")
    return 1 if summary.failed else 0
