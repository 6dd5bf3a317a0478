"""The parts of the page that do not change."""

from pathlib import Path
from typing import Any

import numpy as np
from contourpy import contour_generator
from shiny import ui
from shiny.ui import tags

from hotpot.learning.options import DEFAULT
from hotpot.rules import Region
from hotpot_core import Boundary, __version__
from hotpot_core.discovery import registry

LARGEST_UPLOAD = 200_000_000
TOO_LARGE = f"That file is over the page's limit of {LARGEST_UPLOAD // 10**6} MB."
EXAMPLES = {
    "penguin_species.csv": "Penguins: three species, by their bills",
    "markers.csv": "Two markers of a cancer (made up)",
    "basalts.csv": "Basalts, by titanium and vanadium (made up)",
    "cells.csv": "Blood cells, by their scatter (made up)",
}
#: Neither can be the name of an installed shape.
TYPED, BEST = "typed formula", "auto"

_HERE = Path(__file__).parent
_NODES = 80
_SCALES = {"linear": "linear", "log": "logarithmic", "asinh": "asinh"}
_MEASURES = ("sensitivity", "specificity", "precision", "NPV")


def example(name: str) -> Path:
    """A wheel has the examples beside this file, and a checkout has them at its top."""
    own = _HERE / "examples" / name
    return own if own.exists() else _HERE.parents[1] / "examples" / name


def _thumbnail(shape: Boundary) -> Any:
    across, up = np.meshgrid(*[np.linspace(-1.5, 1.5, _NODES)] * 2)
    margins = np.nan_to_num(Region(shape, shape.defaults).margin((across, -up)), nan=-1).clip(-1, 1)
    contours: Any = contour_generator(z=margins, fill_type="OuterOffset")
    rings = (
        ring
        for part in zip(*contours.filled(0, 2), strict=True)
        for ring in np.split(part[0], part[1][1:-1])
    )
    path = "".join("M" + " ".join(f"{a:.1f},{b:.1f}" for a, b in ring) + "Z" for ring in rings)
    return ui.HTML(f'<svg viewBox="2 2 75 75" aria-hidden="true"><path d="{path}"/></svg>')


def _gallery() -> Any:
    def tile(picture: Any, name: str) -> Any:
        return tags.span(picture, tags.span(name), class_="tile")

    curves = sorted(registry().curves.items(), key=lambda each: each[0] != DEFAULT)
    choices = {name: tile(_thumbnail(found.offer), name) for name, found in curves}
    choices[BEST] = tile(tags.b("?", aria_hidden="true"), "best of all")
    choices[TYPED] = tile(tags.b("f(x)", aria_hidden="true"), "formula")
    return ui.input_radio_buttons("shape", "Shape", choices, inline=True)


def _step(title: str, *parts: Any) -> Any:
    return tags.fieldset(tags.legend(title), *parts)


def _if(condition: str, *parts: Any) -> Any:
    return ui.panel_conditional(condition, *parts)


def _pair(*parts: Any) -> Any:
    return tags.div(*parts, class_="pair")


def _scale(name: str) -> Any:
    cofactor = ui.input_numeric(f"{name}_cofactor", f"Cofactor of {name}", 1, min=0)
    return tags.div(
        ui.input_select(f"{name}_scale", f"Scale of {name}", _SCALES),
        _if(f"input.{name}_scale == 'asinh'", cofactor),
    )


def _choices() -> list[Any]:
    diagrams = {name: f"{name}: {d.offer.description}" for name, d in registry().diagrams.items()}
    tasks = {"fit": "Fit a shape between the classes", "enclose": "Enclose one class"}
    tasks |= {"diagram": "Apply a published diagram"} if diagrams else {}
    planes = {"": "two features", "ternary": "three parts of a whole"}
    planes["logratio"] = "three parts, as log-ratios"
    upload = ui.input_file("upload", "Drop a file here", placeholder="CSV, Excel, FITS and more")
    return [
        _step(
            "1. Table",
            tags.div(upload, data_limit=str(LARGEST_UPLOAD), id="drop"),
            ui.input_select("example", "Or try an example", {"": "Choose one", **EXAMPLES}),
        ),
        _step(
            "2. Job",
            ui.input_radio_buttons("task", "What to do", tasks),
            _if("input.task == 'diagram'", ui.input_select("diagram", "Diagram", diagrams)),
        ),
        _if(
            "input.task != 'diagram'",
            _step(
                "3. Columns",
                ui.input_select("triangle", "Plot", planes),
                ui.output_ui("columns"),
                _if("!input.triangle", _pair(_scale("x"), _scale("y"))),
            ),
            _step(
                "4. Rule",
                _gallery(),
                _if(
                    f"input.shape == '{TYPED}'",
                    ui.input_text("formula", "A formula or a condition in x and y", "y = a*x + b"),
                ),
                ui.output_ui("classes"),
                _if(
                    "input.task == 'fit'",
                    _pair(
                        ui.input_select(
                            "measure", "Target", {"": "none"} | {m: m for m in _MEASURES}
                        ),
                        _if(
                            "input.measure",
                            ui.input_numeric("least", "Of at least", 0.9, step=0.01),
                        ),
                    ),
                ),
                _if(
                    "input.task == 'enclose'",
                    _pair(
                        ui.input_numeric("coverage", "Share to hold", 0.95, step=0.01),
                        ui.input_select("side", "They lie", ["inside", "above", "below"]),
                    ),
                ),
                _if(
                    "input.task == 'enclose' || input.measure",
                    ui.input_checkbox("is_sure", "It must hold with 95% confidence"),
                ),
                ui.input_checkbox("has_intervals", "Find error bars"),
                ui.input_select("overlay", "Overlay a published rule", {"": "none", **diagrams}),
            ),
        ),
        ui.output_ui("matches"),
        ui.input_checkbox("is_print", "Greyscale, for a journal"),
        tags.div(ui.input_action_button("run", "Run", class_="btn-primary"), class_="go"),
    ]


def page() -> Any:
    lesson = [
        tags.p("Turn the shape by hand, and see how many rows it gets right."),
        tags.label("Angle, in degrees", for_="angle"),
        tags.input(id="angle", type="range", min="-180", max="180", value="0", class_="form-range"),
        ui.output_ui("lesson"),
    ]
    tabs = ui.navset_underline(
        ui.nav_panel("Result", ui.output_ui("result")),
        ui.nav_panel("Table", ui.output_ui("preview")),
        ui.nav_panel("Code", ui.output_ui("code")),
        ui.nav_panel("Lesson", *lesson),
        id="tab",
    )
    about = f"From a table to a rule that you can publish. Version {__version__}."
    return ui.page_fluid(
        tags.head(
            tags.link(rel="icon", href="data:,"),
            tags.style(ui.HTML((_HERE / "page.css").read_text(encoding="utf-8"))),
            tags.script(ui.HTML((_HERE / "page.js").read_text(encoding="utf-8"))),
        ),
        tags.header(tags.h1("hotpot"), tags.p(about, " Your data stay on this machine.")),
        tags.div(
            tags.aside(*_choices(), aria_label="Choices"),
            tags.main(
                ui.output_ui("message", role="alert"), ui.output_ui("status", role="status"), tabs
            ),
            class_="halves",
        ),
        title="hotpot",
        lang="en",
    )
