"""A rule's account of itself."""

import math
import re

from hotpot.learning.findings import Findings
from hotpot.learning.search.strategies import WAYS
from hotpot.measuring.estimates import Share
from hotpot.measuring.targets import Target
from hotpot.measuring.wording import aligned_lines, confusion_lines, printable, share
from hotpot.output.notation.derived import ellipse_constants
from hotpot.output.notation.intervals import Entry, parameter_table, shown_value
from hotpot.output.notation.text import coordinate_texts, text_equation
from hotpot.output.notation.writer import digits
from hotpot.output.preparation import preparation_lines, units_text
from hotpot.output.presentation import Presentation
from hotpot.output.saved.record import Record
from hotpot.rules import Region, Rule
from hotpot.rules.ellipse import as_ellipse
from hotpot.rules.lines import STEEP, power_law
from hotpot.units.headers import unit_in
from hotpot_core import Param
from hotpot_core.errors import joined

#: The default level of intervals, and the confidence of a target's limit if it names none.
LEVEL, _CONFIDENCE = 0.9, 0.95


def summary(record: Record) -> str:
    heading, notes = remarks(record)
    return "\n".join([heading, text_equation(record.printed), *notes])


def remarks(record: Record) -> tuple[str, list[str]]:
    """Return a rule's heading, and lines on how to read it."""
    name, rule, printed, findings, _, about = record
    heading, notes = printable(name), []
    if findings:
        if findings.lines_meet:
            heading = "lines that meet"
        elif rule.has_grey_zone:
            heading += " with a grey zone"
        elif len(findings.placements) > 1:
            heading += f" in {len(findings.placements)} steps"
        elif WAYS[findings.learn[0]].turns and not as_ellipse(printed.regions[0]):
            heading += f" at {findings.placements[0].angle:.1f} degrees"
        if (target := findings.target) and findings.reference:
            heading += f", holding {100 * target.least:g}% of new rows{target.assurance}"
        elif rule.has_grey_zone:
            undecided = share(training_figures(rule, findings)["undecided"])
            heading += (
                f", for {findings.two_targets}, leaving {undecided} of training rows undecided"
            )
        else:
            if aim := target or findings.two_targets:
                heading += f", for {aim}"
            heading += f", training accuracy {share(findings.accuracy)}"
        meanings = coordinate_texts(rule.plane)
        if not findings.is_placed and rule.plane.is_transformed and not rule.plane.formulas:
            if {"x", "y"} & set(rule.plane.columns):
                notes.append("The formula is of {} across and {} up.".format(*meanings))
            elif {"x", "y"} & set(re.findall(r"\w+", heading)):
                notes.append("In the formula, x is {} and y is {}.".format(*meanings))
        params = {name for region in rule.regions for name in region.shape.free}
        if shared := sorted(params & set(rule.plane.columns)):
            notes.append(
                f"The equation has the columns, and not the parameters, named {joined(shared)}."
            )
    sources = [printable(text) for text in (*about.notes, about.citation, about.conditions) if text]
    if findings and findings.two_targets and not rule.has_grey_zone:
        notes.append("One boundary meets both targets, so there is no grey zone.")
    for aimed, reached in findings.aims if findings else ():
        assert findings
        notes += _assurance(rule, findings, aimed, reached)
    is_in_each_name = all(unit_in(name) == unit for name, unit in rule.plane.units.items())
    if (units := units_text(rule.plane)) and not is_in_each_name:
        notes.append(f"Units: {units}.")
    notes += preparation_lines(rule.plane)
    if codes := codes_text(about, rule):
        notes.append(f"{codes}.")
    return heading, [*_power_laws(rule, printed), *notes, *sources]


def codes_text(presentation: Presentation, rule: Rule) -> str:
    pairs = zip(presentation.codes, map(printable, rule.classes), strict=False)
    codes = [f"{printable(code)}, {label}" for code, label in pairs if code not in ("", label)]
    return f"Codes: {'; '.join(codes)}" if codes else ""


def _power_laws(rule: Rule, printed: Rule) -> list[str]:
    (first, second), lines = coordinate_texts(rule.plane, as_factors=True), []
    for label, region in zip(rule.labels, printed.regions, strict=False):
        if (law := power_law(rule, region)) and abs(law[1]) < STEEP:
            size, exponent, sign = law
            right = f"{digits(size)}*{first}**{digits(exponent)}" if exponent else digits(size)
            lines.append(f"As a power law, {printable(label)} if {second} {sign} {right}")
    return lines


def _assurance(rule: Rule, findings: Findings, target: Target, reached: Share) -> list[str]:
    confidence = target.confidence or _CONFIDENCE
    value, limit = reached.value, reached.lower_limit(confidence)
    where = "on the training rows"
    if target.prevalence:
        totals = _class_totals(rule, findings)
        value, limit = (target.in_population(each, totals) for each in (value, limit))
        where += ", at that prevalence"
        target = target.in_sample(totals)
    limit = math.floor(1000 * limit) / 1000
    rate = "share inside" if findings.reference else target.measure.replace("npv", "NPV")
    lines = [
        f"The {rate} is {share(value)} {where}; its lower "
        f"{100 * confidence:g}% confidence limit is {limit:.3f}."
    ]
    if reached.rows < target.rows_needed < math.inf:
        lines.append(
            f"That rests on {reached.rows:.0f} independent rows. It takes {target.rows_needed} to "
            "expect the target of new ones."
        )
    return lines


def _class_totals(rule: Rule, findings: Findings) -> tuple[float, float]:
    """Return the training weight of the negative class, and that of the positive."""
    positive = float(findings.confusion[rule.positive].sum())
    return float(findings.confusion.sum()) - positive, positive


def report(record: Record, level: float) -> str:
    _, rule, printed, findings, draws, _ = record
    table = parameter_table(rule, printed, draws, level)
    sections = [summary(record).splitlines()]
    for step, (label, region) in enumerate(zip(rule.labels, rule.regions, strict=False)):
        whose = f" of {printable(label)}" if len(rule.regions) > 1 else ""
        entries = table.steps[step].entries if draws else []
        lines = []
        if findings:
            lines = _parameters(region, printed.regions[step], findings, step, entries)
        for entry in entries:
            if not (findings and entry.name in region.values):
                lines.append(f"{entry.name} = {entry.stated}")
        with_intervals = f", with {100 * level:g}% intervals" if entries else ""
        sections.append(_section(f"Parameters{whose}{with_intervals}", lines))
        sections.append(_section(f"Ellipse{whose}", _ellipse(region, rule)))
    sections.append(table.power_law_lines() + table.warnings)
    if any(each.entries for each in table.steps):
        sections.append(table.latex().splitlines())
    if findings and not findings.reference:
        by_weight = "" if findings.confusion.sum() == findings.rows else ", by weight"
        title = f"Confusion matrix on the {findings.rows:,} training rows{by_weight}"
        sections.append(
            _section(title, confusion_lines(rule.classes, findings.confusion[: len(rule.decided)]))
        )
        title = "Training figures (new data will usually score lower)"
        sections.append(_section(title, _figures(rule, findings)))
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def training_figures(rule: Rule, findings: Findings) -> dict[str, float]:
    """Return the accuracy, the majority's share and, for two classes, the positive one's rates."""
    confusion = findings.confusion[: len(rule.decided)]
    figures, totals = {"accuracy": findings.accuracy}, confusion.sum(axis=1)
    if findings.two_targets:
        figures["undecided"] = float(confusion[:, 2:].sum() / totals.sum())
    if len(totals) == 2:
        own = 1 if rule.positive is None else rule.positive
        if totals[own]:
            figures["sensitivity"] = float((totals[own] - confusion[own, 1 - own]) / totals[own])
        if totals[1 - own]:
            cleared = totals[1 - own] - confusion[1 - own, own]
            figures["specificity"] = float(cleared / totals[1 - own])
        if confusion[:, own].any():
            figures["precision"] = float(confusion[own, own] / confusion[:, own].sum())
        if confusion[:, 1 - own].any():
            figures["npv"] = float(confusion[1 - own, 1 - own] / confusion[:, 1 - own].sum())
    if target := next((each for each, _ in findings.aims if each.prevalence), None):
        for measure in figures.keys() & {"precision", "npv"}:
            figures[measure] = target._replace(measure=measure).in_population(
                figures[measure], _class_totals(rule, findings)
            )
    return figures | {"majority": float(totals.max() / totals.sum())}


def _section(title: str, lines: list[str]) -> list[str]:
    return [title, *("  " + line for line in lines)] if lines else []


def _parameters(
    region: Region, printed: Region, findings: Findings, step: int, entries: list[Entry]
) -> list[str]:
    lines, way = [], WAYS[findings.learn[step]]
    stated = {entry.name: entry.stated for entry in entries}
    for name, value in region.values.items():
        shown = stated.get(name) or digits(shown_value(name, region, printed))
        remark = _remark(region.shape.params[name], value, way.learns_params)
        lines.append(f"{name} = {shown}{remark}")
    if way.turns and way.learns_params and not as_ellipse(region):
        names = ["shift", "offset", "width", "height"]
        if len(findings.placements) > 1:  # the angle of a single step is in the heading
            names.insert(0, "angle")
        sizes = (f"{name} = {getattr(findings.placements[step], name):.3g}" for name in names)
        lines.append(f"{', '.join(sizes)}  (in scaled units)")
    return lines


def _remark(param: Param, value: float, is_learned: bool) -> str:
    if param.fixed or not is_learned:
        return "  (fixed)" if param.fixed else "  (not learned)"
    low, high = param.bounds
    for side, bound in (("lower", low), ("upper", high)):
        room = min(high - low, max(abs(bound), abs(value)))
        if math.isfinite(bound) and abs(value - bound) <= 1e-3 * room:
            return f"  (at its {side} bound, {bound:g})"
    return ""


def _ellipse(region: Region, rule: Rule) -> list[str]:
    if not (ellipse := as_ellipse(region)):
        return []
    first, second = coordinate_texts(rule.plane)
    shown = {name: digits(value) for name, value in ellipse_constants(ellipse).items()}

    def pair(name: str) -> str:
        return f"{first} = {shown[f'{name} x']}, {second} = {shown[f'{name} y']}"

    axes = (
        f"{shown['longer semi-axis']} and {shown['shorter semi-axis']}, "
        f"the longer at {shown['tilt']} degrees to {first}"
    )
    return aligned_lines(
        [["centre", pair("centre")], ["semi-axes", axes], ["half-widths", pair("half-width")]]
    )


def _figures(rule: Rule, findings: Findings) -> list[str]:
    figures, labels = training_figures(rule, findings), [printable(label) for label in rule.decided]
    table = [["accuracy", share(figures["accuracy"]), "(where decided)" * rule.has_grey_zone]]
    if rule.has_grey_zone:
        table.insert(0, ["undecided", share(figures["undecided"]), ""])
    if len(labels) == 2:
        own = 1 if rule.positive is None else rule.positive
        whose = {
            "sensitivity": labels[own],
            "specificity": labels[1 - own],
            "precision": labels[own],
        }
        if (aim := findings.target or findings.two_targets) and aim.prevalence:
            whose["precision"] += f", at a prevalence of {aim.prevalence:g}"
        table += [
            [name, share(figures[name]), f"(of {whose[name]})"] for name in whose if name in figures
        ]
    else:
        each = zip(
            labels, findings.confusion.diagonal(), findings.confusion.sum(axis=1), strict=True
        )
        table += [
            ["sensitivity", share(found / total), f"(of {label})"]
            for label, found, total in each
            if total
        ]
    return aligned_lines([*table, ["majority baseline", share(figures["majority"]), ""]])
