"""From plain values to a record. What must hold across keys is checked on the way."""

import math
import re
from dataclasses import replace
from itertools import compress
from typing import Any, TypeVar

import msgspec
import numpy as np

from hotpot.learning.findings import Findings, StepDraws
from hotpot.learning.objectives.noise import derivatives
from hotpot.learning.probabilities.calibration import Calibration, CumulativeOdds, Odds
from hotpot.learning.probabilities.percentiles import Reference
from hotpot.learning.probabilities.softmax import SoftmaxOdds
from hotpot.learning.search.strategies import WAYS
from hotpot.measuring.estimates import Share
from hotpot.measuring.targets import Target, TwoTargets, read_target
from hotpot.output.guides import checked_guide
from hotpot.output.presentation import Presentation
from hotpot.output.saved import schema
from hotpot.output.saved.migrations import migrated
from hotpot.output.saved.record import DRAWN, SIDES, VERSION, Record
from hotpot.rules import LINEAR, UPRIGHT, Frame, Plane, Region, Rule, on_axes
from hotpot.rules.axes import read_axes
from hotpot.rules.classes import class_array
from hotpot.rules.covariates import Covariate, read_covariates
from hotpot.rules.meanings import Meanings
from hotpot.rules.nesting import are_nested
from hotpot.rules.plane import COMPOSITIONS
from hotpot.rules.pointing import with_columns
from hotpot.rules.polygon import Polygon
from hotpot_core import Boundary, Column, Param, Whole
from hotpot_core.arrays import Pair
from hotpot_core.diagram import Guide
from hotpot_core.errors import require_choice
from hotpot_core.placing import Placement

Value = TypeVar("Value")

_DECIMAL = "only a condition or a polygon that was written down can be decimal"


def from_document(document: dict[str, Any]) -> Record:
    return _record(msgspec.convert(_current(document), schema.SavedModel))


def _current(document: dict[str, Any]) -> dict[str, Any]:
    document = migrated(document)
    _require(document["version"] == VERSION, "version is unknown")
    document["plane"]["related"] = list(map(_current, document["plane"]["related"]))
    return document


def _record(saved: schema.SavedModel) -> Record:
    labels, positive, merged_positive = (
        saved["classes"],
        saved["positive"],
        saved["merged_positive"],
    )
    _require(len(labels) == len(set(labels)), "classes must be two labels or more, all different")
    _require(positive is not None or not merged_positive, "merged_positive needs a positive class")
    plane, classes = _plane(saved["plane"]), class_array(labels)
    blank = Rule(plane, classes, (), (), positive, saved["merged"], saved["enclosed"])
    blank = replace(
        blank, merged_positive=merged_positive, has_grey_zone=saved.get("grey_zone", False)
    )
    is_between_two = len(labels) == 3 and positive in (0, 1)
    _require(is_between_two or not blank.has_grey_zone, "a grey zone is between two classes")
    rule = _with_steps(blank, saved)
    each = list(zip(rule.regions, saved["steps"], strict=True))
    printed = replace(
        rule, regions=tuple(_printed(region, step["printed"]) for region, step in each)
    )
    findings = saved["fit"] and _findings(saved, saved["fit"], rule)
    link = next(iter(findings.scores.calibrations), None) if findings and findings.scores else None
    draws = tuple(_draws(region, own, link) for region, step in each if (own := step["draws"]))
    _require(len(draws) in (0, len(each)), "every step must have draws, or none")
    _require(len({len(step.regions) for step in draws}) < 2, "every step must have as many draws")
    _require(not ((findings or draws) and any(r.computed for r in rule.regions)), _DECIMAL)
    return Record(
        saved["name"], rule, printed, findings, draws, _presentation(saved["about"], rule)
    )


def _plane(saved: schema.SavedPlane) -> Plane:
    features, triangle = saved["features"], saved["triangle"]
    _require(len(features) == (3 if triangle else 2), "the axes must be two names, or three parts")
    meanings = Meanings(
        tuple(Column(**each) for each in saved["columns"]),
        None if saved["whole"] is None else Whole(**saved["whole"]),
        saved["excludes"],
        saved["published"],
        saved["fitted"],
        saved["cautions"],
        saved["unplaced"],
        related=tuple((each.name, each.rule) for each in map(_record, saved["related"])),
    )
    kind, formulas = (
        COMPOSITIONS[triangle] if triangle else Plane,
        compress(features, saved["formulas"]),
    )
    plane = kind(features, read_axes(saved["axes"]), frozenset(formulas), meanings.checked())
    plane = replace(plane, covariates=_covariates(saved.get("covariates", [])))
    _require(plane.has_axes or plane.axes == LINEAR, "a triangle has no axes of its own")
    _require(plane.columns, "the axes must be made of columns")
    _require(
        set(saved["pointed"]) <= set(plane.known_names), "only its own columns can be pointed to"
    )
    return with_columns(plane, saved["pointed"])


def _covariates(saved: list[schema.SavedCovariate]) -> tuple[Covariate, ...]:
    levels = {each["name"]: each["levels"] for each in saved}
    _require(len(levels) == len(saved), "the covariates must have different names")
    found = []
    for covariate, each in zip(read_covariates(levels), saved, strict=True):
        typical, extent = each["typical"], each["extent"]
        _require(not covariate.levels or set(typical) <= {0, 1}, "two words count as 0 and 1")
        _require(not extent or extent[0] <= extent[1], "an extent must run from low to high")
        found.append(replace(covariate, typical=typical, extent=extent))
    return tuple(found)


def _presentation(saved: schema.SavedAbout, rule: Rule) -> Presentation:
    plane, classes = rule.plane, range(len(rule.classes))
    is_triangle = len(plane.features) == 3
    _require(len(saved["corners"]) in (0, 3 if is_triangle else 0), "only three parts have corners")
    _require(len(saved["codes"]) in (0, len(classes)), "each class must have one code")
    for first, second in saved["dashed"]:
        is_known = first != second and max(first, second) in classes
        _require(is_known, "a dashed edge must be between two classes")
    _require(sorted(saved["order"]) in ([], list(classes)), "the order must have each class once")
    labels = list(map(str, rule.classes.tolist()))
    _require(all(each in labels for each, _ in plane.own.meanings.unplaced), "a class is unknown")
    _require(len(saved["labels"]) in (0, len(plane.features)), "each axis must have one label")
    checked: dict[str, Any] = {
        "frame": saved["frame"] and _ranges(saved["frame"], plane),
        "extent": saved["extent"] and _extent(saved["extent"], plane),
        "guides": tuple(checked_guide(Guide(**each), plane) for each in saved["guides"]),
    }
    return Presentation(**{**saved, **checked})


def _with_steps(rule: Rule, saved: schema.SavedSteps) -> Rule:
    steps = saved["steps"]
    codes = (*(step["label"] for step in steps), saved["otherwise"])
    _require(max(*codes, rule.positive or 0) < len(rule.classes), "a class is unknown")
    return replace(rule, regions=tuple(_step(step, rule.plane) for step in steps), codes=codes)


def _step(saved: schema.SavedStep, plane: Plane) -> Region:
    region = _region(_shape(saved["shape"]), saved["rule"], saved["inside"])
    _require(
        len(region.shape.covariates) in (0, len(plane.covariates)),
        "a formula must have a name for each covariate, or none",
    )
    (a, b), (c, d) = (np.divide(each, np.abs(each).max()) for each in region.frame[1:])
    _require(a * d != b * c, "u and v must not be parallel")
    if not saved["decimal"]:
        _require(not isinstance(region.shape, Polygon), "a polygon must be decimal")
        return region
    is_as_written = region.frame == UPRIGHT and region.values == region.shape.defaults
    _require(region.shape.is_condition and is_as_written, _DECIMAL)
    return replace(region, computed=plane.computed)


def _shape(saved: schema.SavedShape) -> Boundary:
    name, formula = saved["name"], saved["formula"]
    if "vertices" in saved:
        _require(re.fullmatch(r"[-+0-9.e(), ]*", formula), "a polygon lists numbers")
        return Polygon(name, formula, vertices=saved["vertices"])
    params = {
        key: replace(Param().adjusted(param["bounds"]), value=param["value"], fixed=param["fixed"])
        for key, param in saved["params"].items()
    }
    fields: Any = saved["symmetry"], saved["description"], saved["domain"]
    return Boundary(name, formula, params, *fields, covariates=saved.get("covariates", ()))


def _region(shape: Boundary, saved: schema.SavedConstants, is_inside: bool) -> Region:
    values = {name: saved["values"][name] for name in shape.params}
    frame, scales = Frame(saved["origin"], saved["u"], saved["v"]), saved["scales"]
    _require(any(frame.u) and any(frame.v), "u and v must not be zero")
    _require(len(scales) in (0, len(shape.edges)), "scales must suit the comparisons")
    return Region(shape, values, frame, is_inside, saved["height"], scales)


def _printed(region: Region, saved: schema.SavedPrinted | None) -> Region:
    if region.computed:  # it prints as it was written
        return region
    saved = _given(saved, "printed")
    name, covariates = region.shape.name, region.shape.covariates
    shape = Boundary(
        name, saved["formula"], saved["values"], domain=saved["domain"], covariates=covariates
    )
    return _region(shape, saved, region.is_inside)


def _draws(region: Region, saved: schema.SavedDraws, fitted: Calibration | None) -> StepDraws:
    _require(saved["columns"] == [*DRAWN, *region.shape.free], "the draws do not suit the curve")
    regions = []
    for x, y, u1, u2, v1, v2, height, inside, *free in saved["rows"]:
        values = {**region.values, **dict(zip(region.shape.free, free, strict=True))}
        frame = Frame((x, y), (u1, u2), (v1, v2))
        regions.append(
            replace(region, values=values, frame=frame, height=height, is_inside=bool(inside))
        )
    unbounded = {
        name: (SIDES[0] in sides, SIDES[1] in sides) for name, sides in saved["unbounded"].items()
    }
    links = tuple(
        replace(_given(fitted, "calibration"), sharpness=(each, each), ceilings=(inside, outside))
        for each, inside, outside in saved["links"]
    )
    _require(len(links) in (0, len(regions)), "every draw must have a link, or none")
    found = saved["converged"], saved["agreement"], saved["lack_of_fit"]
    return StepDraws(tuple(regions), unbounded, *found, links)


def _findings(saved: schema.SavedModel, fit: schema.SavedFit, rule: Rule) -> Findings:
    for way in (learn := tuple(_given(step["learn"], "learn") for step in saved["steps"])):
        require_choice("learn", way, WAYS)
    counts, extent = np.array(fit["confusion"]), _extent(fit["extent"], rule.plane)
    is_square = counts.shape == (len(rule.classes),) * 2
    _require(is_square and counts.any(), "confusion must count some rows, by each two classes")
    reference = None if fit["reference"] is None else Reference(**fit["reference"])
    if reference:
        _require(len(reference.shares) == len(reference.distances), "percentiles are missing")
        _require(len(rule.regions) == 1, "percentiles are of one region")
    scores = odds = None if reference or "two_targets" in fit else _odds(rule, saved, extent)
    if plain := fit["probabilities"]:
        decided = replace(rule, classes=rule.decided, has_grey_zone=False)
        odds = _odds(_with_steps(decided, plain), plain, extent)
    target = None if fit["target"] is None else _target(fit["target"])
    reached = None if fit["reached"] is None else _share(*fit["reached"])
    placements = tuple(
        Placement(**_given(step["placement"], "placement")) for step in saved["steps"]
    )
    found = learn, placements, scores, odds, fit["rows"], counts, extent
    findings = Findings(*found, target, reached, reference)
    if "two_targets" in fit:
        return _with_two_targets(findings, fit["two_targets"], rule)
    _require(not rule.has_grey_zone, "a grey zone that was fitted has two targets")
    return findings


def _with_two_targets(
    findings: Findings, saved: tuple[schema.SavedAim, ...], rule: Rule
) -> Findings:
    targets = TwoTargets(*(_target(each["target"]) for each in saved))
    is_paired = [each.opposite for each in targets] == ["specificity", "sensitivity"]
    _require(
        is_paired and findings.odds, "two targets rule out and then in, and have probabilities"
    )
    _require(len(rule.decided) == 2 and rule.positive is not None, "two targets need two classes")
    first, *others = rule.regions
    kept = [replace(each, is_inside=not each.is_inside) for each in others]
    _require(
        are_nested([first, *kept], rule.plane, findings.extent), "the boundaries must not cross"
    )
    reached = tuple(_share(*each["reached"]) for each in saved)
    return replace(findings, two_targets=targets, both_reached=reached)


def _target(saved: schema.SavedTarget) -> Target:
    target = read_target(f"{saved['measure']} >= {saved['least']:.17f}", saved["confidence"])
    return _given(target, "target").at_prevalence(saved.get("prevalence"))


def _share(value: float, rows: float, degrees: float | None) -> Share:
    return Share(value, rows, degrees or math.inf)


def _odds(rule: Rule, saved: schema.SavedSteps, extent: tuple[Pair, Pair]) -> Odds:
    _require(not any(region.computed for region in rule.regions), _DECIMAL)
    if "multinomial" in saved:
        return _meeting_odds(rule, saved["multinomial"])
    found = tuple(
        Calibration(**_given(step["calibration"], "calibration")) for step in saved["steps"]
    )
    for region, link in zip(rule.regions, found, strict=False):
        if link.noise:
            is_smooth = bool(derivatives(region.shape)) and not link.is_proportional
            _require(is_smooth, "noise needs one smooth, bent edge, and no is_proportional")
    if not saved.get("ordered"):
        return Odds(rule, found)
    _require(len(set(rule.codes)) == len(rule.codes), "each class comes once in an order")
    is_one_shape = len({(each.shape.expr, each.is_inside) for each in rule.regions}) == 1
    _require(
        is_one_shape and are_nested(rule.regions, rule.plane, extent),
        "each step of an order must hold the one before it",
    )
    return CumulativeOdds(rule, found)


def _meeting_odds(rule: Rule, saved: schema.SavedMultinomial) -> SoftmaxOdds:
    _require(len(saved["scores"]) == len(rule.codes), "each class must have a score")
    _require(
        len(set(rule.codes)) == len(rule.codes) > 2, "lines meet between three classes or more"
    )
    return SoftmaxOdds(rule, (), saved["centre"], saved["scale"], np.array(saved["scores"]))


def _ranges(ends: tuple[Pair, Pair], plane: Plane) -> tuple[Pair, Pair] | None:
    """Return a range for each coordinate, or None if its axis has no place for an end."""
    return ends if np.isfinite(on_axes(np.array(ends), plane.axes)).all() else None


def _extent(ends: tuple[Pair, Pair], plane: Plane) -> tuple[Pair, Pair]:
    ranges = _ranges(ends, plane)
    if ranges is None or any(low > high for low, high in ranges):
        raise ValueError("an extent must run from low to high, and be positive on a log axis")
    return ranges


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _given(value: Value | None, key: str) -> Value:
    if value is None:
        raise KeyError(key)
    return value
