"""Models as JSON. docs/format.md describes the file."""

import json
import math
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from hotpot.axes import read_axes
from hotpot.calibration import Calibration
from hotpot.files import replacing
from hotpot.fitting import LEARN
from hotpot.model import Model
from hotpot.rule import Placement, Rule
from hotpot_core import Boundary, InputError, Param
from hotpot_core.arrays import Pair
from hotpot_core.errors import require_choice

FORMAT = "hotpot-model"
VERSION = 1
_LARGEST_FILE = 1 << 20


def save(model: Model, path: str | os.PathLike[str]) -> None:
    curve, labels = model.boundary, [_plain(label) for label in model.classes]
    curve.expr  # noqa: B018  (refuses a curve with no closed form)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "equation": model.equation().splitlines(),
        "features": model.features,
        "axes": model.rule.axes,
        "classes": labels,
        "below": int(model.rule.second_is_below),
        "curve": {
            "name": curve.name,
            "formula": curve.formula,
            "domain": curve.domain,
            "symmetry": curve.symmetry,
            "description": curve.description,
            "params": {
                name: {
                    "value": param.value,
                    "bounds": [end if math.isfinite(end) else None for end in param.bounds],
                    "fixed": param.fixed,
                }
                for name, param in curve.params.items()
            },
        },
        "rule": _constants(model.rule),
        "printed": _constants(model.printed),
        "calibration": asdict(model.calibration),
        "learn": model.learn,
        "placement": asdict(model.placement),
        "training": {
            "rows": model.rows,
            "confusion": model.confusion.tolist(),
            "extent": model.extent,
        },
    }
    content = (json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()
    if len(content) > _LARGEST_FILE:
        raise InputError("The names or labels are too long: a model file is at most 1 MiB.")
    with replacing(path) as draft:
        draft.write_bytes(content)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that `Model.save` wrote. No plugin is needed, and nothing is executed."""
    with Path(path).open("rb") as file:
        content = file.read(_LARGEST_FILE + 1)
    if len(content) > _LARGEST_FILE:
        raise InputError(f"{path} is not a hotpot model: it is over the limit of 1 MiB.")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is not a hotpot model, or is truncated: it is not JSON."
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'{path} is not a hotpot model: it lacks "format": "{FORMAT}".')
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise InputError(
            f"{path} has format version {version}, from a newer hotpot; this one reads up to "
            f"version {VERSION}. Upgrade hotpot-core."
        )
    try:
        return _model(document)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is a damaged hotpot model: {cause}") from None


def _plain(label: Any) -> Any:
    label = label.item() if isinstance(label, np.number | np.bool_ | np.str_) else label
    if not isinstance(label, str | int | float):
        raise InputError(f"Only text, number and boolean labels can be saved, not {label!r}.")
    return label


def _constants(rule: Rule) -> dict[str, Any]:
    return {name: getattr(rule, name) for name in ("origin", "u", "v", "height", "values")}


def _model(document: dict[str, Any]) -> Model:
    _require(document["version"] == VERSION, "version is unknown")
    _require(document["below"] in (0, 1), "below must be 0 or 1")
    require_choice("learn", document["learn"], LEARN)
    features, labels = document["features"], [_plain(label) for label in document["classes"]]
    _require(
        [*map(type, features)] == [str, str] and isinstance(features, list),
        "features must be two names",
    )
    _require(len(labels) == 2 == len(set(labels)), "classes must be two labels")
    curve, training = _curve(document["curve"]), document["training"]

    def rule(constants: dict[str, Any]) -> Rule:
        values = {name: _number(constants["values"][name]) for name in curve.params}
        origin, u, v = (_pair(constants[name]) for name in ("origin", "u", "v"))
        _require(any(u) and any(v), "u and v must not be zero")
        axes, height = read_axes(document["axes"]), _number(constants["height"])
        return Rule(curve, values, axes, origin, u, v, height, bool(document["below"]))

    at, fitted = document["placement"], document["calibration"]
    shape = (_number(at[name]) for name in ("angle", "shift", "offset", "width", "height"))
    calibration = Calibration(_number(fitted["softness"]), _pair(fitted["slopes"]))
    _require(min(calibration.softness, *calibration.slopes) > 0, "calibration must be positive")
    counts = np.array([_pair(row) for row in training["confusion"]]).reshape(2, 2)
    _require(counts.min() >= 0 and counts.sum(axis=1).all(), "confusion must count both classes")
    first, second = training["extent"]
    return Model(
        rule=rule(document["rule"]),
        features=(features[0], features[1]),
        classes=np.array(labels, None if type(labels[0]) is type(labels[1]) else object),
        learn=document["learn"],
        placement=Placement(_pair(at["centre"]), _pair(at["scale"]), *shape),
        calibration=calibration,
        rows=int(training["rows"]),
        confusion=np.array(training["confusion"]),
        extent=(_pair(first), _pair(second)),
        saved_printing=rule(document["printed"]),
    )


def _curve(saved: dict[str, Any]) -> Boundary:
    _require(isinstance(saved["formula"], str), "formula must be text")
    params = {
        name: replace(Param().adjusted(param["bounds"]), value=param["value"], fixed=param["fixed"])
        for name, param in saved["params"].items()
    }
    fields = (saved[name] for name in ("symmetry", "description", "domain"))
    return Boundary(saved["name"], saved["formula"], params, *fields)


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _number(value: Any) -> float:
    _require(type(value) in (int, float) and math.isfinite(value), f"{value!r} is not a number")
    return float(value)


def _pair(values: Any) -> Pair:
    first, second = values
    return _number(first), _number(second)
