"""The tab on which a diagram is drawn."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from htmltools import Tag, TagList, tags

from hotpot.app.controls import hint
from hotpot.app.sketch import PREFIX, Sketch
from hotpot.app.tracing import BLANK_SIZE, Tracing
from hotpot.rules.geometry.windows import Geometry, pieces
from hotpot_core import HotpotError
from hotpot_core.arrays import Floats
from hotpot_core.diagram_file import OTHERWISE
from hotpot_core.discovery import registry

_TOOLS = {"known": "1. Known points", "lines": "2. Lines", "names": "3. Names", "erase": "Erase"}
_HOW = {
    "known": "Click the points far apart: an axis's first tick and its last.",
    "lines": "Click along a line, from end to end. Click its last point again to finish it.",
    "names": "Click in a field, and type its name.",
    "erase": "Click a line, a name or a known point.",
}
_SCALES = {"linear": "linear", "log": "logarithmic"}
#: Hues that follow each other by the golden angle stay apart.
_HUE_STEP = 137.5
#: The size of a mark or a name, as a share of the picture's width.
_MARK = 1 / 110


def frame() -> list[Tag]:
    """Return what never changes, with a place for each part that does."""
    buttons = [
        tags.button(title, type="button", data_action=action)
        for action, title in (
            ("end_line", "Finish the line"),
            ("undo", "Undo"),
            ("clear", "Clear the clicks"),
        )
    ]
    choose = tags.input(type="file", id="picture-file")
    canvas = tags.div(
        tags.img(id="picture", alt="", hidden=True),
        tags.div(id="sketch-overlay"),
        tags.canvas(id="magnifier", width="150", height="150", hidden=True),
        id="board",
    )
    finish = tags.div(
        tags.button("Apply it to the table", type="button", data_action="apply_sketch"),
        tags.button("Download its file", type="button", data_keep="diagram.toml"),
        class_="tools",
    )
    return [
        tags.p("Trace a paper's figure, or type its lines. The picture stays in this browser."),
        tags.div(
            tags.label("Choose a picture, or WebPlotDigitizer's CSV", choose, class_="button file"),
            tags.button("Remove the picture", type="button", id="no-picture"),
            class_="tools",
        ),
        tags.div(
            tags.div(
                tags.div(id="sketch-tools"),
                tags.div(*buttons, class_="tools"),
                canvas,
                tags.div(id="sketch-notes", role="status"),
                finish,
            ),
            tags.div(
                tags.div(id="sketch-form"), tags.div(id="sketch-names"), tags.div(id="sketch-typed")
            ),
            class_="drawing",
        ),
    ]


class _Form:
    def __init__(self, sketch: Sketch) -> None:
        self.sketch, self.values = sketch, {f"{PREFIX}tool": sketch["tool"]}

    def _labelled(self, name: str, title: str, control: Tag) -> Tag:
        self.values[PREFIX + name] = self.sketch[name]
        control.attrs.update(name=PREFIX + name, id=(own := (PREFIX + name).replace(":", "-")))
        return tags.div(tags.label(title, for_=own), control, class_="control")

    def text(self, name: str, title: str, example: str = "", **more: Any) -> Tag:
        box = tags.input(type="text", placeholder=example, autocomplete="off", **more)
        return self._labelled(name, title, box)

    def select(self, name: str, title: str, options: dict[str, str]) -> Tag:
        each = (tags.option(text, value=own) for own, text in options.items())
        return self._labelled(name, title, tags.select(*each))

    def tools(self) -> Any:
        if not self.sketch.size:
            return TagList()
        each = (
            tags.label(tags.input(type="radio", name=f"{PREFIX}tool", value=own), text)
            for own, text in _TOOLS.items()
        )
        radios = tags.div(*each, role="radiogroup", aria_label="What a click does", class_="tools")
        is_corner = self.sketch["triangle"] and self.sketch["tool"] == "known"
        return TagList(
            radios,
            hint(
                "Click the corners of parts 1, 2 and 3." if is_corner else _HOW[self.sketch["tool"]]
            ),
        )

    def about(self) -> TagList:
        sketch, diagrams = self.sketch, registry().diagrams
        parts = [self.select("triangle", "Plot", {"": "x against y", "ternary": "a triangle"})]
        for number, axis in enumerate(sketch.axes, 1):
            title = f"Part {number}" if sketch["triangle"] else axis
            parts.append(self.text(axis, f"{title}: a column, or a formula", list="names"))
            parts.append(
                self.text(f"{axis}_unit", "Unit of those columns in the paper", "such as ppm")
            )
            if sketch["triangle"]:
                continue
            pair = [self.text(f"{axis}{n}", f"Value at {axis}{n}") for n in (1, 2) if sketch.size]
            usual = "the known point" * bool(sketch.size)
            pair += [
                self.text(f"{axis}_{e}", t, usual) for e, t in (("low", "From"), ("high", "To"))
            ]
            parts += [
                self.select(f"{axis}_scale", f"Scale of {axis}", _SCALES),
                tags.div(*pair, class_="pair"),
            ]
        plugins = sorted(
            {each.distribution.removeprefix("hotpot-diagrams-") for each in diagrams.values()}
        )
        wholes = {name: name for name, found in diagrams.items() if found.offer.whole}
        return TagList(
            *parts,
            self.select(
                "columns", "Read the columns as for", {"": "any table"} | {e: e for e in plugins}
            ),
            self.select(
                "whole",
                "First recalculate, as in",
                {"": "nothing"} | wholes,
            ),
            tags.div(self.text("name", "Name"), self.text("citation", "Source"), class_="pair"),
        )

    def names(self) -> Tag:
        each = enumerate(self.sketch.clicks.fields if self.sketch.size else (), 1)
        return tags.div(
            *(self.text(f"field:{n}", f"Field {place}") for place, (n, _) in each), class_="pair"
        )

    def typed(self) -> TagList:
        lines = tags.textarea(rows="4", placeholder="(0, 5) (4, 2) (4, 0)\ny = 8 - x/2")
        fields = tags.textarea(
            rows="4", placeholder="low: 1, 1\nhigh: y > 8\nbox: (0, 0) (2, 0) (2, 2)"
        )
        return TagList(
            self._labelled("lines", "Lines, one to a row: corners, or a formula", lines),
            self._labelled(
                "fields", "Fields, one to a row: a point in it, its corners, or a condition", fields
            ),
        )


def _path(points: Floats, is_closed: bool = False) -> str:
    return "M" + " ".join(f"{across:.1f},{up:.1f}" for across, up in points) + "Z" * is_closed


class _Overlay:
    def __init__(self, sketch: Sketch) -> None:
        self.sketch, self.size = sketch, sketch.size or BLANK_SIZE
        self.mark = self.size[0] * _MARK

    def svg(self, parts: list[Tag]) -> Tag:
        box = "0 0 {} {}".format(*self.size)
        clicks = self.clicks() if self.sketch.size else ()
        return Tag(
            "svg",
            *parts,
            *clicks,
            viewBox=box,
            font_size=f"{2.2 * self.mark:.1f}",
            role="img",
            aria_label="The fields",
        )

    def dot(self, at: Any, kind: str, size: float = 1) -> Tag:
        return Tag(
            "circle", cx=f"{at[0]:.1f}", cy=f"{at[1]:.1f}", r=f"{size * self.mark:.1f}", class_=kind
        )

    def words(self, at: Any, text: str, kind: str = "") -> Tag:
        return Tag("text", text, x=f"{at[0]:.1f}", y=f"{at[1] - 1.3 * self.mark:.1f}", class_=kind)

    def clicks(self) -> Iterator[Tag]:
        sketch, clicks = self.sketch, self.sketch.clicks
        for line in clicks.lines:
            yield Tag("path", d=_path(np.array(line)), class_="clicked")
            yield from (self.dot(each, "corner", 0.35) for each in line)
        if clicks.is_drawing:
            yield self.dot(clicks.lines[-1][-1], "known")
        titles = "123" if sketch["triangle"] else ("x1", "x2", "y1", "y2")
        for title, at in zip(titles, clicks.known, strict=False):
            yield from (self.dot(at, "known"), self.words(at, title, "known"))
        for place, (number, at) in enumerate(clicks.fields, 1):
            yield from (
                self.dot(at, "corner", 0.4),
                self.words(at, sketch[f"field:{number}"] or f"{place}?"),
            )

    def fields(self, tracing: Tracing) -> Iterator[Tag]:
        def path(area: Geometry) -> str:
            rings = map(shapely.get_coordinates, shapely.get_rings(pieces(area)))
            return "".join(_path(tracing.pixels(ring), is_closed=True) for ring in rings)

        hues, clicked = (
            dict[str, float](),
            {self.sketch[f"field:{n}"].strip() for n, _ in self.sketch.clicks.fields},
        )
        for label, area in tracing.fields():
            hue = hues.setdefault(label, len(hues) * _HUE_STEP % 360)
            yield Tag("path", d=path(area), fill=f"hsl({hue:.0f} 80% 55%)", class_="field")
            if not (area.is_empty or (self.sketch.size and label in clicked)):
                yield self.words(
                    tracing.pixels(shapely.get_coordinates(area.point_on_surface()))[0], label
                )
        yield Tag("path", d=path(tracing.sheet.frame), class_="frame")
        for line in tracing.lined.lines:
            yield Tag("path", d=_path(tracing.pixels(line)), class_="traced")
        for fault in tracing.lined.faults:
            yield from (self.dot(at, "fault", 2) for at in tracing.pixels(np.array(fault.places)))


@lru_cache(maxsize=4)
def parts_of(sketch: Sketch) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the parts by their ids, and what each control is to show."""
    form, overlay = _Form(sketch), _Overlay(sketch)
    try:
        tracing = Tracing(sketch)
        drawn = list(overlay.fields(tracing))
        faults = [each.sentence for each in tracing.lined.faults]
        notes = tracing.lined.notes(OTHERWISE) if tracing.points else []
    except HotpotError as error:
        drawn, faults, notes = [], [str(error)], []
    said = [*(tags.p(each, class_="alert") for each in faults), *map(hint, notes)]
    parts = {
        "sketch-tools": form.tools(),
        "sketch-form": form.about(),
        "sketch-names": form.names(),
        "sketch-typed": form.typed(),
        "sketch-overlay": overlay.svg(drawn),
        "sketch-notes": TagList(*said),
    }
    return parts, form.values
