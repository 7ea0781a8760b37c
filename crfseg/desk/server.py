"""The desk's server. It answers only its own page, on this machine, with the key in its address."""

import hmac
import inspect
import json
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any
from urllib.parse import quote

from flask import Flask, Response, abort, request
from waitress.server import create_server

from ..errors import CrfsegError, InputError
from ..formats.opening.encoding import LARGEST_FILE
from ..plumbing.files import describe
from ..plumbing.progress import watching
from ..review.pages import asset, bundled_script, whole_page
from .work import Desk

type Actions = dict[str, Callable[..., Any]]
HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def address_of(port: int, key: str) -> str:
    return f"http://{HOST}:{port}/{key}/"


def open_server(desk: Desk, key: str, port: int) -> Any:
    """Return a server that listens already. Port 0 is any free one."""
    hosts = set[str]()
    try:
        server: Any = create_server(
            make_app(desk, key, hosts),
            host=HOST,
            port=port,
            threads=6,
            max_request_body_size=LARGEST_FILE,
        )
    except OSError as error:
        raise CrfsegError(f"cannot listen on port {port}: {describe(error)}") from error
    hosts |= {f"{name}:{server.effective_port}" for name in (HOST, "localhost")}
    return server


def actions_of(desk: Desk) -> tuple[Actions, Actions]:
    """Return what a page can ask for: what may run side by side, and what rewrites a file.

    The arguments come as JSON. An action that takes `data` gets the body, and the rest from the
    query.
    """
    side_by_side: Actions = {
        "shelf": desk.listing,
        "look": desk.look,
        "save": desk.save,
        "merge": desk.merge,
        "columns": desk.columns,
        "index": desk.finding.index,
        "open-gaps": desk.finding.open_gaps,
        "export": desk.book.export,
        "learn": desk.learning.look,
    }
    return side_by_side, {
        "choose": desk.choices.choose,
        "choose-for-file": desk.choices.choose_for_file,
        "bookmark": desk.bookmark.keep,
        "add": desk.add,
        "replace": desk.replace,
        "rename": desk.rename,
        "remove": desk.shelf.remove,
    }


def make_app(desk: Desk, key: str, hosts: set[str]) -> Flask:
    app, progress = Flask(__name__, static_folder=None), dict[str, int]()
    (side_by_side, rewriting), one_at_a_time = actions_of(desk), threading.Lock()
    actions: Actions = side_by_side | rewriting | {"progress": lambda: progress.copy()}

    @app.before_request
    def guard() -> None:
        """Host stops a name that was pointed at this machine; Origin, another site's page."""
        host, given = request.headers.get("Host", ""), request.path.split("/")[1]
        is_own = (
            host in hosts and request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        )
        if not (is_own and hmac.compare_digest(given.encode(), key.encode())):
            abort(Response("open the address that crfseg desk printed", 403, mimetype="text/plain"))

    @app.get(f"/{key}/")
    def page() -> str:
        body = asset("proofreading.html") + bundled_script("desk")
        return whole_page(desk.shelf.path.name, body, connect="'self'")

    @app.post(f"/{key}/<name>")
    def act(name: str) -> Response:
        action = actions.get(name) or abort(404)
        signature = inspect.signature(action)
        if "data" in signature.parameters:
            arguments = request.args.to_dict() | {"data": request.get_data()}
        else:
            arguments = request.get_json(force=True)
        try:
            signature.bind(**arguments)
        except TypeError:
            raise InputError("that request is malformed") from None
        # A page asks all the time what has changed, which must not wipe out another's progress.
        is_quiet = name in ("save", "learn", "progress") or (
            name == "look" and arguments.get("sheet")
        )
        with (
            one_at_a_time if name in rewriting else nullcontext(),
            watching({} if is_quiet else progress),
        ):
            result = action(**arguments)
        if name == "export":
            headers = {"X-File-Name": quote(result[0], errors="replace")}
            return Response(result[1], headers=headers, mimetype="application/octet-stream")
        text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
        return Response(text.encode("utf-8", "backslashreplace"), mimetype="application/json")

    @app.errorhandler(CrfsegError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> Response:
        status = 400 if isinstance(error, CrfsegError) else 507
        return Response(describe(error).encode(errors="replace"), status, mimetype="text/plain")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app
