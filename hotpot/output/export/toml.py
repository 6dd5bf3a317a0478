"""A defined rule as a diagram's file."""

import json
import re
from ast import literal_eval
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from hotpot.output.presentation import Presentation
from hotpot.rules import LINEAR, Region, Rule
from hotpot.rules.names import quoted, renamed
from hotpot.rules.polygon import Polygon
from hotpot_core import Diagram, InputError
from hotpot_core.diagram_file import FILE_VERSION

#: A value that is longer than this has a line for each of its items.
_WIDTH = 100


def to_toml(name: str, rule: Rule, about: Presentation, source: Diagram | None) -> str:
    """``source`` is the installed diagram that it is, if any, whose own words are then kept."""
    if not all(region.computed for region in rule.regions):
        raise InputError("Only a defined rule or a diagram has such a file. Save a fit as JSON.")
    plane, labels = rule.plane.own, rule.classes.tolist()
    meanings, is_triangle = plane.meanings, plane.size == 3
    regions = [
        (label, _region(each, rule)) for label, each in zip(rule.labels, rule.regions, strict=False)
    ]
    if source and not source.fields:
        given = source.regions.items() if isinstance(source.regions, Mapping) else source.regions
        regions = [
            (key, own if isinstance(own, str) else np.asarray(own).tolist()) for key, own in given
        ]
    columns = [each for each in map(_stated, meanings.columns) if len(each) > 1]
    has_units_alone = all(each.keys() == {"name", "unit"} for each in columns)
    levels = {each.name: each.levels for each in plane.covariates}
    return toml_text(
        {
            "name": name,
            "description": source and source.description,
            "subject": source and source.subject,
            "citation": about.citation,
            "conditions": about.conditions,
            "features": plane.features,
            "axes": None if plane.scales == LINEAR else plane.scales,
            "covariates": levels if any(levels.values()) else list(levels),
            "at": {
                c.name: [*map(c.text, c.typical)] if c.levels else c.typical
                for c in plane.covariates
                if c.typical
            },
            "frame": about.frame,
            "labels": about.labels,
            "apex": plane.features[about.apex] if is_triangle else None,
            "corners": about.corners,
            "otherwise": rule.labels[-1],
            "undecided": labels[-1] if rule.has_grey_zone else None,
            "order": [labels[code] for code in about.order],
            "dashed": [[labels[code] for code in pair] for pair in about.dashed],
            "guides": list(map(_stated, about.guides)),
            "columns": None if has_units_alone else columns,
            "regions": by_label(regions),
            "units": {each["name"]: each["unit"] for each in columns} if has_units_alone else None,
            "codes": {
                str(label): code for label, code in zip(labels, about.codes, strict=False) if code
            },
            "excludes": dict(meanings.excludes),
            "cautions": dict(meanings.cautions),
            "unplaced": dict(meanings.unplaced),
            "whole": meanings.whole and _stated(meanings.whole),
        }
    )


def by_label(pairs: list[tuple[Any, Any]]) -> Any:
    """A table's keys are texts, and none comes twice."""
    is_table = len(dict(pairs)) == len(pairs) and all(isinstance(key, str) for key, _ in pairs)
    return dict(pairs) if is_table else pairs


def _region(region: Region, rule: Rule) -> Any:
    shape = region.shape
    if isinstance(shape, Polygon):
        return literal_eval(f"[{shape.formula}]")
    names = map(quoted, rule.plane.own.covariate_names)
    return renamed(str(shape.formula), dict(zip(shape.covariates, names, strict=False)))


def _stated(given: Any) -> dict[str, Any]:
    """Return those of a dataclass's fields that are not as usual."""
    each = ((field, getattr(given, field.name)) for field in fields(given))
    return {field.name: value for field, value in each if value != field.default}


def toml_text(document: Mapping[str, Any]) -> str:
    """Write it as a person would, with a polygon on one line. What is empty is left out."""
    given = {key: value for key, value in document.items() if value or value in (0, False)}
    lines = [f"version = {FILE_VERSION}"]
    for key, value in given.items():
        if not isinstance(value, dict):
            text = _value(value)
            if len(text) > _WIDTH and not isinstance(value, str):
                text = "[\n" + "".join(f"  {_value(each)},\n" for each in value) + "]"
            lines.append(f"{key} = {text}")
    for key, value in given.items():
        if isinstance(value, dict):
            lines += [
                "",
                f"[{key}]",
                *(f"{_key(own)} = {_value(each)}" for own, each in value.items()),
            ]
    return "\n".join(lines) + "\n"


def _key(text: str) -> str:
    return text if re.fullmatch("[A-Za-z_][A-Za-z0-9_-]*", text) else _value(text)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_key(key)} = {_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    # JSON writes a text, a number and a flag as TOML does, but leaves this one character bare.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
