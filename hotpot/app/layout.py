"""The page's frame, and what goes into each of its parts."""

from functools import lru_cache
from hashlib import blake2s
from pathlib import Path
from typing import Any, TypeAlias

from htmltools import HTML, Tag, tags

from hotpot.app import sketch_views, views
from hotpot.app.choices import Choices, Values
from hotpot.app.controls import Controls, file_button, hint
from hotpot.app.examples import EXAMPLES
from hotpot.app.opened import OpenTable, OwnRule
from hotpot.app.outcome import Outcome
from hotpot.app.visit import WELCOME, Visit
from hotpot_core import __version__

LARGEST_UPLOAD = 200_000_000
TOO_LARGE = f"That file is over the page's limit of {LARGEST_UPLOAD // 10**6} MB."

_HERE = Path(__file__).parent
_TABS = {
    "result": "Result",
    "table": "Table",
    "code": "Code",
    "draw": "Draw a diagram",
    "lesson": "Lesson",
}
_OF_THE_FORM = ("job", "columns", "rule", "matches", "standard-errors", "looks")
_STEPS = {"job": "Job", "columns": "Columns", "shape": "Shape", "looks": "Figure"}
_NOT_RUN = "Choose the job and the columns, and press Run."
#: The page asks several times a second during work, so this many forms and results stay laid out.
_KEPT = 4

#: Parts of the page by their ids, each as `_marked` gives it.
Marked: TypeAlias = dict[str, tuple[str, str]]


def _part(name: str, **more: Any) -> Tag:
    return tags.div(id=name, **more)


def _choices() -> Tag:
    examples = (tags.option(title, value=name) for name, (title, _) in EXAMPLES.items())
    table = tags.fieldset(
        tags.legend("1. Table"),
        tags.div(
            file_button("table", "Drop a file here, or choose one", "upload"),
            _part("opened"),
            id="drop",
        ),
        tags.div(
            tags.label("Or try an example", for_="example"),
            tags.select(tags.option("Choose one", value=""), *examples, id="example"),
            class_="control",
        ),
        _part("reading"),
    )
    run = tags.button("Run", id="run", type="button", data_action="run")
    # It stays in sight, so that the steps below the window's edge are known to be there.
    steps = tags.nav(*(tags.a(t, href=f"#{n}") for n, t in _STEPS.items()), aria_label="Steps")
    return tags.aside(
        table, *map(_part, _OF_THE_FORM), tags.div(steps, run, class_="go"), aria_label="Choices"
    )


def _tabs() -> list[Tag]:
    slider = tags.div(
        tags.label("Angle, in degrees", for_="angle"),
        tags.input(id="angle", type="range", min="-180", max="180", value="0"),
        tags.output(id="turned", for_="angle"),
        class_="slider",
    )
    idea = "hotpot began as one idea: the boundary is an S, and all that is learned is its angle."
    panels = {
        "result": [_part("result")],
        "table": [_part("preview")],
        "code": [_part("code")],
        "draw": sketch_views.frame(),
        "lesson": [tags.p(idea, " Turn it by hand."), slider, _part("lesson")],
    }
    tabs = (
        tags.button(
            title,
            type="button",
            role="tab",
            id=f"tab-{name}",
            aria_controls=f"panel-{name}",
            data_tab=name,
        )
        for name, title in _TABS.items()
    )
    shown = (
        tags.div(
            *parts, role="tabpanel", id=f"panel-{name}", aria_labelledby=f"tab-{name}", hidden=True
        )
        for name, parts in panels.items()
    )
    return [tags.div(*tabs, role="tablist"), _part("staleness", role="status"), *shown]


def page() -> str:
    about = f"From a table to a rule that you can publish. Version {__version__}."
    head = tags.head(
        tags.meta(charset="utf-8"),
        tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        tags.title("hotpot"),
        tags.link(rel="icon", href="data:,"),
        tags.style(HTML((_HERE / "page.css").read_text(encoding="utf-8"))),
        tags.script(src="page.js", type="module"),
    )
    body = tags.body(
        tags.div(
            _part("trouble"), _part("notice"), _part("message"), role="alert", class_="notices"
        ),
        tags.header(tags.h1("hotpot"), tags.p(about, " Your data stay on this machine.")),
        tags.div(_choices(), tags.main(*_tabs()), class_="halves"),
        _part("status", role="status"),
        data_limit=str(LARGEST_UPLOAD),
        data_too_large=TOO_LARGE,
    )
    return f"<!doctype html>\n{tags.html(head, body, lang='en')}"


def script(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


@lru_cache(_KEPT)
def _of_outcome(outcome: Outcome) -> Marked:
    # Two results that look alike may yet differ in their pictures of the ROC curve.
    mark = f"<!-- {id(outcome)} -->"
    return {
        "result": _marked(f"{views.result(outcome)}{mark}"),
        "code": _marked(views.code(outcome)),
    }


def _marked(part: Any) -> tuple[str, str]:
    """Return a part's HTML, after a mark that changes whenever that does."""
    return blake2s((html := str(part)).encode()).hexdigest(), html


@lru_cache(_KEPT)
def _of_choices(
    values: tuple[tuple[str, str | bool], ...], table: OpenTable | None, rule: OwnRule | None
) -> tuple[Marked, Values]:
    controls = Controls(Choices(dict(values), table, rule))
    parts = controls.parts | {"preview": views.preview(table)}
    return {name: _marked(part) for name, part in parts.items()}, controls.values


def state(visit: Visit, shown: dict[str, str]) -> dict[str, Any]:
    """Return the controls' values, and those parts whose marks the browser does not have."""
    changes, work = visit.changes(), visit.work
    marked, values = _of_choices(tuple(visit.values.items()), visit.table, visit.rule)
    parts = {
        "opened": hint(visit.upload.name) if visit.upload else "",
        "message": views.message(visit),
        "notice": views.notice(visit.notice),
        "status": views.status(visit),
        "staleness": views.staleness(changes),
        "result": hint(_NOT_RUN if visit.table else WELCOME),
        "code": hint("First run a job."),
    }
    drawn, typed = sketch_views.parts_of(visit.sketch)
    marked = marked | {name: _marked(part) for name, part in (parts | drawn).items()}
    marked |= _of_outcome(visit.outcome) if visit.outcome else {}
    return {
        "parts": {name: own for name, own in marked.items() if shown.get(name) != own[0]},
        "values": {**values, **typed},
        "is_stale": bool(changes),
        "work": work and {"title": work.title, "share": work.share},
        "turning": visit.turning,
    }
