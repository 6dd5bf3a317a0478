"""Regions, and rules that are ordered lists of them. A rule needs no data."""

from hotpot.rules.axes import AXES, LINEAR, Columns, Names, on_axes
from hotpot.rules.region import UPRIGHT, Frame, Region
from hotpot.rules.rule import NO_CLASS, Rule

__all__ = [
    "AXES",
    "LINEAR",
    "NO_CLASS",
    "UPRIGHT",
    "Columns",
    "Frame",
    "Names",
    "Region",
    "Rule",
    "on_axes",
]
