"""What the diagrams of trace elements share: their columns, and open edges on log axes."""

from dataclasses import replace
from math import log10

from hotpot_diagrams_rocks.chemistry import TRACE_ELEMENTS
from hotpot_diagrams_rocks.conditions import ROCKS

Point = tuple[float, float]

#: A zero stands for "not detected", which has no logarithm and gives no ratio.
DETECTED = [
    replace(column, at_least=None, above=0)
    if column.name in (*TRACE_ELEMENTS, "TiO2", "Al2O3")
    else column
    for column in ROCKS
]


def line(start: Point, end: Point, variable: str = "x") -> str:
    """Return the formula of the straight line through two points."""
    slope = (end[1] - start[1]) / (end[0] - start[0])
    sign = "-" if slope < 0 else "+"
    return f"{start[1] - slope * start[0]:.6g} {sign} {abs(slope):.6g}*{variable}"


def above(start: Point, end: Point) -> str:
    """Return the condition of lying on or above the line through two points, on log axes."""
    return f"y >= {line(_logs(start), _logs(end))}"


def below(start: Point, end: Point) -> str:
    return f"y < {line(_logs(start), _logs(end))}"


def left_of(start: Point, end: Point) -> str:
    return f"x < {line(_logs(start)[::-1], _logs(end)[::-1], 'y')}"


def right_of(start: Point, end: Point) -> str:
    return f"x >= {line(_logs(start)[::-1], _logs(end)[::-1], 'y')}"


def _logs(point: Point) -> Point:
    return log10(point[0]), log10(point[1])
