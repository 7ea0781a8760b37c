"""One desk owns a folder, and comes back at the same address, so that an open tab goes on."""

import re
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import CrfsegError, InputError
from ..options import Options
from .server import address_of, open_server
from .shelf import Shelf
from .work import Desk

_ADDRESS = "address.json"


@contextmanager
def desk_for(
    folder: Path, port: int, options: Options | None = None
) -> Iterator[tuple[Any | None, str]]:
    """Yield a server that listens already and its address, or None and that of the first desk.

    Port 0 is the one that it had last time, or else any that is free.
    """
    shelf = Shelf(folder)
    shelf.own().mkdir(exist_ok=True)
    with ExitStack() as owned:
        # A second desk waits at the door until the first has said where it is.
        with FileLock(shelf.own("door.lock")):
            last_port, key = _last_address(shelf)
            try:
                owned.enter_context(FileLock(shelf.own("desk.lock"), blocking=False))
            except Timeout:
                server, port = None, last_port
            else:
                server = _listening(Desk(folder, options), key, port, last_port)
                port, path = int(server.effective_port), shelf.own(_ADDRESS)
                path.touch(0o600)  # the key is for this user alone
                shelf.write(path, {"port": port, "key": key})
        yield server, address_of(port, key)


def _last_address(shelf: Shelf) -> tuple[int, str]:
    with suppress(InputError):
        kept = shelf.read_json(_ADDRESS)
        port, key = kept.get("port"), str(kept.get("key"))
        if type(port) is int and 0 < port < 65536 and re.fullmatch(r"[\w-]{32}", key, re.ASCII):
            return port, key
    return 0, secrets.token_urlsafe(24)


def _listening(desk: Desk, key: str, port: int, last_port: int) -> Any:
    if last_port and not port:
        with suppress(CrfsegError):
            return open_server(desk, key, last_port)
    return open_server(desk, key, port)
