"""What a user chose on the page, and what comes of it."""

import io
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from hotpot.api.defining import get_diagram
from hotpot.api.model import Model
from hotpot.learning.options import DEFAULT, Options
from hotpot.measuring.wording import printable
from hotpot.output.export import EXPORTERS
from hotpot.output.report import LEVEL, remarks
from hotpot.rules import LINEAR
from hotpot.tables import Table
from hotpot.tables.scoring import rows_for
from hotpot.tables.selection import Wanted
from hotpot.tables.study import Shape, Study, enclose_table, fit_table
from hotpot_core import InputError, list_boundaries

_DPI = 150


@dataclass(frozen=True)
class Job:
    #: "fit", "diagram" or "enclose".
    task: str
    wanted: Wanted
    #: A shape, a formula, or a diagram's name.
    shape: str = DEFAULT
    axes: tuple[str, str] = LINEAR
    #: The positive class, or the one to enclose.
    positive: str | None = None
    target: str | None = None
    confidence: float | None = None
    coverage: float = 0.95
    side: str | None = None
    has_intervals: bool = False
    overlay: str | None = None
    #: The table's own name for each column of the diagram, or of the overlay.
    columns: Mapping[str, str] = field(default_factory=dict)
    style: str = "colour"

    def run(self, table: Table) -> "Outcome":
        if self.task == "diagram":
            return self._apply(table)
        shape, level = Shape(self.shape), LEVEL if self.has_intervals else None
        others = [get_diagram(self.overlay, self.columns)] if self.overlay else []
        if self.task == "enclose":
            shares: dict[str, Any] = {"coverage": self.coverage, "confidence": self.confidence}
            shares |= {"inside": self.positive, "side": self.side, "level": level}
            study = enclose_table(table, self.wanted, shape, self.axes, **shares)
        else:
            options = Options.checked(None, True, self.axes, None, self.target, self.confidence)
            settings: dict[str, Any] = {"positive": self.positive, "level": level}
            study = fit_table(table, self.wanted, shape, options, progress=True, **settings)
        draw = partial(study.plot, style=self.style, overlay=others)
        return Outcome(self, table, study.model, study.selection.label, draw, _sections(study))

    def _apply(self, table: Table) -> "Outcome":
        model = get_diagram(self.shape, self.columns)
        selection = rows_for(model, table, self.wanted, needs_labels=False)
        X, y = selection.features(model), model.classes[selection.rows.codes]
        counts = Counter(model.predict(X).tolist()).most_common()
        sections: Sections = {
            "Rows in each field": [[printable(label), f"{count:,}"] for label, count in counts]
        }
        if selection.label:
            stated = model.evaluate_rows(selection.rows, None).stated("accuracy")
            sections["Scores"] = [["accuracy", f"{stated}, with its 95% interval"]]
        sections["Rows"] = [[line] for line in selection.account(selection.rows).splitlines()]
        draw = partial(model.plot, X, y, style=self.style)
        return Outcome(self, table, model, selection.label, draw, sections)

    def lesson(self, table: Table, first_class: str | None) -> Model:
        """Return the angle-only fit of the shape, or of the default one, to the same columns."""
        is_named = self.task == "fit" and self.shape in list_boundaries()
        shape, options = (
            Shape(self.shape if is_named else DEFAULT),
            Options("angle", axes=self.axes),
        )
        positive = self.positive or first_class
        return fit_table(table, self.wanted, shape, options, positive=positive, folds=None).model


#: Small tables, by their headings.
Sections = dict[str, list[list[str]]]


def _sections(study: Study) -> Sections:
    sections = {"Scores": study.figures()}
    if doubt := study.doubt:
        heading = f"Error bars: {100 * doubt.level:g}% intervals"
        whose = len(doubt.steps) > 1
        sections[heading] = [
            [f"{printable(label)}: " * whose + entry.name, entry.stated]
            for label, entries in doubt.table.steps
            for entry in entries
        ] or [["The shape has no parameters of its own. The band in the figure shows the doubt."]]
        sections[heading] += [[line] for line in doubt.table.power_law_lines() + doubt.warnings]
    lines = study.selection.account(study.rows).splitlines() + study.notes() + study.model.hints()
    return sections | {"Rows": [[line] for line in lines]}


def picture(draw: Callable[[Any], Any], form: str, size: Any = None, dpi: int = _DPI) -> bytes:
    from hotpot.output.figures.style import offscreen

    draw((figure := offscreen(size)).add_subplot())
    figure.savefig(content := io.BytesIO(), format=form, dpi=dpi)
    return content.getvalue()


class Outcome:
    def __init__(
        self,
        job: Job,
        table: Table,
        model: Model,
        label: str | None,
        draw: Callable[[Any], Any],
        sections: Sections,
    ) -> None:
        self.job, self.table, self.model, self.label, self.draw = job, table, model, label, draw
        self.sections = {heading: rows for heading, rows in sections.items() if rows}
        self.heading, self.remarks = remarks(model.record())
        self.png, self.equation = picture(draw, "png"), model.html()
        #: Each export's text, or why there is none.
        self.exports: dict[str, str | InputError] = {}
        for name in EXPORTERS:
            try:
                self.exports[name] = model.export(name)
            except InputError as error:
                self.exports[name] = error
