from pathlib import Path

import click

from .output import emit, note
from .shared import PATH


@click.command()
@click.argument("folder", type=PATH, default=".")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def desk(folder: Path, port: int, no_browser: bool) -> None:
    """Punctuate, proofread and export a folder's texts in the browser."""
    import logging
    import threading
    import webbrowser

    from ..desk.server import open_server
    from ..desk.shelf import Shelf
    from ..desk.work import Desk

    server, address = open_server(Desk(Shelf(folder)), port)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    emit(f"{address}\n")
    note("the desk is open at that address; Ctrl-C closes it")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()
