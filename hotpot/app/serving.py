"""Serve the page to this machine's own browser, and to nothing else."""

import signal
import socket
import sys
import tempfile
import webbrowser
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hotpot.app.layout import LARGEST_UPLOAD, TOO_LARGE
from hotpot.app.routes import Site
from hotpot.app.work import Work, collect_warnings
from hotpot_core import InputError

_HOST = "127.0.0.1"
#: The page loads nothing from elsewhere, and no other page may frame it.
_POLICY = (
    "default-src 'self'; style-src 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
)


class SameOriginOnly:
    """A website that the user visits can send requests here, or point its own name at us."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app, self.hosts = app, {f"{name}:{port}" for name in (_HOST, "localhost")}

    def _refusal(self, scope: Scope) -> tuple[str, int] | None:
        headers = Headers(scope=scope)
        own = f"http://{headers.get('host')}"
        if headers.get("host") not in self.hosts or headers.get("origin", own) != own:
            return "hotpot answers only its own page.", 403
        # A body of unstated length could run on past the limit.
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_UPLOAD:
            return TOO_LARGE, 413
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    {"content-security-policy": _POLICY, "cache-control": "no-store"}
                )
            await send(message)

        if scope["type"] == "lifespan" or not (refusal := self._refusal(scope)):
            await self.app(scope, receive, with_policy)
        else:
            await PlainTextResponse(*refusal)(scope, receive, send)


def _leave(*_: Any) -> None:
    sys.exit()


def serve(file: Path | None, port: int, opens_browser: bool) -> None:
    if file:
        file.open("rb").close()  # a mistyped name is better told here than on the page
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Try another.") from None
    port = listener.getsockname()[1]
    # However the server is told to stop, it must leave by way of the folder's removal.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), _leave)
    with listener, tempfile.TemporaryDirectory(prefix="hotpot-") as uploads:
        tempfile.tempdir = uploads
        app = SameOriginOnly(Site(file).app, port)
        collect_warnings()
        Work("Starting", partial(import_module, "hotpot.output.figures.boundary"))
        print(f"hotpot is at http://{_HOST}:{port}/ until you press Ctrl-C.", flush=True)
        if opens_browser:
            webbrowser.open(f"http://{_HOST}:{port}/")
        settings = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
        uvicorn.Server(settings).run([listener])
