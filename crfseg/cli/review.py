from pathlib import Path
from typing import Any

import click

from .output import note
from .punctuate import corrections_option
from .shared import PATH, marking_options, model_options, reading_options


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--output", "-o", required=True, type=PATH, metavar="PAGE", help="The HTML page to write."
)
@model_options
@marking_options
@click.option("--names", is_flag=True, help="Show persons, places, offices and dates too.")
@corrections_option
@reading_options
def review(file: Path, output: Path, **arguments: Any) -> None:
    """Make a page on which to proofread the marks."""
    from ..review.proofreading import review_page

    review_page(file, output, progress=True, **arguments)
    note(f"saved {output}: open it in a browser")
