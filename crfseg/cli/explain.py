import click

from .output import emit


@click.command()
@click.argument("text", required=False)
@click.option(
    "--after",
    type=click.IntRange(1),
    metavar="N",
    help="The gap after the Nth character.  [default: every break]",
)
@click.option("--model", "-m", default="fast", metavar="NAME_OR_FILE", help="A CRF.")
@click.option("--top", type=click.IntRange(1), default=10, help="How many features to show.")
def explain(text: str | None, after: int | None, model: str, top: int) -> None:
    """Show the features that decided a CRF's breaks.

    Without TEXT, shows the model's strongest features. A weight above 0 favours a break.
    """
    from ..api import load

    segmenter = load(model)
    if text is None:
        emit(_listing(segmenter.strongest_features(top)))
        return
    result = segmenter.segment(text)
    for gap in (
        [after - 1] if after else [gap for gap, mark in enumerate(result.marks[:-1]) if mark]
    ):
        features = segmenter.explain(text, gap)[:top]
        character, chance = chr(result.parsed.passages.codes[gap]), result.probabilities[gap]
        emit(f"after {character} ({gap + 1}): probability {chance:.2f}\n{_listing(features)}")


def _listing(features: list[tuple[str, float]]) -> str:
    return "".join(f"  {weight:+.2f}  {name}\n" for name, weight in features)
