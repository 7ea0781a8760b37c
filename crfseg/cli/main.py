"""The entry point, and the one place where errors become messages."""

import gc
import os
import sys
import warnings
from typing import NoReturn

import click

from ..errors import CrfsegError
from ..plumbing.files import describe
from ..plumbing.libc import keep_freed_memory
from ..version import VERSION
from .ablate import ablate
from .desk import desk
from .embed import embed
from .evaluate import evaluate
from .explain import explain
from .features import features
from .models import models
from .names import names
from .output import note
from .punctuate import punctuate
from .review import review
from .train import train

INTERRUPTED = 130


@click.group(
    commands=[
        punctuate,
        names,
        desk,
        review,
        evaluate,
        explain,
        train,
        ablate,
        features,
        embed,
        models,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(VERSION, prog_name="crfseg")
def crfseg() -> None:
    """Put the breaks and marks back into unpunctuated Classical Chinese."""


def main() -> NoReturn:
    keep_freed_memory()
    gc.set_threshold(100_000)  # imports and CRFsuite's items make many objects, and no garbage
    warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
    try:
        status = crfseg.main(prog_name="crfseg", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("interrupted", INTERRUPTED)
    except CrfsegError as error:
        _fail(str(error))
    except OSError as error:
        _fail(
            f"{os.fsdecode(error.filename)}: {describe(error)}"
            if error.filename
            else describe(error)
        )
    except MemoryError:
        _fail("out of memory")
    gc.freeze()  # spares a last collection
    sys.exit(status or 0)


def _fail(message: str, status: int = 1) -> NoReturn:
    note(f"crfseg: {message}")
    sys.exit(status)
