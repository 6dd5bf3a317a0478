"""A spreadsheet's own chart of the fields, on which the rows move as their cells change."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import shapely
from matplotlib.ticker import MaxNLocator
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties

from hotpot.data.applying import apply_to
from hotpot.measuring.wording import printable
from hotpot.output.export.code import CodeWriter
from hotpot.output.export.reading import Exported
from hotpot.output.figures.boundary import axis_label
from hotpot.output.figures.fields import excluded_ground, pieces_in_view, shown_fields
from hotpot.output.figures.view import Triangle, View, view_of
from hotpot.output.notation.writer import Code
from hotpot.output.presentation import Presentation
from hotpot.output.workbook.cells import BOLD, text_cell
from hotpot.rules import Rule, axis_of
from hotpot.rules.geometry.slices import slices_of, values_text
from hotpot.rules.geometry.windows import UNIT, as_box
from hotpot_core.arrays import Array, Floats

#: In centimetres.
_SIZE, _TRIANGLE_SIZE = (22, 16), (20, 18.5)
#: How many of its sheet's columns it covers. The key to any codes is in the next.
_COLUMNS_UNDER = 14
#: In shares of the frame: how far a drawn line may stray, and where a triangle's names stand.
_TOLERANCE, _CORNER_NAMES = 1e-3, (0.04 - 0.04j, 0.96 - 0.04j, 0.5 + 1.04j)
#: Beyond this many names, fields have their codes. A chart takes 255 series, and a name is one.
_MOST_NAMES, _MOST_LABELS = 8, 200
_TRIANGLE_GRID = np.array([0.2, 0.4, 0.6, 0.8])
_POINT_COLOUR, _GRID_COLOUR = "C0392B", "D9D9D9"
#: In the units of the file's format: widths of lines, and the size of names.
_LINE, _THIN_LINE, _NAME_SIZE = 12_700, 6350, 800


class Charted(NamedTuple):
    name: str
    rule: Rule
    presentation: Presentation


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    title: str
    #: At one value of any covariates.
    rule: Rule
    presentation: Presentation
    view: View

    def written_place(self, writer: CodeWriter, features: list[Code]) -> list[Code]:
        if isinstance(self.view, Triangle):
            _, right, top = (features[part] for part in self.view.corners)
            across = writer.add([right, writer.divide(top, writer.number(2))])
            return [writer.divide(each, writer.add(features)) for each in (across, top)]
        each = zip(features, self.rule.axes, strict=True)
        return [code if axis == "log" else writer.on_axis(code, axis) for code, axis in each]

    def places(self, shares: Array) -> Floats:
        """Return where some shares of the frame are on the chart, by point and axis."""
        found = np.column_stack([shares.real, shares.imag])
        if isinstance(self.view, Triangle):
            return found
        start, end = self.view.ends.T
        found = start + (end - start) * found
        is_log = np.array(self.rule.axes) == "log"
        found[:, is_log] = 10 ** found[:, is_log]
        return np.asarray(found)


def chart_of(charted: Charted, exported: Exported) -> Chart:
    name, rule, presentation = charted
    covariates = [
        replace(c, typical=(c.typical[len(c.typical) // 2],)) for c in rule.plane.covariates
    ]
    [drawn] = (each.rule for each in slices_of(rule, covariates))
    columns, codes = (np.empty(0), np.empty(0)), np.empty(0, int)
    if exported.table is not None and exported.rule is rule:
        rows = apply_to(rule, exported.table, exported.usual)
        first, second, *_ = (each[rows.has_place] for each in rows.coordinates)
        columns, codes = (first, second), rows.codes[rows.has_place]
    extent = (exported.usual[0], exported.usual[1]) if exported.usual else None
    view = view_of([drawn], columns, codes, extent, presentation, None)
    if not isinstance(view, Triangle):
        view = View(view.axes, np.array(list(map(_round_ends, view.axes, view.ends))))
    title = f"{name}, with the fields at {values_text(covariates)}" if covariates else name
    return Chart(name, printable(title), drawn, presentation, view)


def _ticks(ends: Floats) -> Floats:
    return np.asarray(MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(ends.min(), ends.max()))


def _round_ends(axis: str, ends: Floats) -> Floats:
    """A spreadsheet counts its ticks from an axis's start."""
    ticks = np.array([np.floor(ends.min()), np.ceil(ends.max())]) if axis == "log" else _ticks(ends)
    return np.asarray(ticks[[0, -1] if ends[0] < ends[1] else [-1, 0]])


def add_chart(sheet: Any, data: Any, chart: Chart, points: tuple[int, int], last_row: int) -> None:
    """``data`` is the sheet for its lines and names. ``points`` are columns of the rows' sheet."""
    lines, names = _lines_and_names(chart)
    drawing = ScatterChart(scatterStyle="lineMarker", varyColors=False)
    drawing.title, drawing.legend, drawing.display_blanks = chart.title, None, "gap"
    drawing.title.overlay, drawing.roundedCorners = False, False
    tables = [
        chart.places(shares) for shares in (*lines.values(), np.array([at for _, at in names]))
    ]
    titles = [f"{title}, {axis}" for title in (*lines, "names") for axis in "xy"]
    data.append([text_cell(data, title, BOLD) for title in titles])
    for cells in zip_longest(*(column.tolist() for table in tables for column in table.T)):
        data.append([each if each == each else None for each in cells])

    def series(
        columns: tuple[int, int], first: int, last: int, title: str, on: str = "Lines"
    ) -> Any:
        letters = (get_column_letter(place + 1) for place in columns)
        x, y = (Reference(range_string=f"{on}!${c}${first}:${c}${last}") for c in letters)
        found = Series(y, x, title=title)
        found.marker.symbol, found.smooth = "none", False
        drawing.series.append(found)
        return found

    for n, (title, shares) in enumerate(lines.items()):
        line = series((2 * n, 2 * n + 1), 2, len(shares) + 2, title).graphicalProperties.line
        line.solidFill, line.width = (
            (_GRID_COLOUR, _THIN_LINE) if title == "grid" else ("000000", _LINE)
        )
        line.dashStyle = "dash" if title == "dashed" else None
    rows = series(points, 2, last_row, "rows", on="Rows")
    rows.graphicalProperties.line.noFill, rows.marker.symbol, rows.marker.size = True, "circle", 5
    rows.marker.graphicalProperties = GraphicalProperties(solidFill=_POINT_COLOUR)
    rows.marker.graphicalProperties.line.noFill = True
    for row, (name, _) in enumerate(names, 2):
        series((2 * len(lines), 2 * len(lines) + 1), row, row, name).dLbls = _named_in_place()
    _set_axes(drawing, chart)
    sheet.sheet_view.showGridLines, sheet.page_setup.orientation = False, "landscape"
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.add_chart(drawing, "A1")
    each = zip(chart.presentation.codes, chart.rule.classes.tolist(), strict=False)
    shown = {name for name, _ in names}
    for key in (f"{code}: {label}" for code, label in each if code in shown and code != label):
        sheet.append([*[None] * _COLUMNS_UNDER, text_cell(sheet, key)])


def _lines_and_names(chart: Chart) -> tuple[dict[str, Array], list[tuple[str, complex]]]:
    """Both are in shares of the frame. A line is broken by NaN."""
    rule, view, about = chart.rule, chart.view, chart.presentation
    fields = shown_fields(rule, view, dashed=about.dashed)
    pieces = pieces_in_view(fields.areas, excluded_ground(rule.plane, view))[:_MOST_LABELS]
    labels = list(map(printable, rule.classes.tolist()))
    if about.codes and len(pieces) > _MOST_NAMES:
        labels = [code or label for code, label in zip(about.codes, labels, strict=True)]
    names = [(labels[piece.code], piece.heart) for piece in pieces]
    lines = {"solid": _within_frame(fields.dividers), "dashed": _within_frame(fields.dashed)}
    if isinstance(view, Triangle):
        corners = np.array(view.outline[:4])
        sides = corners[:3, None] + np.diff(corners)[:, None] * _TRIANGLE_GRID
        ends = [sides, np.roll(sides, -1, axis=0)[:, ::-1], sides * np.nan]
        lines = {"grid": np.stack(ends, axis=2).ravel(), "frame": corners, **lines}
        parts = about.corners or rule.plane.features
        names += zip((printable(parts[p]) for p in view.corners), _CORNER_NAMES, strict=True)
    return {title: line for title, line in lines.items() if len(line)}, names


def _within_frame(points: Floats) -> Array:
    runs = (
        run[~np.isnan(run[:, 0])]
        for run in np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
    )
    whole = shapely.MultiLineString([run for run in runs if len(run) > 1])
    found = [complex(np.inf)]
    for part in shapely.get_parts(whole.intersection(as_box(UNIT)).simplify(_TOLERANCE)):
        line = shapely.get_coordinates(part) @ np.array([1, 1j])
        # LibreOffice skips a point that is where the last one was, even after a gap.
        last = found[-2:][0]
        is_turned = len(line) and abs(line[0] - last) < abs(line[-1] - last)
        found += [*(line[::-1] if is_turned else line), complex(np.nan, np.nan)]
    return np.array(found[1:])


def _named_in_place() -> DataLabelList:
    font = CharacterProperties(sz=_NAME_SIZE)
    text = RichText(p=[Paragraph(pPr=ParagraphProperties(defRPr=font), endParaRPr=font, r=[])])
    hidden = dict.fromkeys(["showVal", "showCatName", "showLegendKey", "showPercent"], False)
    return DataLabelList(showSerName=True, dLblPos="ctr", txPr=text, **hidden)


def _set_axes(drawing: Any, chart: Chart) -> None:
    view, plane, labels = chart.view, chart.rule.plane, chart.presentation.labels
    is_triangle = isinstance(view, Triangle)
    drawing.x_axis.axPos = "b"
    drawing.width, drawing.height = _TRIANGLE_SIZE if is_triangle else _SIZE
    for place, axis in enumerate((drawing.x_axis, drawing.y_axis)):
        axis.majorGridlines, axis.delete, axis.crosses = None, is_triangle, "min"
        if is_triangle:
            axis.scaling.min, axis.scaling.max = -0.08, 1.08
            continue
        ends, kind, feature = view.ends[place], axis_of(view.axes[place]), plane.features[place]
        title = printable(labels[place]) if labels else axis_label(feature, plane.unit(feature))
        if kind.scale == "asinh":
            title = f"asinh of {title}" + f" over {kind.cofactor:g}" * (kind.cofactor != 1)
        axis.title, axis.number_format, axis.majorTickMark = title, "General", "out"
        axis.title.overlay = False
        axis.scaling.orientation = "minMax" if ends[0] < ends[1] else "maxMin"
        axis.scaling.min, axis.scaling.max = np.sort(
            10**ends if kind.scale == "log" else ends
        ).tolist()
        if kind.scale == "log":
            axis.scaling.logBase = 10
        else:
            axis.majorUnit = float(f"{np.diff(_ticks(ends))[0]:.3g}")
