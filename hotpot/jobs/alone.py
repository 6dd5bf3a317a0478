"""Whether a rule does better than a cut on either of its features."""

from dataclasses import replace

from hotpot.learning.added_value import added_values
from hotpot.learning.options import Options
from hotpot.learning.validation import fitting
from hotpot.measuring.evaluation import Scorecard
from hotpot.measuring.holding_out import Split
from hotpot.measuring.wording import aligned_lines, p_stated, printable
from hotpot.rules import Rule
from hotpot.rules.names import quoted
from hotpot_core import InputError
from hotpot_core.errors import joined


def each_feature_alone(
    split: Split, whole: Scorecard, rule: Rule, options: Options, progress: bool
) -> list[str]:
    """Return lines that set a cross-validated rule beside a cut on each of its features."""
    rows, measures = split.rows, ["undecided" if whole.has_grey_zone else "accuracy"]
    if whole.positive is not None:
        measures += ["sensitivity", "specificity", "auc"]
    table = [["", *(measure.replace("auc", "AUC") for measure in measures)]]
    table.append(["the rule", *(f"{getattr(whole, m):.3f}" for m in measures)])
    notes = ["p is McNemar's, or for the AUC DeLong's, against the rule."]
    covariates = rule.plane.covariate_names
    moves = "".join(f" + k_{number}*{quoted(name)}" for number, name in enumerate(covariates))
    if covariates:
        notes.append(f"Each cut moves with {joined(list(map(printable, covariates)))}.")
    for name, variable in zip(map(printable, rows.names), "xy", strict=True):
        alone = replace(options, learn=None, steps=())
        try:
            shapes, alone = alone.shapes_for(f"{variable} > a{moves}", None, None, rows)
            method = fitting(shapes, alone)
            result = split.hold_out(method, progress)
        except InputError:  # such as a target that one feature cannot meet
            table.append([f"{name} alone", *["-"] * len(measures)])
        else:
            paired = whole.versus(result)
            cells = (f"{getattr(result, m):.3f} ({p_stated(paired.p_value(m))})" for m in measures)
            table.append([f"{name} alone", *cells])
    p_values = added_values(rows, rule)
    for name in (*reversed(rows.names), *covariates):
        others = joined([printable(each) for each in p_values if each != name])
        size = p_stated(p_values[name])
        notes.append(f"In logistic regression, {printable(name)} adds to {others} at {size}.")
    return [
        "Each feature alone, cross-validated",
        *(f"  {n}" for n in aligned_lines(table) + notes),
    ]
