"""The desk's server. It answers only its own page, on this machine, with the key in its address."""

import hmac
import inspect
import json
import secrets
from collections.abc import Callable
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

HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def open_server(desk: Desk, port: int) -> tuple[Any, str]:
    """Return a server that listens already, and the address of its page. Port 0 is any free one."""
    key, hosts = secrets.token_urlsafe(24), set[str]()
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
    return server, f"http://{HOST}:{server.effective_port}/{key}/"


def make_app(desk: Desk, key: str, hosts: set[str]) -> Flask:
    app, progress = Flask(__name__, static_folder=None), dict[str, int]()
    actions: dict[str, Callable[..., Any]] = {
        "shelf": desk.listing,
        "choose": desk.choose,
        "open": desk.open,
        "edit": desk.edit,
        "find": desk.find,
        "learn": desk.learn,
        "export": desk.export,
        "progress": lambda: progress.copy(),
    }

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
        return whole_page(desk.shelf.folder.name, body, connect="'self'")

    @app.post(f"/{key}/add")
    def add() -> dict[str, str]:
        return {"name": desk.add(request.args.get("name", ""), request.get_data())}

    @app.post(f"/{key}/<name>")
    def act(name: str) -> Response:
        action, arguments = actions.get(name) or abort(404), request.get_json(force=True)
        try:
            inspect.signature(action).bind(**arguments)
        except TypeError:
            raise InputError("that request is malformed") from None
        with watching(progress):
            result = action(**arguments)
        if name == "export":
            headers = {"X-File-Name": quote(result[0], errors="replace")}
            return Response(result[1], headers=headers, mimetype="application/octet-stream")
        return Response(json.dumps(result, separators=(",", ":")), mimetype="application/json")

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
