import json
from pathlib import Path
from typing import Any

import click

from .output import emit, score_table
from .shared import PATH, corpus_from, corpus_options, given, model_options


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=PATH)
@model_options
@corpus_options
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text")
def evaluate(corpus: tuple[Path, ...], model: str | None, style: str, **arguments: Any) -> None:
    """Score a model on punctuated text."""
    from ..models import load

    segmenter = load(model)
    score = segmenter.evaluate(
        corpus_from(corpus, arguments), **given(arguments, "threshold", "precision")
    )
    emit(
        json.dumps(score.as_dict()) + "\n"
        if style == "json"
        else score_table({"": score.as_dict()})
    )
