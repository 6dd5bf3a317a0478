"""From plain values to a record, with each checked on the way."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from hotpot.data.labels import class_array
from hotpot.learning.calibration import Calibration
from hotpot.learning.findings import Findings, StepDraws, StepFit
from hotpot.learning.options import LEARN
from hotpot.learning.targets import read_target
from hotpot.measuring.estimates import checked_level
from hotpot.output.report import LEVEL
from hotpot.output.saved.record import DRAWN, VERSION, Record
from hotpot.output.saved.writing import saved_label
from hotpot.rules import Frame, Region, Rule
from hotpot.rules.axes import read_axes
from hotpot_core import Boundary, Param
from hotpot_core.arrays import Pair
from hotpot_core.condition import comparisons
from hotpot_core.errors import require_choice
from hotpot_core.placing import Placement

Document = dict[str, Any]


def from_document(document: Document) -> Record:
    if document["version"] == 1:
        document = _from_version_1(document)
    _require(document["version"] == VERSION, "version is unknown")
    features = document["features"]
    units = document["units"]
    labels = list(map(saved_label, document["classes"]))
    _require(
        isinstance(features, list) and [*map(type, features)] == [str, str],
        "features must be two names",
    )
    _require(all(isinstance(unit, str | None) for unit in units), "units must be text")
    _require(
        2 <= len(labels) == len(set(labels)), "classes must be two labels or more, all different"
    )
    steps = [document, *document["later_steps"]]
    codes = (*(step["label"] for step in steps), document["otherwise"])
    positive = document["positive"]
    _require(
        all(type(c) is int and 0 <= c < len(labels) for c in (*codes, positive or 0)),
        "a class is unknown",
    )
    regions = [
        _region(_shape(step["curve"]), step["rule"], step["below"] == step["label"])
        for step in steps
    ]
    rule = Rule(
        features=(features[0], features[1]),
        classes=class_array(labels),
        regions=tuple(regions),
        codes=codes,
        axes=read_axes(document["axes"]),
        units=(units[0], units[1]),
        positive=positive,
        merged=tuple(map(saved_label, document["merged"])),
    )
    each = list(zip(regions, steps, strict=True))
    printed = replace(
        rule, regions=tuple(_printed(region, step["printed"]) for region, step in each)
    )
    draws = (
        tuple(_draws(region, step["draws"]) for region, step in each) if document["draws"] else ()
    )
    _require(len({len(step.regions) for step in draws}) < 2, "every step must have as many draws")
    findings = None if document["training"] is None else _findings(document, steps, len(labels))
    return Record(
        str(document["name"]), rule, printed, findings, draws, checked_level(document["level"])
    )


def _from_version_1(old: Document) -> Document:
    """Version 1 was one step of two classes, printed with its own formula."""
    _require(old["below"] in (0, 1), "below must be 0 or 1")
    _require(len(old["classes"]) == 2, "classes must be two labels")
    curve, below = old["curve"], int(old["below"])
    return old | {
        "version": 2,
        "name": curve["name"],
        "units": [None, None],
        "positive": None,
        "merged": [],
        "label": below,
        "rule": old["rule"] | {"scales": []},
        "printed": old["printed"]
        | {"formula": curve["formula"], "domain": curve["domain"], "scales": []},
        "draws": None,
        "later_steps": [],
        "otherwise": 1 - below,
        "target": None,
        "level": LEVEL,
    }


def _shape(saved: Document) -> Boundary:
    _require(isinstance(saved["formula"], str), "formula must be text")
    params = {
        name: replace(Param().adjusted(param["bounds"]), value=param["value"], fixed=param["fixed"])
        for name, param in saved["params"].items()
    }
    fields = (saved[name] for name in ("symmetry", "description", "domain"))
    return Boundary(saved["name"], saved["formula"], params, *fields)


def _region(shape: Boundary, constants: Document, is_inside: bool) -> Region:
    values = {name: _number(constants["values"][name]) for name in shape.params}
    frame = Frame(*(_pair(constants[name]) for name in Frame._fields))
    _require(any(frame.u) and any(frame.v), "u and v must not be zero")
    scales = tuple(map(_number, constants["scales"]))
    count = len(comparisons(shape.expr)) if shape.is_condition else 0
    _require(
        len(scales) in (0, count) and min(scales, default=1) > 0, "scales must suit the comparisons"
    )
    return Region(shape, values, frame, is_inside, _number(constants["height"]), scales)


def _printed(region: Region, saved: Document) -> Region:
    _require(isinstance(saved["formula"], str), "formula must be text")
    shape = Boundary(region.shape.name, saved["formula"], saved["values"], domain=saved["domain"])
    return _region(shape, saved, region.is_inside)


def _draws(region: Region, saved: Document) -> StepDraws:
    _require(
        saved["columns"] == [*DRAWN, *region.shape.free] and saved["rows"],
        "the draws do not suit the curve",
    )
    regions = []
    for row in saved["rows"]:
        *numbers, height, inside = map(_number, row[: len(DRAWN)])
        frame = Frame(_pair(numbers[:2]), _pair(numbers[2:4]), _pair(numbers[4:]))
        values = {
            **region.values,
            **dict(zip(region.shape.free, map(_number, row[len(DRAWN) :]), strict=True)),
        }
        regions.append(
            replace(region, values=values, frame=frame, height=height, is_inside=bool(inside))
        )
    unbounded = {
        name: (
            -math.inf if low is None else _number(low),
            math.inf if high is None else _number(high),
        )
        for name, (low, high) in saved["unbounded"].items()
    }
    return StepDraws(tuple(regions), unbounded, bool(saved["converged"]))


def _findings(document: Document, steps: list[Document], classes: int) -> Findings:
    require_choice("learn", document["learn"], LEARN)
    training, target = document["training"], document["target"]
    cells = [list(map(_number, row)) for row in training["confusion"]]
    counts = np.reshape(cells, (classes, classes))
    _require(
        counts.min() >= 0 and np.count_nonzero(counts.sum(axis=1)) > 1,
        "confusion must count two classes",
    )
    first, second = map(_pair, training["extent"])
    fits, confusion = tuple(map(_step_fit, steps)), np.array(training["confusion"])
    return Findings(
        document["learn"],
        fits,
        int(training["rows"]),
        confusion,
        (first, second),
        target and read_target(target),
    )


def _step_fit(step: Document) -> StepFit:
    at, fitted = step["placement"], step["calibration"]
    sizes = (_number(at[name]) for name in ("angle", "shift", "offset", "width", "height"))
    calibration = Calibration(_number(fitted["softness"]), _pair(fitted["slopes"]))
    _require(min(calibration.softness, *calibration.slopes) > 0, "calibration must be positive")
    return StepFit(Placement(_pair(at["centre"]), _pair(at["scale"]), *sizes), calibration)


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _number(value: Any) -> float:
    _require(type(value) in (int, float) and math.isfinite(value), f"{value!r} is not a number")
    return float(value)


def _pair(values: Any) -> Pair:
    first, second = values
    return _number(first), _number(second)
