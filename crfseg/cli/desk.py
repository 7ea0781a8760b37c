from pathlib import Path
from typing import Any

import click

from .output import emit, note
from .shared import PATH, llm_options


@click.command()
@click.argument("folder", type=PATH, default=".")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="0 takes the last one, or any that is free.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@llm_options
def desk(folder: Path, port: int, no_browser: bool, **asking: Any) -> None:
    """Punctuate, proofread and export a folder's texts in the browser."""
    import logging
    import threading
    import webbrowser

    from ..desk.owning import desk_for
    from ..options import Options

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with desk_for(folder, port, Options(**asking)) as (server, address):
        if server is None and asking["llm"]:
            raise click.ClickException("this folder's desk is open already: close it to use --llm")
        emit(f"{address}\n")
        if server is None:
            note("this folder's desk is open already, at that address")
            if not no_browser:
                webbrowser.open(address)
            return
        note("the desk is open at that address; Ctrl-C closes it")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run()
