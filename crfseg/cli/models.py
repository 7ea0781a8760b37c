import json

import click

from .output import emit, score_table


@click.command()
@click.argument("model", required=False, metavar="[NAME_OR_FILE]")
def models(model: str | None) -> None:
    """List the bundled models, or show one model's card."""
    from ..api import BUNDLED, read_card

    if model is None:
        emit("".join(f"{name:8} {read_card(name)['description']}\n" for name in BUNDLED))
        return
    card = read_card(model)
    scores = card.pop("scores", None)
    for field, value in card.items():
        emit(f"{field.replace('_', ' ')}:{_shown(value)}\n")
    if scores:
        emit("\n" + score_table(scores))


def _shown(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{k}: {v if isinstance(v, str) else json.dumps(v)}" for k, v in value.items()]
    return "".join(f"\n  {line}" for line in value) if isinstance(value, list) else f" {value}"
