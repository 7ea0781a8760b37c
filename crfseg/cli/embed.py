from pathlib import Path
from typing import Any

import click

from ..plumbing.files import require_output
from .output import emit, note
from .shared import PATH, corpus_from, corpus_options, given, seed_option


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=PATH)
@click.option(
    "--output", "-o", type=PATH, metavar="FILE", help="Save the vectors, for train --embeddings."
)
@click.option("--export", type=PATH, metavar="FILE", help="Also write them as word2vec text.")
@click.option(
    "--neighbours", default="", metavar="CHARACTERS", help="Show the nearest characters to each."
)
@click.option("--size", default=80, help="Dimensions for a character.")
@click.option("--radical-size", default=20, help="Dimensions for its radical; 0 for none.")
@click.option("--window", default=2, help="Characters on each side.")
@click.option("--epochs", type=float, help="[default: 1 to 10, by the corpus's size]")
@corpus_options
@seed_option
def embed(
    corpus: tuple[Path, ...],
    output: Path | None,
    export: Path | None,
    neighbours: str,
    **arguments: Any,
) -> None:
    """Learn character and radical vectors from any text.

    In place of CORPUS, give saved vectors (.npz) to export them or see neighbours.
    """
    from ..neural.cbow import embed as learn
    from ..neural.vectors import Vectors
    from ..tagging import modelfile

    if not (output or export or neighbours):
        raise click.UsageError("nothing to do: add -o FILE, --export FILE or --neighbours")
    if output:
        modelfile.require_replaceable(output, "vectors", corpus)
    if export:
        require_output(export, [*corpus, *filter(None, [output])])
    if len(corpus) == 1 and modelfile.kind_of(corpus[0]):
        vectors = Vectors.load(corpus[0])
    else:
        settings = given(arguments, "size", "radical_size", "window", "epochs", "seed")
        vectors = learn(corpus_from(corpus, arguments), progress=True, **settings)
    if output:
        vectors.save(output)
        note(f"saved {output}")
    if export:
        vectors.export(export)
    for character in neighbours:
        nearest = (f"{other} {cosine:.2f}" for other, cosine in vectors.neighbours(character))
        emit(f"{character}: {'  '.join(nearest)}\n")
