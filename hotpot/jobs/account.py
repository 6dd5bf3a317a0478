"""Say what was read from a file, and what was left out or decided."""

from typing import Any, NamedTuple

import numpy as np

from hotpot.data.columns import line_noun
from hotpot.data.selection import Selection
from hotpot.measuring.wording import printable
from hotpot.rules.classes import MAX_CLASSES
from hotpot_core.errors import listed


class LeftOut(NamedTuple):
    lines: list[int]
    #: For each class that lost rows, how many it lost, and how many it had.
    by_class: dict[str, tuple[int, int]]
    unlabelled: int


def left_out(selection: Selection) -> LeftOut:
    lines = np.asarray(selection.source.lines)
    is_out = ~np.isin(lines, np.asarray(selection.rows.lines), kind="table")
    if selection.labels is None or not is_out.any():
        return LeftOut(lines[is_out].tolist(), {}, 0)
    codes, classes, *_ = selection.labels
    out, every = (
        np.bincount(own + 1, minlength=len(classes) + 1) for own in (codes[is_out], codes)
    )
    order = sorted(np.flatnonzero(out[1:]), key=lambda code: -out[code + 1])[:MAX_CLASSES]
    counts = {
        printable(classes[code]): (int(out[code + 1]), int(every[code + 1])) for code in order
    }
    return LeftOut(lines[is_out].tolist(), counts, int(out[0]))


def account(selection: Selection) -> list[str]:
    *others, last = map(printable, selection.rows.plane().features)
    read = f"{', '.join(others)} and {last}"
    if covariates := selection.rows.plane().covariate_names:
        read += f", with {' and '.join(map(printable, covariates))}"
    if selection.label:
        read = f"{printable(selection.label)} from {read}"
    sentences = [f"Read {len(np.asarray(selection.source.lines)):,} rows: {read}."]
    if (groups := selection.rows.weights.groups) is not None:
        sentences.append(f"The rows are in {len(np.unique(groups)):,} groups.")
    lines, by_class, unlabelled = left_out(selection)
    reasons = selection.reasons
    are_all_gaps = not reasons or reasons.are_all_gaps
    if lines:
        or_more = "" if are_all_gaps else ", or for a reason below"
        whose = [
            f"{lost:,} of {whole:,} {_as_noun(name)}" for name, (lost, whole) in by_class.items()
        ]
        if unlabelled:
            whose.append(f"{unlabelled:,} with no label")
        plural, detail = "s" if len(lines) > 1 else "", f": {', '.join(whose)}" if whose else ""
        sentences.append(
            f"Left out {len(lines):,} row{plural} with a missing cell{or_more} "
            f"({line_noun(selection.source.lines)}{plural} {listed(lines, 5)}){detail}."
        )
    if reasons and not are_all_gaps:
        sentences += reasons.notes()
    return sentences + selection.notes


def _as_noun(label: str) -> str:
    return label if label[:1].isalpha() else f"in class {label}"


def account_as_dict(selection: Selection) -> dict[str, Any]:
    lines, by_class, _ = left_out(selection)
    return {
        "rows": len(selection.rows.counted),
        "left_out": len(lines),
        "left_out_lines": lines[:100],
        "left_out_by_class": {name: lost for name, (lost, _) in by_class.items()},
        "features": selection.rows.plane().features,
        "covariates": selection.rows.plane().covariate_names,
        "label": selection.label,
    }
