"""The part of the plane that a picture shows."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from hotpot.output.figures.fields import Classifier
from hotpot.rules import AXES, Columns, Names, Rule, on_axes
from hotpot.rules.axes import off_axes
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats, Pair

_MARGIN = 0.05
#: A row is left out of the frame if it is this many ranges beyond the middle 90% of every class.
_FENCE = 1.0


@dataclass(frozen=True, eq=False)
class View:
    axes: Names
    #: The two ends of each feature, on its axis.
    ends: Floats

    def features(self, shares: Array) -> Columns:
        """Return the features at points of the unit square, given as complex numbers."""
        (left, right), (bottom, top) = self.ends
        return off_axes(
            (left + (right - left) * shares.real, bottom + (top - bottom) * shares.imag), self.axes
        )

    def in_data(self, vertices: Any) -> Floats:
        return np.column_stack(self.features(np.asarray(vertices) @ np.array([1, 1j])))

    def shares(self, columns: Columns) -> Array:
        first, second = (
            (z - low) / (high - low)
            for z, (low, high) in zip(on_axes(columns, self.axes), self.ends, strict=True)
        )
        return np.asarray(first + 1j * second)

    def classifier(self, rule: Rule) -> Classifier:
        return lambda shares: rule.classify(self.features(shares))

    def limited(self, limits: tuple[Any, Any]) -> "View":
        """Return the view with the limits that a user gave, in the features' units."""
        ends = self.ends.copy()
        for place, given in enumerate(limits):
            if given is not None:
                with np.errstate(all="ignore"):
                    found = AXES[self.axes[place]].forward(np.asarray(given, float))
                if found.shape != (2,) or not np.isfinite(found).all() or found[0] == found[1]:
                    raise InputError(
                        f"Limits must be two different numbers that suit the axis, not {given!r}."
                    )
                ends[place] = found
        return View(self.axes, ends)

    def apply(self, ax: Axes) -> None:
        limits = off_axes(self.ends, self.axes)
        ax.set(xscale=self.axes[0], yscale=self.axes[1])
        ax.set(xlim=limits[0], ylim=limits[1])
        for axis, scale, decades in zip(
            (ax.xaxis, ax.yaxis), self.axes, np.ptp(self.ends, axis=1), strict=True
        ):
            if scale == "log":
                # matplotlib labels minor ticks over a short range, as 3x10^0, and they collide.
                axis.set_minor_formatter(NullFormatter())
                if decades < 3:
                    axis.set_major_locator(
                        MaxNLocator(5)
                        if decades < 0.8
                        else LogLocator(subs=(1, 2, 5) if decades < 2 else (1, 3))
                    )
                    axis.set_major_formatter(FuncFormatter(_plain_number))


def _plain_number(value: float, _position: int) -> str:
    return f"{value:g}"


def round_rows(axes: Names, columns: Columns, codes: Array) -> View:
    """Frame the rows, apart from stragglers that would squeeze the rest together."""
    ends = []
    for z in on_axes(columns, axes):
        bulks = np.array(
            [
                np.quantile(z[codes == code], [0.05, 0.95], method="nearest")
                for code in np.unique(codes)
            ]
        )
        low, high = bulks.min(), bulks.max()
        is_near = np.abs(z - (low / 2 + high / 2)) <= (0.5 + _FENCE) * (high - low)
        near = z[is_near] if low < high else z
        ends.append([near.min(), near.max()])
    return round_box(axes, np.array(ends))


def round_box(axes: Names, ends: Floats) -> View:
    spans = np.ptp(ends, axis=1)
    spans = np.where(spans > 0, spans, np.maximum(np.abs(ends[:, 0]), 1))
    return View(axes, ends + _MARGIN * np.outer(spans, [-1, 1]))


def guessed(rule: Rule) -> View:
    """With no data to go by, find a view in which a rule's fields are about equally large."""
    sizes = sorted(
        (m * 10.0**p for p in range(-6, 10) for m in (1, 3)), key=lambda size: abs(np.log(size))
    )
    ranges = [
        [(low * size, size) for size in sizes for low in (0, -1) if axis == "linear" or size < 30]
        for axis in rule.axes
    ]
    boxes, steps = np.array(list(product(*ranges))), (np.arange(12) + 0.5) / 12
    z = [
        box[:, :1] + np.ptp(box, axis=1)[:, None] * np.ravel(grid)
        for box, grid in zip(boxes.transpose(1, 0, 2), np.meshgrid(steps, steps), strict=True)
    ]
    codes = rule.classify(off_axes((z[0].ravel(), z[1].ravel()), rule.axes)).reshape(len(boxes), -1)
    evenness = sum(np.sqrt((codes == code).mean(axis=1)) for code in range(len(rule.classes)))
    oddness = np.abs(np.log10(boxes[:, :, 1])).sum(axis=1)
    return View(rule.axes, boxes[np.argmax(evenness - 0.03 * oddness)])


def view_of(rule: Rule, columns: Columns, codes: Array, extent: tuple[Pair, Pair] | None) -> View:
    """Frame the rows or, if they span no area, the training rows' extent with them."""
    if len(codes) and np.ptp(columns, axis=1).all():
        return round_rows(rule.axes, columns, codes)
    known = np.array(on_axes(np.array(extent), rule.axes)) if extent else guessed(rule).ends
    every = np.hstack([known, on_axes(columns, rule.axes)])
    return round_box(rule.axes, np.column_stack([every.min(axis=1), every.max(axis=1)]))
