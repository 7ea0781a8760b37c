import json
from pathlib import Path
from typing import Any

import click

from .output import emit, score_table
from .shared import PATH, corpus_from, corpus_options, given, marks_option, model_options


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=PATH)
@model_options
@marks_option
@corpus_options
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text")
@click.option("--errors", type=PATH, metavar="PAGE", help="Also save an HTML page of the errors.")
def evaluate(
    corpus: tuple[Path, ...], model: str | None, style: str, errors: Path | None, **arguments: Any
) -> None:
    """Score a model on punctuated text."""
    from ..api import load
    from ..review.mistakes import report_errors

    segmenter, texts = load(model), corpus_from(corpus, arguments)
    options = given(arguments, "threshold", "precision", "marks") | {"progress": True}
    score = (
        report_errors(texts, errors, segmenter, **options)
        if errors
        else segmenter.evaluate(texts, **options)
    )
    emit(
        json.dumps(score.as_dict()) + "\n"
        if style == "json"
        else score_table({"": score.as_dict()})
    )
