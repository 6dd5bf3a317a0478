"""A diagram in the making: what has been typed, and clicked on a picture."""

import csv
import re
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np
import shapely

from hotpot.options.forms import NUMBER_TEXT, read_labelled, read_region
from hotpot.output.export.toml import by_label, toml_text
from hotpot.output.lined import MOST_VERTICES
from hotpot.rules.plane import as_formula
from hotpot.rules.rule import MAX_REGIONS
from hotpot_core import InputError
from hotpot_core.arrays import Pair

#: Its controls' names start with this.
PREFIX = "sketch:"
#: In pixels of the screen: how near a click must be to snap, and to erase.
_SNAP, _REACH = 6, 14
_USUAL = {"name": "mine", "tool": "known", "x_scale": "linear", "y_scale": "linear"}
_BARE_POINT = re.compile(rf"{NUMBER_TEXT}(?:[\s,;]+{NUMBER_TEXT}){{1,2}}")


@dataclass(frozen=True)
class Clicks:
    """In the picture's pixels."""

    #: Two points on x and two on y, or a triangle's corners.
    known: tuple[Pair, ...] = ()
    lines: tuple[tuple[Pair, ...], ...] = ()
    #: Whether the next click goes on with the last line.
    is_drawing: bool = False
    #: Each field's point, after the number of the control that has its name.
    fields: tuple[tuple[int, Pair], ...] = ()


@dataclass(frozen=True)
class Sketch:
    texts: tuple[tuple[str, str], ...] = ()
    clicks: Clicks = Clicks()
    #: The earlier clicks, for undoing.
    history: tuple[Clicks, ...] = ()
    #: The width and height of the picture, which only the browser has.
    size: Pair | None = None

    def __getitem__(self, name: str) -> str:
        return dict(self.texts).get(name, _USUAL.get(name, ""))

    def typed(self, changes: dict[str, str]) -> "Sketch":
        own = self.ended() if "tool" in changes else self
        if changes.get("triangle", self["triangle"]) != self["triangle"]:
            own = own.with_clicks(known=())
        return replace(own, texts=tuple((dict(self.texts) | changes).items()))

    @property
    def axes(self) -> str:
        return "xyz" if self["triangle"] else "xy"

    @property
    def known_wanted(self) -> int:
        return 3 if self["triangle"] else 4

    # Clicks

    def with_clicks(self, **changes: Any) -> "Sketch":
        if (clicks := replace(self.clicks, **changes)) == self.clicks:
            return self
        return replace(self, clicks=clicks, history=(*self.history, self.clicks))

    def undone(self) -> "Sketch":
        return (
            replace(self, clicks=self.history[-1], history=self.history[:-1])
            if self.history
            else self
        )

    def cleared(self) -> "Sketch":
        return self.with_clicks(**vars(Clicks()))

    def ended(self) -> "Sketch":
        lines = tuple(each for each in self.clicks.lines if len(each) > 1)
        return self.with_clicks(lines=lines, is_drawing=False)

    def clicked(self, point: Pair, pixel: float) -> "Sketch":
        """``pixel`` is one of the screen's, in the picture's."""
        clicks, tool = self.clicks, self["tool"]
        if tool == "known":
            if len(clicks.known) == self.known_wanted:
                raise InputError("All the known points are there. To move one, erase it first.")
            return self.with_clicks(known=(*clicks.known, point))
        if tool == "erase":
            return self._erased(point, _REACH * pixel)
        if sum(map(len, clicks.lines)) >= MOST_VERTICES or len(clicks.fields) >= MAX_REGIONS:
            raise InputError(
                f"A diagram may have {MOST_VERTICES:,} corners and {MAX_REGIONS} fields."
            )
        if tool == "names":
            every = (n for each in (*self.history, clicks) for n, _ in each.fields)
            return self.with_clicks(fields=(*clicks.fields, (max(every, default=0) + 1, point)))
        *before, line = clicks.lines if clicks.is_drawing else (*clicks.lines, ())
        if line and np.hypot(*np.subtract(line[-1], point)) <= _SNAP * pixel:  # a double click
            return self.ended()
        point = _snapped(point, [*before, line[:-1]], _SNAP * pixel)
        return self.with_clicks(lines=(*before, (*line, point)), is_drawing=True)

    def _erased(self, point: Pair, reach: float) -> "Sketch":
        """The known points go by their order, so any later ones go too."""
        clicks = self.clicks
        known = (({"known": clicks.known[:n]}, [each]) for n, each in enumerate(clicks.known))
        names = (
            ({"fields": _without(clicks.fields, n)}, [e]) for n, (_, e) in enumerate(clicks.fields)
        )
        lines = (
            ({"lines": _without(clicks.lines, n)}, each) for n, each in enumerate(clicks.lines)
        )
        found = [
            (_drawn(own).distance(shapely.Point(point)), change)
            for change, own in (*names, *known, *lines)
        ]
        distance, change = min(found, key=lambda each: each[0], default=(np.inf, {}))
        return self.with_clicks(**change, is_drawing=False) if distance <= reach else self

    # What has been typed

    def number(self, name: str, title: str) -> float | None:
        if not (text := self[name].strip().replace("−", "-")):
            return None
        if not re.fullmatch(NUMBER_TEXT, text) or not np.isfinite(float(text)):
            raise InputError(f"{title} must be a number, such as 0.5 or 1e3, not {text!r}.")
        return float(text)

    @property
    def features(self) -> list[str]:
        return [self[axis].strip() or axis for axis in self.axes]

    @property
    def typed_lines(self) -> list[Any]:
        """Each row is a line. Rows of bare numbers are its vertices, as far as an empty row."""
        found, is_listing = list[Any](), False
        for row in map(str.strip, self["lines"].splitlines()):
            if point := _bare_point(row):
                found += [] if is_listing else [[]]
                found[-1].append(point)
            elif row:
                found.append(read_region(row))
            is_listing = bool(point)
        return found

    @property
    def typed_fields(self) -> tuple[list[tuple[str, Any]], list[tuple[str, Any]]]:
        """Return the names that have a point, and those that have corners or a condition."""
        rows = list(filter(None, map(str.strip, self["fields"].splitlines())))
        points, regions = [], []
        for label, text in read_labelled(rows, "basalt: 48, 2"):
            if point := _bare_point(text.strip("()[] ")):
                points.append((label, point))
            else:
                regions.append((label, read_region(text)))
        return points, regions

    def with_digitized(self, text: str) -> "Sketch":
        """Add the lines of WebPlotDigitizer's CSV: of one data set, or of several side by side."""
        width, rows = len(self.axes), list(filter(str.strip, text.splitlines()))
        separator = next((each for each in ";\t" if rows and each in rows[-1]), ",")
        cells = [
            [c.strip().replace(",", ".") for c in row]
            for row in csv.reader(rows, delimiter=separator)
        ]
        is_data = [all(re.fullmatch(NUMBER_TEXT, c) for c in row if c) for row in cells]
        heads = max((n + 1 for n, is_so in enumerate(is_data[:2]) if not is_so), default=0)
        columns = list(zip_longest(*cells[heads:], fillvalue=""))
        if not (columns and all(is_data[heads:])) or len(columns) % width:
            raise InputError(
                f"That is not WebPlotDigitizer's CSV for this plot, which has {width} columns of "
                "numbers for each line. A table goes under “1. Table”."
            )
        sets = (
            zip(*columns[start : start + width], strict=True)
            for start in range(0, len(columns), width)
        )
        lines = [" ".join(f"({', '.join(point)})" for point in own if any(point)) for own in sets]
        return self.typed({"lines": "\n".join(filter(None, [self["lines"].rstrip(), *lines]))})

    def text(
        self, frame: Any, apex: str | None, lines: list[Any], points: list[tuple[str, Any]]
    ) -> str:
        """Return the diagram's file, given what the clicks come to."""
        if not all(self[axis].strip() for axis in self.axes):
            raise InputError(
                "Say what is plotted: a column, or a formula of columns, for each axis."
            )
        by_name: dict[str, list[Any]] = {}
        for label, point in points:
            by_name.setdefault(label, []).append(point)
        return toml_text(
            {
                "name": self["name"].strip() or _USUAL["name"],
                "citation": self["citation"].strip(),
                "features": self.features,
                "axes": self.scales,
                "apex": apex,
                "frame": frame,
                "units": self._units,
                "columns": self["columns"],
                "whole": self["whole"],
                "lines": lines,
                "fields": {label: own if own[1:] else own[0] for label, own in by_name.items()},
                "regions": by_label(self.typed_fields[1]),
            }
        )

    @property
    def _units(self) -> dict[str, str]:
        units: dict[str, str] = {}
        for axis, feature in zip(self.axes, self.features, strict=True):
            if unit := self[f"{axis}_unit"].strip():
                formula = as_formula(feature)
                units |= dict.fromkeys(formula.columns if formula else [feature], unit)
        return units

    @property
    def scales(self) -> str | tuple[str, str]:
        return self["triangle"] or (self["x_scale"], self["y_scale"])


def _bare_point(text: str) -> list[float] | None:
    return list(map(float, re.findall(NUMBER_TEXT, text))) if _BARE_POINT.fullmatch(text) else None


def _without(items: tuple[Any, ...], place: int) -> tuple[Any, ...]:
    return items[:place] + items[place + 1 :]


def _drawn(points: Any) -> Any:
    return shapely.LineString(points) if len(points) > 1 else shapely.Point(points[0])


def _snapped(point: Pair, lines: list[tuple[Pair, ...]], reach: float) -> Pair:
    """Return the nearest corner within reach; else the nearest place on a line; else the point."""
    if not (lines := list(filter(None, lines))):
        return point
    corners = shapely.MultiPoint([corner for line in lines for corner in line])
    for near in (corners, shapely.GeometryCollection(list(map(_drawn, lines)))):
        if (way := shapely.shortest_line(shapely.Point(point), near)).length <= reach:
            across, up = way.coords[1]
            return across, up
    return point
