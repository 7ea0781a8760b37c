import re
from pathlib import Path
from typing import Any

import click

from ..options import REPORT_FORMATS
from ..plumbing.files import cache_folder, require_output
from .output import emit, note
from .shared import (
    LABELS,
    PATH,
    corpus_from,
    corpus_options,
    feature_options,
    flags_from,
    given,
    jobs_options,
    seed_option,
    solver_options,
)

DEMONSTRATION = (
    "This is a demonstration on a small model-written sample; for real figures name a corpus: "
    "crfseg ablate tang-epitaphs, or your own punctuated files."
)


def parse_widths(_context: click.Context, _option: click.Parameter, value: str) -> list[int]:
    ranges = [re.fullmatch(r"(\d\d?)(?:-(\d\d?))?", part.strip()) for part in value.split(",")]
    widths = {
        w for found in ranges if found for w in range(int(found[1]), int(found[2] or found[1]) + 1)
    }
    if not (all(ranges) and widths):
        raise click.BadParameter("give a width, a range or a list, such as 4, 1-10 or 2,4")
    return sorted(widths)


def parse_schemes(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> list[str]:
    return [LABELS.convert(name, option, context) for value in values for name in value.split(",")]


def parse_sizes(_context: click.Context, _option: click.Parameter, value: str) -> list[float]:
    try:
        return [float(part) for part in value.split(",")] if value else []
    except ValueError:
        raise click.BadParameter("give shares of the text, such as 0.25,0.5") from None


@click.command()
@click.argument("corpus", nargs=-1, type=PATH)
@click.option(
    "--window", default="2", callback=parse_widths, help="Characters on each side; 1-10 sweeps."
)
@feature_options
@click.option("--alone", is_flag=True, help="Also try each feature without the characters.")
@click.option(
    "--labels",
    multiple=True,
    default=["mo"],
    callback=parse_schemes,
    metavar="mo|beo|position",
    help="The label scheme; several, as in mo,position, are compared.",
)
@solver_options
@click.option("--neural", is_flag=True, help="Add the Bi-LSTM-CRF, with and without radicals.")
@click.option(
    "--test", multiple=True, type=PATH, metavar="CORPUS", help="Also score every arm on this."
)
@click.option(
    "--sizes",
    callback=parse_sizes,
    metavar="SHARES",
    help="Also train on these shares of the text, as in 0.1,0.25,0.5: a learning curve.",
)
@click.option("--repeats", type=click.IntRange(1), default=3, help="Random splits.")
@click.option("--train-share", type=float, default=0.7)
@click.option(
    "--longer-than", type=int, default=30, help="Use documents of over this many characters."
)
@click.option(
    "--threshold",
    type=float,
    metavar="P",
    help="Count a break from this probability.  [default: 0.4]",
)
@corpus_options
@click.option("--format", "style", type=click.Choice(REPORT_FORMATS), default="text")
@click.option("--plot", type=PATH, metavar="FILE", help="Save a plot, as .png, .pdf or .svg.")
@seed_option
@jobs_options
def ablate(corpus: tuple[Path, ...], style: str, plot: Path | None, **arguments: Any) -> None:
    """Compare feature sets on the same splits of a corpus.

    Without CORPUS, runs on a bundled sample. The name tang-epitaphs downloads a real one.
    """
    from ..ablation.study import ablate as run_study
    from ..datasets import SAMPLE
    from .flags import study_arms

    if plot:
        from ..ablation.plot import plot_type

        plot_type(plot)
        require_output(plot, [*corpus, *arguments["test"]])
    arms = study_arms(
        flags_from(arguments), arguments["window"], arguments["labels"], neural=arguments["neural"]
    )
    texts = corpus_from(corpus or [SAMPLE], arguments)
    if not corpus:
        note(DEMONSTRATION)
    settings = given(
        arguments, "repeats", "train_share", "longer_than", "threshold", "seed", "jobs", "scheduler"
    )
    if arguments["test"]:  # --where chooses what to learn from
        settings["test"] = corpus_from(arguments["test"], arguments | {"where": ()})
    settings["sizes"] = arguments["sizes"]
    report = run_study(
        texts, arms, checkpoints=cache_folder() / "studies", progress=True, **settings
    )
    emit(report.format(style))
    if plot:
        report.plot(plot)
