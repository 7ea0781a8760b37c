import os
import tempfile
from pathlib import Path
from typing import Any

import click

from .output import emit
from .punctuate import corrections_option, force_option, run_files
from .shared import PATH, jobs_options, marking_options, model_options, reading_options


@click.command()
@click.argument("paths", nargs=-1, type=PATH)
@click.option(
    "--output",
    "-o",
    metavar="OUT",
    help="One table to write, or a folder for a table for each file.",
)
@click.option(
    "--format", type=click.Choice(["csv", "jsonl"]), help="[default: as OUT's suffix says, or csv]"
)
@click.option(
    "--count", is_flag=True, help="Give each distinct name once, with its count and places."
)
@model_options
@marking_options
@corrections_option
@reading_options
@force_option
@jobs_options
def names(paths: tuple[Path, ...], output: str | None, count: bool, **arguments: Any) -> int:
    """List the persons, places, offices and dates of files, folders or standard input."""
    output = None if output == "-" else output
    into_folder = output and (output.endswith(("/", os.sep)) or Path(output).is_dir())
    is_many = len(paths) > 1 or any(path.is_dir() for path in paths)
    arguments |= {"table": "counts" if count else "names", "book": is_many and not into_folder}
    if output or not is_many:
        return run_files(paths, output, **arguments)
    with tempfile.TemporaryDirectory(prefix="crfseg-") as folder:
        table = Path(folder, "names")
        status = run_files(paths, str(table), is_counted=False, **arguments)
        emit(table.read_bytes() if table.exists() else b"")
    return status
