"""A result as small tables of text, for a page to lay out."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from hotpot.data.columns import line_noun
from hotpot.data.reasons import Reasons
from hotpot.data.selection import Selection
from hotpot.jobs.account import account
from hotpot.measuring.wording import printable
from hotpot.models.model import Model
from hotpot_core.arrays import Array
from hotpot_core.errors import listed

#: Tables by their headings. One whose first cell is empty has a row of headings of its own.
Sections: TypeAlias = dict[str, list[list[str]]]

NO_CLASS_TEXT = "(no class)"
#: The lines that are listed for each reason.
_MOST_LINES = 200


def about_rows(selection: Selection, remarks: list[str]) -> Sections:
    """Say what was read, and which rows were left out, and why."""
    sentences = account(selection)
    if selection.rows.weights.groups is None:
        sentences.append("The rows are not grouped: each counts as a subject of its own.")
    by_reason = {"": selection.omissions} if selection.omissions else {}
    return {
        "Rows": [[each] for each in sentences + remarks],
        "Rows left out": lines_by_reason(by_reason, selection.source.lines),
    }


def lines_by_reason(reasons: Mapping[str, Reasons], lines: Array | None) -> list[list[str]]:
    """``reasons`` are by the name of what they are for, which may be empty."""
    cells = []
    for name, own in reasons.items():
        for code, sentence in enumerate(own.sentences):
            rows = np.flatnonzero(own.codes == code)
            where = listed((rows if lines is None else lines[rows]).tolist(), _MOST_LINES)
            cells.append([f"{name}: {sentence}" if name else sentence, f"{len(rows):,}", where])
    return [["", "rows", f"{line_noun(lines)}s"], *cells] if cells else []


def rows_in_fields(model: Model, selection: Selection) -> list[list[str]]:
    """Count the rows in each field, by their own labels if they have any."""
    predicted = model.rule.classify(selection.rows.coordinates)
    names, codes = ["rows"], np.zeros(len(predicted), int)
    if labels := selection.labels:
        names = list(map(printable, labels.classes.tolist()))
        codes = labels.codes if selection.kept is None else labels.codes[selection.kept]
    counts = np.zeros((len(names), len(model.rule.classes) + 1), int)  # NO_CLASS is the last
    repeats = selection.rows.weights.counts
    np.add.at(counts, (codes, predicted), 1 if repeats is None else repeats.astype(int))
    fields = [*map(printable, model.rule.classes.tolist()), NO_CLASS_TEXT]
    width = len(fields) if counts[:, -1].any() else -1
    each = zip(names, counts[:, :width].tolist(), strict=True)
    return [["", *fields[:width]], *([name, *(f"{n:,}" for n in row)] for name, row in each)]
