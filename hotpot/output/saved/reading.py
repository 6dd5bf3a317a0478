"""From plain values to a record, with each checked on the way."""

import math
import re
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from hotpot.learning.findings import Findings, StepDraws
from hotpot.learning.objectives.noise import derivatives
from hotpot.learning.probabilities.calibration import Calibration, CumulativeOdds, Odds
from hotpot.learning.probabilities.percentiles import Reference
from hotpot.learning.probabilities.softmax import SoftmaxOdds
from hotpot.learning.search.strategies import WAYS
from hotpot.measuring.estimates import Share
from hotpot.measuring.targets import read_target
from hotpot.output.guides import checked_guide
from hotpot.output.presentation import Presentation
from hotpot.output.saved.migrations import migrated
from hotpot.output.saved.record import DRAWN, SIDES, VERSION, Record
from hotpot.output.saved.writing import saved_label
from hotpot.rules import LINEAR, UPRIGHT, Frame, Plane, Region, Rule, on_axes
from hotpot.rules.axes import read_axes
from hotpot.rules.classes import class_array
from hotpot.rules.covariates import Covariate, read_covariates
from hotpot.rules.meanings import Meanings
from hotpot.rules.plane import COMPOSITIONS
from hotpot.rules.pointing import with_columns
from hotpot.rules.polygon import Polygon
from hotpot.rules.rule import MAX_REGIONS
from hotpot_core import Boundary, Column, Param, Whole
from hotpot_core.arrays import Pair
from hotpot_core.diagram import Guide
from hotpot_core.errors import require_choice
from hotpot_core.placing import Placement

Document = dict[str, Any]

_DECIMAL = "only a condition or a polygon that was written down can be decimal"


def from_document(document: Document) -> Record:
    document = migrated(document)
    _require(document["version"] == VERSION, "version is unknown")
    labels, positive = list(map(saved_label, document["classes"])), document["positive"]
    _require(
        2 <= len(labels) == len(set(labels)), "classes must be two labels or more, all different"
    )
    merged, enclosed = tuple(map(saved_label, document["merged"])), document["enclosed"]
    enclosed = None if enclosed is None else saved_label(enclosed)
    blank = Rule(_plane(document["plane"]), class_array(labels), (), (), positive, merged, enclosed)
    merged_positive = tuple(map(saved_label, document["merged_positive"]))
    _require(positive is not None or not merged_positive, "merged_positive needs a positive class")
    rule = _with_steps(replace(blank, merged_positive=merged_positive), document)
    each = list(zip(rule.regions, document["steps"], strict=True))
    printed = replace(
        rule, regions=tuple(_printed(region, step["printed"]) for region, step in each)
    )
    findings = None if document["fit"] is None else _findings(document, rule)
    link = next(iter(findings.scores.calibrations), None) if findings and findings.scores else None
    draws = tuple(_draws(region, step["draws"], link) for region, step in each if step["draws"])
    _require(len(draws) in (0, len(each)), "every step must have draws, or none")
    _require(len({len(step.regions) for step in draws}) < 2, "every step must have as many draws")
    _require(not ((findings or draws) and any(r.computed for r in rule.regions)), _DECIMAL)
    presentation = _presentation(document["about"], rule)
    return Record(str(document["name"]), rule, printed, findings, draws, presentation)


def _plane(saved: Document) -> Plane:
    features, triangle = saved["features"], saved["triangle"]
    _require(triangle in (None, *COMPOSITIONS), "the triangle is unknown")
    _require(
        isinstance(features, list) and [*map(type, features)] == [str] * (3 if triangle else 2),
        "the axes must be two names, or three parts",
    )
    meanings = Meanings(
        tuple(Column(**each) for each in saved["columns"]),
        None if saved["whole"] is None else Whole(**saved["whole"]),
        tuple((reason, test) for reason, test in saved["excludes"]),
        frozenset(map(str, saved["published"])),
        _flag(saved["fitted"]),
        tuple((reason, test) for reason, test in saved["cautions"]),
        tuple((label, test) for label, test in saved["unplaced"]),
        related=tuple((each.name, each.rule) for each in map(from_document, saved["related"])),
    )
    formulas = frozenset(compress(features, saved["formulas"]))
    plane = COMPOSITIONS.get(triangle, Plane)(
        tuple(features), read_axes(saved["axes"]), formulas, meanings.checked()
    )
    plane = replace(plane, covariates=_covariates(saved.get("covariates", [])))
    _require(plane.has_axes or plane.axes == LINEAR, "a triangle has no axes of its own")
    _require(plane.columns, "the axes must be made of columns")
    pointed = saved["pointed"]
    _require(
        all(name in plane.known_names and isinstance(to, str) for name, to in pointed.items()),
        "only its own columns can be pointed to, each by a text",
    )
    return with_columns(plane, pointed)


def _covariates(saved: list[Document]) -> tuple[Covariate, ...]:
    levels = {each["name"]: each["levels"] for each in saved}
    _require(len(levels) == len(saved), "the covariates must have different names")
    found = []
    for covariate, each in zip(read_covariates(levels), saved, strict=True):
        typical = tuple(map(_number, each["typical"]))
        extent = None if each["extent"] is None else _pair(each["extent"])
        _require(not covariate.levels or set(typical) <= {0, 1}, "two words count as 0 and 1")
        found.append(replace(covariate, typical=typical, extent=extent))
    return tuple(found)


def _presentation(saved: Document, rule: Rule) -> Presentation:
    plane, classes = rule.plane, range(len(rule.classes))
    is_triangle = len(plane.features) == 3
    _require(len(saved["corners"]) in (0, 3 if is_triangle else 0), "only three parts have corners")
    _require(len(saved["codes"]) in (0, len(classes)), "each class must have one code")
    dashed = tuple((first, second) for first, second in saved["dashed"])
    for pair in dashed:
        is_known = all(type(code) is int and code in classes for code in pair)
        _require(is_known and pair[0] != pair[1], "a dashed edge must be between two classes")
    guides = (Guide(each["path"], each["label"], _flag(each["dashed"])) for each in saved["guides"])
    _require(sorted(saved["order"]) in ([], list(classes)), "the order must have each class once")
    _require(all(type(code) is int for code in saved["order"]), "the order is of classes' places")
    labels = list(map(str, rule.classes.tolist()))
    _require(all(each in labels for each, _ in plane.own.meanings.unplaced), "a class is unknown")
    _require(saved["apex"] in (0, 1, 2), "the apex must be one of three parts")
    _require(len(saved["labels"]) in (0, len(plane.features)), "each axis must have one label")
    return Presentation(
        frame=None if saved["frame"] is None else _ranges(saved["frame"], plane),
        extent=None if saved["extent"] is None else _extent(saved["extent"], plane),
        names_fields=bool(saved["names_fields"]),
        labels=tuple(map(str, saved["labels"])),
        apex=int(saved["apex"]),
        corners=tuple(map(str, saved["corners"])),
        codes=tuple(map(str, saved["codes"])),
        guides=tuple(checked_guide(guide, plane) for guide in guides),
        dashed=dashed,
        order=tuple(saved["order"]),
        citation=str(saved["citation"]),
        conditions=str(saved["conditions"]),
    )


def _with_steps(rule: Rule, saved: Document) -> Rule:
    steps = saved["steps"]
    _require(0 < len(steps) <= MAX_REGIONS, f"there must be from 1 to {MAX_REGIONS} steps")
    codes = (*(step["label"] for step in steps), saved["otherwise"])
    named = codes if rule.positive is None else (*codes, rule.positive)
    _require(
        all(type(c) is int and 0 <= c < len(rule.classes) for c in named), "a class is unknown"
    )
    return replace(rule, regions=tuple(_step(step, rule.plane) for step in steps), codes=codes)


def _step(saved: Document, plane: Plane) -> Region:
    _require(type(saved["inside"]) is bool, "a step has no side")
    region = _region(_shape(saved["shape"]), saved["rule"], saved["inside"])
    _require(
        len(region.shape.covariates) in (0, len(plane.covariates)),
        "a formula must have a name for each covariate, or none",
    )
    (a, b), (c, d) = (np.divide(each, np.abs(each).max()) for each in region.frame[1:])
    _require(a * d != b * c, "u and v must not be parallel")
    if not _flag(saved["decimal"]):
        _require(not isinstance(region.shape, Polygon), "a polygon must be decimal")
        return region
    is_as_written = region.frame == UPRIGHT and region.values == region.shape.defaults
    _require(region.shape.is_condition and is_as_written, _DECIMAL)
    return replace(region, computed=plane.computed)


def _shape(saved: Document) -> Boundary:
    _require(isinstance(saved["formula"], str), "formula must be text")
    if "vertices" in saved:
        _require(re.fullmatch(r"[-+0-9.e(), ]*", saved["formula"]), "a polygon lists numbers")
        return Polygon(
            str(saved["name"]), saved["formula"], vertices=tuple(map(_pair, saved["vertices"]))
        )
    params = {
        name: replace(Param().adjusted(param["bounds"]), value=param["value"], fixed=param["fixed"])
        for name, param in saved["params"].items()
    }
    fields = (saved[name] for name in ("symmetry", "description", "domain"))
    covariates = tuple(map(str, saved.get("covariates", ())))
    return Boundary(saved["name"], saved["formula"], params, *fields, covariates=covariates)


def _region(shape: Boundary, constants: Document, is_inside: bool) -> Region:
    values = {name: _number(constants["values"][name]) for name in shape.params}
    frame = Frame(*(_pair(constants[name]) for name in Frame._fields))
    _require(any(frame.u) and any(frame.v), "u and v must not be zero")
    scales = tuple(map(_number, constants["scales"]))
    count = len(shape.edges)
    _require(
        len(scales) in (0, count) and min(scales, default=1) > 0, "scales must suit the comparisons"
    )
    return Region(shape, values, frame, is_inside, _number(constants["height"]), scales)


def _printed(region: Region, saved: Document) -> Region:
    if region.computed:  # it prints as it was written
        return region
    _require(isinstance(saved["formula"], str), "formula must be text")
    name, covariates = region.shape.name, region.shape.covariates
    shape = Boundary(
        name, saved["formula"], saved["values"], domain=saved["domain"], covariates=covariates
    )
    return _region(shape, saved, region.is_inside)


def _draws(region: Region, saved: Document, fitted: Calibration | None) -> StepDraws:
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
        name: (SIDES[0] in sides, SIDES[1] in sides) for name, sides in saved["unbounded"].items()
    }
    p_value = None if saved["lack_of_fit"] is None else _number(saved["lack_of_fit"])
    _require(p_value is None or 0 <= p_value <= 1, "lack_of_fit must be a p-value")
    links = tuple(_drawn_link(row, fitted) for row in saved["links"])
    _require(len(links) in (0, len(regions)), "every draw must have a link, or none")
    has_converged, agreement = bool(saved["converged"]), _number(saved["agreement"])
    return StepDraws(tuple(regions), unbounded, has_converged, agreement, p_value, links)


def _drawn_link(row: Any, fitted: Calibration | None) -> Calibration:
    if fitted is None:
        raise ValueError("only a fit to labels has links")
    sharpness, inside, outside = map(_number, row)
    _require(min(sharpness, inside, outside) > 0, "a link must be positive")
    return replace(fitted, sharpness=(sharpness, sharpness), ceilings=(inside, outside))


def _findings(document: Document, rule: Rule) -> Findings:
    fit, classes = document["fit"], len(rule.classes)
    for way in (learn := tuple(step["learn"] for step in document["steps"])):
        require_choice("learn", way, WAYS)
    counts = np.reshape([list(map(_number, row)) for row in fit["confusion"]], (classes, classes))
    _require(counts.min() >= 0 and counts.any(), "confusion must count some rows")
    if reference := fit["reference"]:
        knots = (tuple(map(_number, reference[name])) for name in ("distances", "shares"))
        reference = Reference(next(knots), next(knots), bool(reference["is_proportional"]))
        _require(len(reference.shares) == len(reference.distances) > 0, "percentiles are missing")
        _require(len(rule.regions) == 1, "percentiles are of one region")
    scores = odds = None if reference else _odds(rule, document)
    if plain := fit["probabilities"]:
        odds = _odds(_with_steps(rule, plain), plain)
    target, reached = fit["target"], fit["reached"]
    if target:
        target = read_target(f"{target['measure']} >= {target['least']:.17f}", target["confidence"])
        target = target and target.at_prevalence(fit["target"].get("prevalence"))
    if reached:
        reached = Share(*_pair(reached[:2]), _number(reached[2]) if reached[2] else math.inf)
        _require(0 <= reached.value <= 1 and reached.rows >= 0, "the rate reached is no share")
    placements = tuple(_placement(step["placement"]) for step in document["steps"])
    training = int(fit["rows"]), np.array(fit["confusion"]), _extent(fit["extent"], rule.plane)
    return Findings(learn, placements, scores, odds, *training, target, reached, reference)


def _odds(rule: Rule, saved: Document) -> Odds:
    _require(not any(region.computed for region in rule.regions), _DECIMAL)
    if "multinomial" in saved:
        return _meeting_odds(rule, saved["multinomial"])
    found = tuple(
        Calibration(
            _pair(each["sharpness"]),
            _pair(each["ceilings"]),
            _flag(each["is_proportional"]),
            _flag(each["is_asinh"]),
            None if each.get("noise") is None else _pair(each["noise"]),
        )
        for each in (step["calibration"] for step in saved["steps"])
    )
    _require(min(min(*c.sharpness, *c.ceilings) for c in found) > 0, "calibration must be positive")
    for region, link in zip(rule.regions, found, strict=False):
        if link.noise:
            _require(min(link.noise) > 0, "noise must be positive")
            is_smooth = bool(derivatives(region.shape)) and not link.is_proportional
            _require(is_smooth, "noise needs one smooth, bent edge, and no is_proportional")
    if not _flag(saved.get("ordered", False)):
        return Odds(rule, found)
    _require(len(set(rule.codes)) == len(rule.codes), "each class comes once in an order")
    return CumulativeOdds(rule, found)


def _meeting_odds(rule: Rule, saved: Document) -> SoftmaxOdds:
    scores, scale = (
        np.array([[*map(_number, row)] for row in saved["scores"]]),
        _pair(saved["scale"]),
    )
    _require(scores.shape == (len(rule.codes), 3), "each class must have a score of three numbers")
    _require(
        len(set(rule.codes)) == len(rule.codes) > 2, "lines meet between three classes or more"
    )
    _require(min(scale) > 0, "a scale must be positive")
    return SoftmaxOdds(rule, (), _pair(saved["centre"]), scale, scores)


def _placement(at: Document) -> Placement:
    sizes = (_number(at[name]) for name in ("angle", "shift", "offset", "width", "height"))
    return Placement(_pair(at["centre"]), _pair(at["scale"]), *sizes)


def _ranges(ends: Any, plane: Plane) -> tuple[Pair, Pair] | None:
    """Return a range for each coordinate, or None if its axis has no place for an end."""
    first, second = map(_pair, ends)
    is_on_axes = np.isfinite(on_axes(np.array([first, second]), plane.axes)).all()
    return (first, second) if is_on_axes else None


def _extent(ends: Any, plane: Plane) -> tuple[Pair, Pair]:
    ranges = _ranges(ends, plane)
    if ranges is None or any(low > high for low, high in ranges):
        raise ValueError("an extent must run from low to high, and be positive on a log axis")
    return ranges


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _flag(value: Any) -> bool:
    _require(type(value) is bool, f"{value!r} is not true or false")
    return bool(value)


def _number(value: Any) -> float:
    _require(type(value) in (int, float) and math.isfinite(value), f"{value!r} is not a number")
    return float(value)


def _pair(values: Any) -> Pair:
    first, second = values
    return _number(first), _number(second)
