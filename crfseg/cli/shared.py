"""The options that several commands share, and the objects that they stand for."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..formats.catalogue import FORMATS, LINE_CHOICES
from ..options import EXISTING_CHOICES, LABEL_CHOICES, MARK_CHOICES, QUOTE_CHOICES

if TYPE_CHECKING:
    from ..corpora.corpus import Corpus
    from .flags import Flags

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(path_type=Path, readable=False)
LABELS = click.Choice(LABEL_CHOICES)
FEATURES = {
    "bigrams": "Pairs of neighbouring characters.",
    "pmi": "Their pointwise mutual information.",
    "guangyun": "Initial, rhyme, tone and fanqie in the Guangyun.",
    "pingshuiyun": "Rhyme group and tone in the Pingshuiyun.",
    "radicals": "Kangxi radicals.",
    "words": "Reign, place and office names.",
    "statistics": "How often each n-gram has a break beside it.",
    "network": "The bundled network's chances, which the CRF then only corrects.",
}


def stack(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


READING = ("encoding", "input_format", "column", "lines")
reading_options = stack(
    click.option("--encoding", help="The input's encoding.  [default: detected]"),
    click.option("--input-format", type=click.Choice(FORMATS), help="[default: recognised]"),
    click.option("--column", help="The column of a table, or the key in JSON.  [default: text]"),
    click.option(
        "--lines",
        type=click.Choice(LINE_CHOICES),
        help="Whether line ends are hard wraps.  [default: guessed]",
    ),
)
jobs_options = stack(
    click.option("--jobs", "-j", type=click.IntRange(1), help="Cores to use.  [default: all]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
)
title_option = click.option(
    "--title", help="The title of a reading edition.  [default: as its sources say]"
)
seed_option = click.option("--seed", type=click.IntRange(0, 2**31), default=0)
model_options = stack(
    click.option("--model", "-m", metavar="NAME_OR_FILE", help="A bundled model or a model file."),
    click.option(
        "--threshold",
        type=float,
        metavar="P",
        help="Mark a gap from this probability.  [default: 0.5]",
    ),
    click.option(
        "--precision",
        type=float,
        metavar="P",
        help="Use the threshold that gave this precision on held-out text.",
    ),
)
marks_option = click.option(
    "--marks",
    type=click.Choice(MARK_CHOICES),
    default="typed",
    help="breaks writes 。 for every break; full adds quotation and title marks.",
)
llm_options = stack(
    click.option(
        "--llm", metavar="MODEL", help="Follow this language model where it can be trusted."
    ),
    click.option(
        "--llm-url",
        metavar="URL",
        help="Its server, such as http://localhost:11434/v1. The text is sent there.",
    ),
    click.option("--llm-jobs", type=click.IntRange(1), help="Requests at a time.  [default: 4]"),
)
marking_options = stack(
    marks_option,
    click.option(
        "--like",
        type=PATH,
        multiple=True,
        metavar="EDITION",
        callback=lambda _context, _option, paths: paths or None,
        help="Carry the marks over from this punctuated file or folder.",
    ),
    click.option(
        "--word-list",
        "words",
        type=PATH,
        multiple=True,
        metavar="FILE",
        callback=lambda _context, _option, paths: paths or None,
        help="Keep these words whole. One with a type is a name of that kind.",
    ),
    click.option(
        "--quotes",
        type=click.Choice(QUOTE_CHOICES),
        help="With --marks full: 「『』」 or “‘’”.  [default: as the text or its script has them]",
    ),
    click.option(
        "--existing",
        type=click.Choice(EXISTING_CHOICES),
        default="keep",
        help="Marks already there: keep them, and leave an edition alone; fill in even an edition; "
        "retype each 。; or replace them all.",
    ),
    llm_options,
)
corpus_options = stack(
    click.option("--where", multiple=True, metavar="FIELD=VALUE", help="Use only such records."),
    reading_options,
)
feature_options = stack(
    *(
        click.option(f"--{name}", is_flag=True, default=None, help=text)
        for name, text in FEATURES.items()
    ),
    click.option(
        "--word-list",
        type=PATH,
        multiple=True,
        help="Words from a list, a TSV or CBDB's SQLite file.",
    ),
    click.option("--dynasty", help="The period to take from --word-list."),
    click.option(
        "--statistics-from",
        type=PATH,
        multiple=True,
        help="Count break statistics on this corpus too.",
    ),
)
solver_options = stack(
    click.option("--second-level", is_flag=True, help="Add a CRF that corrects the first."),
    click.option(
        "--algorithm",
        type=click.Choice(["l2sgd", "lbfgs"]),
        help="CRFsuite's trainer.  [default: l2sgd]",
    ),
    click.option("--iterations", type=click.IntRange(1), help="CRFsuite's passes over the corpus."),
    click.option("--c2", type=float, help="CRFsuite's L2 penalty."),
)


def given(arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    """Return those of the named arguments that the user set."""
    return {name: arguments[name] for name in names if arguments.get(name) not in (None, ())}


def corpus_from(paths: Sequence[Path], arguments: dict[str, Any]) -> Corpus:
    from ..corpora.reading import read_corpus

    conditions = [condition.partition("=") for condition in arguments["where"]]
    if not all(field and sign for field, sign, _ in conditions):
        raise click.UsageError("--where takes FIELD=VALUE, such as dynasty=tang")
    corpus = read_corpus(*paths, **given(arguments, *READING))
    corpus.require_text()
    for field, _, value in conditions:
        corpus = corpus.where(**{field: value})
    return corpus


def flags_from(arguments: dict[str, Any], **fixed: Any) -> Flags:
    from ..corpora.reading import read_corpus
    from ..crf.suite import Solver
    from ..formats.opening.word_lists import read_word_list
    from .flags import Flags

    lists, others, dynasty = (
        arguments["word_list"],
        arguments["statistics_from"],
        arguments["dynasty"],
    )
    if dynasty and not lists:
        raise click.UsageError("--dynasty selects from a --word-list; for records, use --where")
    implied = {"words": lists, "statistics": others}
    sources = [("words", "--word-list", str(path)) for path in lists]
    sources += [("words", "--dynasty", dynasty)] if dynasty else []
    sources += [("statistics", "--statistics-from", str(path)) for path in others]
    return Flags(
        features=tuple(name for name in FEATURES if arguments[name] or implied.get(name)),
        word_list=[entry for path in lists for entry in read_word_list(path, dynasty=dynasty)]
        or None,
        statistics_from=read_corpus(*others, **given(arguments, *READING)) if others else None,
        solver=Solver(**given(arguments, "algorithm", "iterations", "c2")),
        sources=tuple(sources),
        **given(arguments, "alone", "second_level"),
        **fixed,
    )
