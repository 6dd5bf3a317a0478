"""What comes of applying some diagrams to a table."""

import os
import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hotpot.data.labels import Labels
from hotpot.data.marking import Marking, read_marking
from hotpot.data.reasons import rows_text
from hotpot.data.selection import read_role
from hotpot.data.sources import Source
from hotpot.jobs.copying import copy_with
from hotpot.jobs.job import ClassifyJob, Framed
from hotpot.jobs.predicting import Prediction
from hotpot.jobs.sections import NO_CLASS_TEXT, Sections, lines_by_reason
from hotpot.measuring.wording import aligned_lines, printable
from hotpot.models.model import Model
from hotpot.options.declaring import names_of
from hotpot.options.voice import spelled
from hotpot.output.report import codes_text
from hotpot.tables.writing import CodedColumn, Copy
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats, Pair

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hotpot.output.figures.plate import Panel, Plate

NOT_GIVEN, ROWS = "(not given)", "rows"
#: A column with more values than this, such as a measurement, is not counted by in print.
_MOST_PRINTED = 20


class Counts(NamedTuple):
    """The rows in each field that has any, with a column for each value of some other column."""

    fields: list[Any]
    values: list[Any]
    rows: Array
    #: Given errors, the sum of the rows' chances. A row that lacks an error counts as it is.
    expected: Floats | None = None


class Classification(Mapping[str, Array]):
    """For each diagram's name, a label for each row, or None. Print it for the counts and notes.

    Attributes
    ----------
    reasons : dict
        For each diagram, why each row has no class, or None.
    prepared : dict
        For each diagram, its columns and features as they were classed, by name.
    probabilities : dict
        Given errors, for each diagram, each row's chance of truly lying in each of its model's
        ``classes``. It is NaN for a row that lacks a class or an error.
    notes : list of str
        What was matched, converted and recalculated, and for how many rows.
    models : dict
    """

    def __init__(
        self,
        job: ClassifyJob,
        source: Source,
        predictions: list[Prediction],
        passed_over: list[str],
    ) -> None:
        self.job, self.source, self._passed_over = job, source, passed_over
        self.predictions = {each.model.name: each for each in predictions}

    def __getitem__(self, name: str) -> Array:
        return self.predictions[name].labels

    def __iter__(self) -> Iterator[str]:
        return iter(self.predictions)

    def __len__(self) -> int:
        return len(self.predictions)

    @property
    def models(self) -> dict[str, Model]:
        return {name: each.model for name, each in self.predictions.items()}

    @cached_property
    def reasons(self) -> dict[str, Array]:
        return {name: each.rows.reasons.by_row() for name, each in self.predictions.items()}

    @property
    def prepared(self) -> dict[str, dict[str, Floats]]:
        return {name: dict(each.rows.prepared) for name, each in self.predictions.items()}

    @property
    def probabilities(self) -> dict[str, Floats]:
        self._require_errors()
        each = self.predictions.items()
        return {name: own.chances for name, own in each if own.chances is not None}

    def _require_errors(self) -> None:
        if not self.job.errors:
            raise InputError(f"Chances come from the columns' errors: give {spelled('errors')}.")

    @property
    def notes(self) -> list[str]:
        own = [
            f"{name}: {note}" for name, each in self.predictions.items() for note in each.notes()
        ]
        return [*self.source.notes(), *own, *self._passed_over]

    @property
    def _count(self) -> int:
        return len(next(iter(self.predictions.values())).rows.codes)

    def counted(self, by: Any = None) -> dict[str, Counts]:
        groups = Labels(np.zeros(self._count, np.intp), np.array([ROWS]), [])
        if by is not None:
            groups = read_role(self.source, "by", by, self._count)
        values, found = [*groups.classes.tolist(), NOT_GIVEN], {}
        for name, each in self.predictions.items():
            fields = [*each.model.classes.tolist(), NO_CLASS_TEXT]
            cells = np.zeros((len(fields), len(values)), int)
            np.add.at(cells, (each.rows.codes, groups.codes), 1)  # -1 is the last of each
            expected = cells.astype(float)
            if each.chances is not None:
                own = np.flatnonzero(~np.isnan(each.chances[:, 0]))
                np.add.at(expected, (each.rows.codes[own], groups.codes[own]), -1)
                np.add.at(expected[:-1].T, groups.codes[own], each.chances[own])
            order = [*np.argsort(-cells[:-1].sum(axis=1), kind="stable"), -1]
            order = [code for code in order if cells[code].any() or expected[code].any()]
            width = len(values) if cells[:, -1].any() else -1
            found[name] = Counts(
                [fields[code] for code in order],
                values[:width],
                cells[order, :width],
                None if each.chances is None else expected[order, :width],
            )
        return found

    def counts(self, by: Any = None, *, expected: bool = False) -> Any:
        """Count the rows in each field.

        Parameters
        ----------
        by : a column's name, or a value for each row, optional
        expected : bool
            Given errors, add up the rows' chances instead.

        Returns
        -------
        pandas.DataFrame
            Indexed by diagram and class, with a column for each value of ``by``, or else "rows".
        """
        import pandas

        if expected:
            self._require_errors()
        frames = {}
        for name, each in self.counted(by).items():
            if (cells := each.expected if expected else each.rows) is not None:
                index = pandas.Index(each.fields, dtype=object)
                frames[name] = pandas.DataFrame(cells, index, each.values)
                if expected and by is None:
                    frames[name].columns = ["expected"]
        return pandas.concat(frames, names=["diagram", "class"])

    def plot(
        self,
        by: Any = None,
        *,
        style: str | None = None,
        at: Mapping[str, Any] | None = None,
        size: Pair | None = None,
        figure: "Figure | None" = None,
        xlim: Pair | None = None,
        ylim: Pair | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
    ) -> "Plate":
        """Draw a plate: a lettered panel for each diagram, with the rows that it gives a class.

        Parameters
        ----------
        by, style, at : as for `Model.plot`
        size : (width, height), optional
            In inches. By default 7 wide, or 3.35 for one panel, and as high as the panels need.
        figure : matplotlib figure, optional
            It is cleared and resized.
        xlim, ylim, xlabel, ylabel : as for `Model.plot`, for a plate of one panel

        Returns
        -------
        Plate
            With ``figure``, ``panels``, ``legend``, ``colorbar`` and ``caption``.
        """
        from hotpot.output.figures.plate import PAGE_HEIGHT, draw_plate

        frame = {"xlim": xlim, "ylim": ylim, "xlabel": xlabel, "ylabel": ylabel}
        panels, marking, marks_style = self._panels(by, style, at, frame)
        plate = draw_plate(figure, panels, marking, marks_style, size)
        if not size and (height := plate.figure.get_figheight()) > PAGE_HEIGHT:
            warnings.warn(
                f"The plate is {height:.1f} inches high, which is more than a page. For a "
                f"shorter one, choose the panels with {spelled('diagrams')}, or save it in pages, "
                "as a PDF.",
                UserWarning,
                stacklevel=2,
            )
        return plate

    def save_pages(
        self,
        path: str | os.PathLike[str],
        by: Any = None,
        *,
        style: str | None = None,
        at: Mapping[str, Any] | None = None,
        dpi: int | None = None,
    ) -> str:
        """Save the plate as a PDF, on as many of a journal's pages as it needs.

        Parameters
        ----------
        path : str or path
        by, style, at : as for `plot`
        dpi : int, optional
            That of any rasterised points.

        Returns
        -------
        str
            The caption, which says which diagram has which letter.
        """
        from hotpot.output.figures.plate import draw_plate, in_pages
        from hotpot.output.figures.style import offscreen, save_pages

        panels, marking, marks_style = self._panels(by, style, at, {})
        pages = [
            draw_plate(offscreen(), own, marking, marks_style, None) for own in in_pages(panels)
        ]
        save_pages([page.figure for page in pages], path, dpi)
        return " ".join(page.caption for page in pages)

    def _panels(
        self, by: Any, style: str | None, at: Mapping[str, Any] | None, given: dict[str, Any]
    ) -> tuple[list["Panel"], Marking | None, str]:
        """Return the panels, what their shared legend keys, and the style of the marks."""
        from hotpot.models.drawing import own_values, require_known
        from hotpot.output.figures.marks import Marks
        from hotpot.output.figures.plate import Panel

        predictions = self.predictions.values()
        require_known(at, [each.model.rule for each in predictions])
        frame = {name: getattr(self.job, name) for name in names_of(Framed)}
        frame |= {name: own for name, own in given.items() if own is not None}
        if len(predictions) > 1 and (option := next(filter(frame.get, frame), None)):
            raise InputError(
                f"{spelled(option)} is for one panel: choose just one with {spelled('diagrams')}."
            )
        marks_style = style or ("print" if by is None else "colour")
        if style is None:
            styles = {each.model.presentation.style for each in predictions}
            style = "print" if "print" in styles else "colour"
        is_drawn = np.any([each.rows.has_class for each in predictions], axis=0)
        marking = Marking("", np.zeros(is_drawn.sum(), int), ("rows",))
        if by is not None:
            marking = read_marking(self.source, by, self._count, is_drawn)
        fullest, panels = (
            max(1, *(int(each.rows.has_class.sum()) for each in predictions)),
            list[Panel](),
        )
        for each in predictions:
            model, codes = each.model, each.rows.codes[each.rows.has_class]
            # Where the edges move, only a row's mark can tell its class.
            is_by_class = by is None and model.covariates
            own = None if is_by_class else marking.of(each.rows.has_class[is_drawn])
            spread = each.rows.spread[each.rows.has_class]
            marks = Marks(each.classed, codes, codes, own, fullest, marks_style, spread)
            title = _panel_title(model, len(codes))
            own_at = own_values(model.rule, at)
            draw = partial(model.plot, marks, None, style=style, at=own_at, **frame)
            panels.append(Panel(title, draw, len(panels)))
        return panels, None if by is None else marking, marks_style

    def _added(self) -> dict[str, Array | CodedColumn]:
        """Return each diagram's columns: its classes, reasons and prepared values."""
        added: dict[str, Array | CodedColumn] = {}
        for name, each in self.predictions.items():
            added |= {name: each.classes, f"{name} reason": each.rows.reasons.column}
            added |= {f"{name} {what}": values for what, values in each.certainty().items()}
            added |= {f"{name} {what}": values for what, values in each.rows.prepared.items()}
        return added

    def to_pandas(self) -> Any:
        """Return the table, with each diagram's classes, reasons and prepared values beside it."""
        import pandas

        frame, added = self.source.as_pandas(), {}
        for name, values in self._added().items():
            while name in frame:
                name += "_2"
            added[name] = values[:]
        return pandas.concat([frame, pandas.DataFrame(added, frame.index)], axis=1)

    def table(self) -> Copy:
        located = [each.rows.located for each in self.predictions.values()]
        read = [place for each in located for place in each.places]
        converted = any(each.plan.is_converted for each in located)
        return copy_with(self.source, self._added(), self.source.lines, read, converted)

    @cached_property
    def _printed_counts(self) -> dict[str, Counts]:
        by = self.job.by
        if (
            by is not None
            and len(read_role(self.source, "by", by, self._count).classes) > _MOST_PRINTED
        ):
            by = None
        return self.counted(by)

    def count_cells(self, name: str) -> list[list[str]]:
        fields, values, rows, expected = self._printed_counts[name]
        columns = [["", *map(printable, fields)]]
        for place, value in enumerate(values):
            columns.append([printable(value), *(f"{n:,}" for n in rows[:, place].tolist())])
            if expected is not None:
                columns.append(["expected", *(f"{n:,.1f}" for n in expected[:, place])])
        header, *cells = map(list, zip(*columns, strict=True))
        return cells if header == ["", ROWS] else [header, *cells]

    def sections(self) -> Sections:
        sections = {}
        for name, each in self.predictions.items():
            sections[f"{name}: rows in each field"] = self.count_cells(name)
            notes = [*each.notes(), *filter(None, [each.model.presentation.conditions])]
            sections[f"{name}: what was done"] = [[printable(note)] for note in notes]
        reasons = {name: each.rows.reasons for name, each in self.predictions.items()}
        read = [f"Read {rows_text(self._count)}.", *self.source.notes(), *self._passed_over]
        return sections | {
            "Rows": [[printable(line)] for line in read],
            "Rows with no class": lines_by_reason(reasons, self.source.lines),
        }

    def __repr__(self) -> str:
        sections = [[f"Read {rows_text(self._count)}.", *self.source.notes()]]
        for name, each in self.predictions.items():
            cells = self.count_cells(name)
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)][1:]
            flush_right = [[first, *map(str.rjust, rest, widths)] for first, *rest in cells]
            lines = [*aligned_lines(flush_right), *map(printable, each.notes())]
            if conditions := each.model.presentation.conditions:
                lines.append(printable(conditions))
            sections.append([printable(name), *(f"  {line}" for line in lines)])
        sections.append(list(map(printable, self._passed_over)))
        return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _panel_title(model: Model, count: int) -> str:
    """Return what a caption must say of a panel: its diagram, its source, and any codes."""
    title = f"{printable(model.name)}, {rows_text(count)}"
    if model.citation:
        title += f", after {printable(model.citation)}"
    if codes := codes_text(model.presentation, model.rule):
        title += f". {codes}"
    return title
