"""Serve the page to this machine's own browser, and to nothing else."""

import secrets
import signal
import socket
import tempfile
import webbrowser
from functools import partial
from importlib import import_module
from pathlib import Path

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Router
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
_HEADERS = {
    "content-security-policy": _POLICY,
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
}


class OwnPageOnly:
    """A website that the user visits can send requests here, or point its own name at us. So can
    any other account on the machine. None of them has the secret, with which every path begins."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.secret = secrets.token_urlsafe(24)
        self.app = Router([Mount(f"/{self.secret}", app)])
        self.hosts = {f"{name}:{port}" for name in (_HOST, "localhost")}

    def _refusal(self, scope: Scope) -> tuple[str, int] | None:
        headers = Headers(scope=scope)
        own = f"http://{headers.get('host')}"
        if headers.get("host") not in self.hosts or headers.get("origin", own) != own:
            return "hotpot answers only its own page.", 403
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(), self.secret.encode()):
            return "Open the whole address that hotpot printed when it last started.", 403
        # A body of unstated length could run on past the limit.
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_UPLOAD:
            return TOO_LARGE, 413
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or not (refusal := self._refusal(scope)):
            await self.app(scope, receive, with_policy)
        else:
            await PlainTextResponse(*refusal)(scope, receive, send)


def _open_browser(address: str, folder: Path) -> None:
    """Any account can see a browser's command line, so that names only a private file."""
    (path := folder / "open.html").write_text(
        f'<meta http-equiv="refresh" content="0;url={address}">', encoding="utf-8"
    )
    webbrowser.open(path.as_uri())


def serve(file: Path | None, port: int, opens_browser: bool) -> None:
    if file:
        file.open("rb").close()  # a mistyped name is better told here than on the page
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Try another.") from None
    port = listener.getsockname()[1]
    app = OwnPageOnly(Site(file).app, port)
    settings = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
    server, address = uvicorn.Server(settings), f"http://{_HOST}:{port}/{app.secret}/"
    # However it is told to stop, it must leave by way of the folder's removal. To raise would not
    # do, since a request that is being answered swallows that.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: setattr(server, "should_exit", True))
    with listener, tempfile.TemporaryDirectory(prefix="hotpot-") as uploads:
        tempfile.tempdir = uploads
        collect_warnings()
        Work("Starting", partial(import_module, "hotpot.output.figures.boundary"))
        print(f"hotpot is at {address} until you press Ctrl-C.", flush=True)
        if opens_browser:
            _open_browser(address, Path(uploads))
        server.run([listener])
