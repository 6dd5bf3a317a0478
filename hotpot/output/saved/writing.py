"""From a record to plain values."""

import math
from dataclasses import asdict
from typing import Any

from hotpot.data.labels import plain_label
from hotpot.learning.findings import StepDraws
from hotpot.output.notation.text import text_equation
from hotpot.output.saved.record import DRAWN, FORMAT, VERSION, Record
from hotpot.rules import Region
from hotpot_core import Boundary, InputError
from hotpot_core.arrays import Pair


def to_document(record: Record) -> dict[str, Any]:
    rule, findings = record.rule, record.findings
    first, *later = (_step(record, step) for step in range(len(rule.regions)))
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": record.name,
        "equation": text_equation(record.printed).splitlines(),
        "features": rule.features,
        "units": rule.units,
        "axes": rule.axes,
        "classes": [saved_label(label) for label in rule.classes],
        "positive": rule.positive,
        "merged": [saved_label(label) for label in rule.merged],
        **first,
        "later_steps": later,
        "otherwise": rule.codes[-1],
        "learn": findings and findings.learn,
        "target": findings and findings.target and str(findings.target),
        "level": record.level,
        "training": findings
        and {
            "rows": findings.rows,
            "confusion": findings.confusion.tolist(),
            "extent": findings.extent,
        },
    }


def saved_label(label: Any) -> Any:
    if not isinstance(label := plain_label(label), str | int | float):
        raise InputError(f"Only text, number and boolean labels can be saved, not {label!r}.")
    return label


def _step(record: Record, step: int) -> dict[str, Any]:
    rule, printed = record.rule, record.printed.regions[step]
    region, fit = rule.regions[step], record.findings and record.findings.steps[step]
    other = rule.codes[-1] if step == len(rule.regions) - 1 else None
    return {
        "label": rule.codes[step],
        "below": rule.codes[step] if region.is_inside else other,
        "curve": _shape(region.shape),
        "rule": _constants(region),
        "printed": {
            "formula": printed.shape.formula,
            "domain": printed.shape.domain,
            **_constants(printed),
        },
        "calibration": fit and asdict(fit.calibration),
        "placement": fit and asdict(fit.placement),
        "draws": _draws(record.draws[step]) if record.draws else None,
    }


def _shape(shape: Boundary) -> dict[str, Any]:
    fields = {
        name: getattr(shape, name)
        for name in ("name", "formula", "domain", "symmetry", "description")
    }
    params = {
        name: asdict(param) | {"bounds": open_ended(param.bounds)}
        for name, param in shape.params.items()
    }
    return fields | {"params": params}


def _constants(region: Region) -> dict[str, Any]:
    return {
        **region.frame._asdict(),
        "height": region.height,
        "values": dict(sorted(region.values.items())),
        "scales": region.scales,
    }


def _draws(draws: StepDraws) -> dict[str, Any]:
    free = list(draws.regions[0].shape.free)
    rows = [
        [
            *(c for pair in each.frame for c in pair),
            each.height,
            int(each.is_inside),
            *map(each.values.get, free),
        ]
        for each in draws.regions
    ]
    return {
        "converged": draws.has_converged,
        "unbounded": {name: open_ended(limits) for name, limits in draws.unbounded.items()},
        "columns": [*DRAWN, *free],
        "rows": rows,
    }


def open_ended(bounds: Pair) -> list[float | None]:
    """Return an interval for JSON, which has no infinity."""
    return [end if math.isfinite(end) else None for end in bounds]
