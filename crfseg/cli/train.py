from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .output import emit, note, score_table
from .shared import (
    FEATURES,
    LABELS,
    PATH,
    corpus_from,
    corpus_options,
    feature_options,
    flags_from,
    given,
    seed_option,
    solver_options,
)

if TYPE_CHECKING:
    from ..neural.recipe import BiLSTMCRF

SCHEDULE = ("epochs", "batch", "learning_rate", "dropout", "optimiser")
ARCHITECTURE = ("hidden", "residual", "peepholes", "bidirectional", "output_layer")
CRF_ONLY = (
    "window",
    "word_list",
    "dynasty",
    "statistics_from",
    "alone",
    "second_level",
    "algorithm",
    "iterations",
    "c2",
)
ACCEPTED = {
    "a CRF": {*CRF_ONLY, *FEATURES, "labels"},
    "--backend lstm": {
        *SCHEDULE,
        *ARCHITECTURE,
        "radicals",
        "no_radicals",
        "labels",
        "preset",
        "embeddings",
    },
    "--from": {*SCHEDULE},
    "--from with --backend crf": set(),
}


@click.command()
@click.argument("corpus", nargs=-1, required=True, type=PATH)
@click.option(
    "--output", "-o", required=True, type=PATH, metavar="FILE", help="The model file to write."
)
@click.option(
    "--backend",
    type=click.Choice(["crf", "lstm"]),
    help="[default: crf; with --from, whichever does better]",
)
@click.option("--from", "base", metavar="NAME_OR_FILE", help="Adapt this model, such as default.")
@click.option("--labels", type=LABELS, help="[default: position]")
@click.option(
    "--held-out",
    type=float,
    metavar="SHARE",
    help="Kept back for calibration and early stopping.  [default: 0.05; 0.15 with --from]",
)
@click.option(
    "--window",
    type=int,
    help="Characters on each side.  "
    "[default: 2, with --bigrams --statistics if no feature is named]",
)
@feature_options
@click.option("--alone", is_flag=True, help="Leave the characters out.")
@solver_options
@click.option(
    "--preset", type=click.Choice(["paper"]), help="Han et al.'s network, units and split."
)
@click.option("--embeddings", type=PATH, help="Start the network from these vectors.")
@click.option("--no-radicals", is_flag=True, help="A network without radical embeddings.")
@click.option(
    "--hidden",
    type=click.IntRange(1),
    multiple=True,
    help="Units in a layer; repeat it for more layers.",
)
@click.option(
    "--residual",
    type=click.IntRange(1),
    multiple=True,
    help="Units in a further layer that adds to its input; repeat it for more.",
)
@click.option("--peepholes/--no-peepholes", default=None)
@click.option("--bidirectional/--one-direction", default=None)
@click.option("--output-layer", type=click.Choice(["crf", "softmax"]))
@click.option("--optimiser", type=click.Choice(["muon", "adam", "sgd"]))
@click.option("--epochs", type=float)
@click.option("--batch", type=int)
@click.option("--learning-rate", type=float)
@click.option("--dropout", type=float)
@corpus_options
@seed_option
def train(
    corpus: tuple[Path, ...], output: Path, backend: str | None, base: str | None, **arguments: Any
) -> None:
    """Train a model on punctuated text.

    A network keeps a checkpoint beside FILE: if it is stopped, repeat the command to go on.
    """
    from .. import training
    from ..api import load
    from ..neural.recipe import Adaptation
    from ..tagging import modelfile

    is_network = backend == "lstm" or (backend is None and arguments["preset"])
    if base:
        _refuse_strays("--from" + " with --backend crf" * (backend == "crf"))
    else:
        _refuse_strays("--backend lstm" if is_network else "a CRF")
    modelfile.require_replaceable(output, "model", [*corpus, *filter(None, [base])])
    checkpoint = output.with_name(f".{output.name}.checkpoint")
    settings: dict[str, Any] = given(arguments, "held_out", "seed") | {
        "checkpoint": checkpoint,
        "progress": True,
    }
    if (base or is_network) and checkpoint.exists():
        note(f"going on from {checkpoint}")
    texts = corpus_from(corpus, arguments)
    if base:
        changes = given(arguments, *SCHEDULE)
        schedule = replace(Adaptation.SCHEDULE, **changes) if changes else None
        segmenter = training.adapt(
            load(base), texts, backend=backend, schedule=schedule, **settings
        )
    elif arguments["preset"]:
        if settings.pop("held_out", None) is not None:
            raise click.UsageError("--preset paper has its own split, so it takes no --held-out")
        segmenter = training.train_as_in_paper(texts, _network(arguments), **settings)
    elif is_network:
        segmenter = training.train(texts, _network(arguments), **settings)
    else:
        recipe = flags_from(arguments, **given(arguments, "window", "labels")).recipe()
        segmenter = training.train(texts, recipe, **settings)
    segmenter.save(output)
    if base or is_network:
        checkpoint.unlink(missing_ok=True)
    if "scores" in segmenter.card:
        emit(score_table(segmenter.card["scores"]))
    note(f"saved {output}")


def _refuse_strays(mode: str) -> None:
    """An option that would be ignored is an error."""
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        is_stray = name in set.union(*ACCEPTED.values()) - ACCEPTED[mode]
        if (
            is_stray
            and context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        ):
            raise click.UsageError(f"{option.opts[0]} does not apply to {mode}")


def _network(arguments: dict[str, Any]) -> BiLSTMCRF:
    from ..neural.recipe import BiLSTMCRF
    from ..neural.vectors import Vectors

    vectors = Vectors.load(arguments["embeddings"]) if arguments["embeddings"] else None
    make = BiLSTMCRF.paper if arguments["preset"] else BiLSTMCRF
    recipe = make(radicals=not arguments["no_radicals"], embeddings=vectors)
    shape = {name.removesuffix("_layer"): v for name, v in given(arguments, *ARCHITECTURE).items()}
    return replace(
        recipe,
        architecture=replace(recipe.architecture, **shape),
        schedule=replace(recipe.schedule, **given(arguments, *SCHEDULE)),
        **given(arguments, "labels"),
    )
