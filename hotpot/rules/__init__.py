"""Regions, and rules that are ordered lists of them. A rule needs no data."""

from hotpot.rules.axes import LINEAR, Columns, Names, axis_of, on_axes
from hotpot.rules.plane import Plane
from hotpot.rules.region import UPRIGHT, Frame, Region
from hotpot.rules.rule import NO_CLASS, Rule

__all__ = [
    "LINEAR",
    "NO_CLASS",
    "UPRIGHT",
    "Columns",
    "Frame",
    "Names",
    "Plane",
    "Region",
    "Rule",
    "axis_of",
    "on_axes",
]
