"""What the browser may ask of a visit."""

import tempfile
from asyncio import CancelledError
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from threading import Lock
from typing import Any
from uuid import UUID

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from hotpot.app import layout, thumbnails, views
from hotpot.app.lesson import lesson_for
from hotpot.app.opened import Upload
from hotpot.app.sketch import Sketch
from hotpot.app.tracing import Tracing
from hotpot.app.visit import Visit
from hotpot.app.wording import in_the_pages_words
from hotpot.app.work import in_turn
from hotpot.options.voice import speaking
from hotpot_core import InputError

#: Each window is a visit. Past this many, that which has been silent longest is forgotten.
MOST_VISITS = 20
#: In seconds, how long an answer is held back in case the work ends meanwhile.
_PATIENCE = 0.15
_ACTIONS: dict[str, Callable[[Visit, Any], None]] = {
    "run": Visit.run,
    "stop": lambda visit, _: visit.stop_as_asked(),
    "answer": lambda visit, place: visit.answer(int(place)),
    "example": Visit.open_example,
    "go_back": lambda visit, _: visit.go_back(),
    "dismiss": lambda visit, _: visit.dismiss(),
    "picture": lambda visit, size: visit.draw(lambda own: replace(own, size=size and tuple(size))),
    "click": lambda visit, at: visit.draw(lambda own: own.clicked((at[0], at[1]), at[2])),
    "end_line": lambda visit, _: visit.draw(Sketch.ended),
    "undo": lambda visit, _: visit.draw(Sketch.undone),
    "clear": lambda visit, _: visit.draw(Sketch.cleared),
    "apply_sketch": lambda visit, _: visit.apply_sketch(),
    "untick": lambda visit, _: visit.choose(
        {f"diagram:{n}": False for n in visit.choices.diagrams}
    ),
}


class Site:
    def __init__(self, file: Path | None) -> None:
        self.file, self.visits, self.lock = file, OrderedDict[UUID, Visit](), Lock()
        self.app = Starlette(
            routes=[
                Route("/", lambda _: HTMLResponse(layout.page())),
                *(Route(f"/{name}", partial(_script, name)) for name in ("page.js", "drawing.js")),
                Route(
                    f"/{thumbnails.SHEET}",
                    lambda _: Response(thumbnails.sheet(), media_type="image/svg+xml"),
                ),
                Route("/{visit:uuid}/update", self.update, methods=["POST"]),
                Route("/{visit:uuid}/upload/{kind}", self.upload, methods=["POST"]),
                Route("/{visit:uuid}/file/{name}", self.download),
                Route("/{visit:uuid}/lesson", self.lesson),
            ]
        )

    def _visit(self, request: Request) -> Visit:
        name = request.path_params["visit"]
        with self.lock:
            if name not in self.visits:
                self.visits[name] = visit = Visit()
                if self.file:
                    visit.open_table(Upload(self.file, self.file.name))
            self.visits.move_to_end(name)
            while len(self.visits) > MOST_VISITS:
                self.visits.popitem(last=False)[1].close()
            return self.visits[name]

    async def update(self, request: Request) -> Response:
        """Take the controls that have changed, then do what was asked, and say what to show."""
        return JSONResponse(
            await run_in_threadpool(_updated, self._visit(request), await request.json())
        )

    async def upload(self, request: Request) -> Response:
        visit, kind = self._visit(request), request.path_params["kind"]
        name = request.query_params["name"]
        # Its own name is never a path here. Only its endings are kept, which tell its format.
        endings = "".join(each for each in PurePath(name).suffixes[-2:] if each[1:].isalnum())
        path = Path(tempfile.mkdtemp(dir=visit.folder.name)) / f"upload{endings[-40:]}"
        try:
            with path.open("wb") as file:
                async for part in request.stream():
                    file.write(part)
        except (ClientDisconnect, CancelledError):  # the window was closed, or the server stops
            path.unlink()
            return PlainTextResponse("The file did not arrive whole.", 400)
        await run_in_threadpool(_opened, visit, kind, Upload(path, name))
        return Response(status_code=204)

    def download(self, request: Request) -> Response:
        visit, name = self._visit(request), request.path_params["name"]
        with visit.lock:
            outcome, is_stale = visit.outcome, bool(visit.changes())
        try:
            if name == "diagram.toml":
                return Response(Tracing(visit.sketch).text(), media_type="application/toml")
            if not outcome or name not in outcome.downloads:
                raise InputError("There is no such result any longer: press Run.")
            if is_stale and "shown" not in request.query_params:
                raise InputError("The result is out of date. Press Run, or go back to its choices.")
            with in_turn():
                return Response(outcome.file(name), media_type="application/octet-stream")
        except Exception as error:
            return PlainTextResponse(
                f"{name} was not made. {views.problem_text(error, visit)}", 409
            )

    def lesson(self, request: Request) -> Response:
        """It takes no turn, as it draws nothing here, and so opens even during a long fit."""
        return HTMLResponse(str(lesson_for(self._visit(request).outcome)))


def _script(name: str, _: Request) -> Response:
    return Response(layout.script(name), media_type="text/javascript")


def _updated(visit: Visit, asked: dict[str, Any]) -> dict[str, Any]:
    with visit.lock, speaking(in_the_pages_words):
        visit.meet(was_shown=bool(asked["shown"]))
        visit.settle()
        visit.choose(asked["changed"])
        if asked["action"]:
            _ACTIONS[asked["action"]](visit, asked.get("value"))
        elif work := visit.work:
            work.join(_PATIENCE)
            visit.settle()
        return layout.state(visit, asked["shown"])


def _opened(visit: Visit, kind: str, upload: Upload) -> None:
    with visit.lock, speaking(in_the_pages_words):
        if kind == "digitized":
            visit.draw(lambda own: own.with_digitized(upload.text()))
        elif kind == "model" or upload.path.suffix.lower() in (".json", ".toml"):
            visit.open_model(upload)
        else:
            visit.choose({"task": "score"} if kind == "scored" else {})
            visit.open_table(upload, is_to_run=kind == "scored")
