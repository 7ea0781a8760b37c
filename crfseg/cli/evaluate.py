import json
from pathlib import Path
from typing import Any

import click

from ..text.kinds import KINDS, NAMES
from .output import emit, score_table
from .shared import (
    PATH,
    corpus_from,
    corpus_options,
    given,
    llm_options,
    marks_option,
    model_options,
)


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=PATH)
@model_options
@marks_option
@llm_options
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
    if asking := given(arguments, "llm", "llm_url", "llm_jobs"):
        if errors:
            raise click.UsageError("--errors shows a model's own errors, so it takes no --llm")
        texts = texts.punctuated()
        scores = segmenter.evaluate(texts, **options | asking).as_dict()
        alone = segmenter.evaluate(texts, **options).as_dict()
        rows, whole = (
            {"without": alone, f"with {asking['llm']}": scores},
            scores | {"without_llm": alone},
        )
    else:
        score = (
            report_errors(texts, errors, segmenter, **options)
            if errors
            else segmenter.evaluate(texts, **options)
        )
        rows, whole = {"": score.as_dict()}, dict(score.as_dict())
    emit(json.dumps(whole) + "\n" if style == "json" else _tables(rows))


def _tables(rows: dict[str, dict[str, float | None]]) -> str:
    """Names go below the marks, a kind to a row, since one row would not fit a screen."""
    of_names: dict[str, dict[str, float | None]] = {}
    for label, row in rows.items():
        for kind in (*(KINDS[kind].plural for kind in NAMES), "names"):
            if f"{kind}_f1" in row:
                own = {score: row.pop(f"{kind}_{score}") for score in ("precision", "f1")}
                of_names[f"{label} {kind}".strip()] = own
    return "\n".join(map(score_table, filter(None, (rows, of_names))))
