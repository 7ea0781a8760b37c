from itertools import islice
from pathlib import Path
from typing import Any

import click

from .output import emit
from .shared import LABELS, PATH, corpus_from, corpus_options, feature_options, flags_from


@click.command()
@click.argument("corpus", nargs=-1, type=PATH)
@click.option("--window", type=int, default=2, help="Characters on each side.")
@feature_options
@click.option("--alone", is_flag=True, help="Leave the characters out.")
@click.option("--labels", type=LABELS, default="mo")
@corpus_options
def features(corpus: tuple[Path, ...], window: int, labels: str, **arguments: Any) -> None:
    """Print labelled instances in CRFsuite's text format.

    Without CORPUS, reads standard input.
    """
    from ..crf.instances import instances

    recipe = flags_from(arguments, window=window, labels=labels).recipe()
    lines = instances(corpus_from(corpus or [Path("-")], arguments), recipe)
    while block := list(islice(lines, 4096)):
        emit("\n".join(block) + "\n")
