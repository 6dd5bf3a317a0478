"""From a record to plain values."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from hotpot.learning.findings import Findings, StepDraws
from hotpot.learning.probabilities.calibration import CumulativeOdds, Odds
from hotpot.learning.probabilities.softmax import SoftmaxOdds
from hotpot.output.notation.text import text_equation
from hotpot.output.presentation import Presentation
from hotpot.output.saved.record import DRAWN, FORMAT, SIDES, VERSION, Record
from hotpot.rules import Plane, Region, Rule
from hotpot.rules.classes import plain_label
from hotpot.rules.polygon import Polygon
from hotpot_core import Boundary, InputError


def to_document(record: Record) -> dict[str, Any]:
    rule, findings = record.rule, record.findings
    steps = _steps(rule, findings.scores if findings else None)
    for place, (step, printed) in enumerate(zip(steps, record.printed.regions, strict=True)):
        shown = {"formula": printed.shape.formula, "domain": printed.shape.domain}
        # A region that was written down prints as it is.
        step["printed"] = None if printed.computed else shown | _constants(printed)
        step["learn"] = findings and findings.learn[place]
        step["placement"] = findings and asdict(findings.placements[place])
        step["draws"] = _draws(record.draws[place]) if record.draws else None
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": record.name,
        "equation": text_equation(record.printed).splitlines(),
        "plane": _plane(rule.plane),
        "classes": [saved_label(label) for label in rule.classes],
        "positive": rule.positive,
        "merged": [saved_label(label) for label in rule.merged],
        "merged_positive": [saved_label(label) for label in rule.merged_positive],
        "enclosed": None if rule.enclosed is None else saved_label(rule.enclosed),
        **({"grey_zone": True} if rule.has_grey_zone else {}),
        "steps": steps,
        "otherwise": rule.codes[-1],
        **_kind_of_odds(findings.scores if findings else None),
        "about": asdict(record.presentation),
        "fit": findings and _findings(findings),
    }


def _plane(shown: Plane) -> dict[str, Any]:
    plane, meanings = shown.own, shown.own.meanings
    return {
        "features": plane.features,
        "formulas": [text in plane.formulas for text in plane.features],
        "triangle": plane.kind,
        "axes": plane.axes,
        "columns": list(map(asdict, meanings.columns)),
        "published": sorted(meanings.published),
        "whole": meanings.whole and asdict(meanings.whole),
        "excludes": meanings.excludes,
        "cautions": meanings.cautions,
        "unplaced": meanings.unplaced,
        "related": [
            to_document(Record(name, rule, rule, None, (), Presentation()))
            for name, rule in meanings.related
        ],
        "fitted": meanings.is_fitted,
        "covariates": list(map(asdict, plane.covariates)),
        "pointed": shown.pointed,
    }


def _findings(findings: Findings) -> dict[str, Any]:
    odds, target, reached = findings.odds, findings.target, findings.reached
    return {
        "reference": findings.reference and asdict(findings.reference),
        "rows": findings.rows,
        "confusion": findings.confusion.tolist(),
        "extent": findings.extent,
        "target": target and target._asdict(),
        "reached": reached and open_ended(reached),
        **({"two_targets": _two_targets(findings)} if findings.two_targets else {}),
        "probabilities": None
        if odds is None or odds is findings.scores
        else {
            "steps": _steps(odds.rule, odds),
            "otherwise": odds.rule.codes[-1],
            **_kind_of_odds(odds),
        },
    }


def _two_targets(findings: Findings) -> list[dict[str, Any]]:
    return [{"target": aim._asdict(), "reached": open_ended(rate)} for aim, rate in findings.aims]


def _kind_of_odds(odds: Odds | None) -> dict[str, Any]:
    if isinstance(odds, CumulativeOdds):
        return {"ordered": True}
    if not isinstance(odds, SoftmaxOdds):
        return {}
    scores = {"centre": odds.centre, "scale": odds.scale, "scores": odds.coefficients.tolist()}
    return {"multinomial": scores}


def saved_label(label: Any) -> Any:
    if not isinstance(label := plain_label(label), str | int | float):
        raise InputError(f"Only text, number and boolean labels can be saved, not {label!r}.")
    if isinstance(label, float) and not math.isfinite(label):
        raise InputError(f"The label {label} cannot be saved as a number: give it as text.")
    return label


def _steps(rule: Rule, odds: Odds | None) -> list[dict[str, Any]]:
    return [
        {
            "label": code,
            "inside": region.is_inside,
            "decimal": region.computed is not None,
            "shape": _shape(region.shape),
            "rule": _constants(region),
            "calibration": asdict(odds.calibrations[place]) if odds and odds.calibrations else None,
        }
        for place, (code, region) in enumerate(zip(rule.codes, rule.regions, strict=False))
    ]


def _shape(shape: Boundary) -> dict[str, Any]:
    if isinstance(shape, Polygon):
        return {"name": shape.name, "formula": shape.formula, "vertices": shape.vertices}
    fields = {
        name: getattr(shape, name)
        for name in ("name", "formula", "domain", "symmetry", "description", "covariates")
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
        "agreement": draws.agreement,
        "lack_of_fit": draws.lack_of_fit,
        "unbounded": {
            name: [side for side, end in zip(SIDES, ends, strict=True) if end]
            for name, ends in draws.unbounded.items()
        },
        "columns": [*DRAWN, *free],
        "rows": rows,
        "links": [[link.sharpness[0], *link.ceilings] for link in draws.links],
    }


def open_ended(bounds: Sequence[float]) -> list[float | None]:
    """Return an interval for JSON, which has no infinity."""
    return [end if math.isfinite(end) else None for end in bounds]
