"""What comes of applying some diagrams to a table."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hotpot.data.files import FileSource
from hotpot.data.labels import Labels, NamedLabels
from hotpot.data.marking import MOST_NAMES, Marking
from hotpot.data.reasons import Reasons, rows_text
from hotpot.data.selection import read_role
from hotpot.data.sources import Source
from hotpot.jobs.copying import copy_of_rows, save_copy
from hotpot.jobs.counting import Counts, counted
from hotpot.jobs.job import ClassifyJob, Framed
from hotpot.jobs.predicting import OnDiagram, Prediction
from hotpot.jobs.sections import Sections, lines_by_reason
from hotpot.jobs.telling import told
from hotpot.measuring.estimates import checked_share
from hotpot.measuring.wording import aligned_lines, printable
from hotpot.models.model import Model
from hotpot.models.scheme import SchemeModel
from hotpot.options.declaring import names_of
from hotpot.options.voice import spelled
from hotpot.tables.writing import CodedColumn, Copy
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats, Pair

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hotpot.output.figures.plate import Panel, Plate

#: A column with more values than this, such as a measurement, is not counted by in print.
_MOST_PRINTED = 20
#: If the columns allow more diagrams than this, each is printed in brief.
_MOST_IN_FULL = 6


class Classification(Mapping[str, Array]):
    """For each diagram's name, a label for each row, or None. Print it for the counts and notes.

    Attributes
    ----------
    reasons : dict
        For each diagram, why each row has no class, or None.
    cautions : dict
        For each diagram, why to doubt each row's class, or None.
    prepared : dict
        For each diagram, its columns and features as they were classed, by name; and the ``total``
        of any that were recalculated.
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
    def models(self) -> dict[str, Model | SchemeModel]:
        return {name: each.model for name, each in self.predictions.items()}

    @cached_property
    def reasons(self) -> dict[str, Array]:
        return {name: each.rows.reasons.by_row() for name, each in self.predictions.items()}

    @cached_property
    def cautions(self) -> dict[str, Array]:
        return {name: each.cautions[:] for name, each in self.predictions.items()}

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
        return [*self._opening[1:], *own, *self._passed_over]

    @cached_property
    def _drawable(self) -> dict[str, OnDiagram]:
        """The diagrams that were asked for, and those of the schemes."""
        every = [own for each in self.predictions.values() for own in each.on_diagrams]
        found = {each.model.name: each for each in every if each.model.name not in self}
        return found | {n: own for n, own in self.predictions.items() if isinstance(own, OnDiagram)}

    @property
    def panel_count(self) -> int:
        return len(self.job.panels or self._drawable)

    def _by(self, by: Any) -> Any:
        """A name may be that of a diagram or a scheme of this very run."""
        if isinstance(by, str) and (own := self.predictions.get(by) or self._drawable.get(by)):
            order = list(own.model.field_order)
            codes = np.append(np.argsort(order), -1)[own.rows.codes]
            return NamedLabels(by, Labels(codes, own.model.rule.classes[order], []))
        return by

    def _groups(self, by: Any) -> Labels | None:
        return None if by is None else read_role(self.source, "by", self._by(by), self.source.count)

    def _counted(self, by: Any) -> dict[str, Counts]:
        groups = self._groups(by)
        return {name: counted(each, groups) for name, each in self.predictions.items()}

    def shares(self, by: Any = None, level: float = 0.95) -> Any:
        """Give each field's percentage of the rows that have a class, with Wilson's interval.

        Parameters
        ----------
        by : as for `counts`
        level : float

        Returns
        -------
        pandas.DataFrame
            With ``rows``, ``percent``, ``low`` and ``high``, for every field in the diagram's own
            order. It is indexed by diagram, any value of ``by``, and class.
        """
        import pandas

        level, index, rows = checked_share(level, "level"), [], []
        for name, each in self._counted(by).items():
            for column, value in enumerate(each.values):
                index += [(name, *[value] * (by is not None), field) for field in each.fields[:-1]]
                rows += each.shares(column, level)
        names = ["diagram", *[by if isinstance(by, str) else "by"] * (by is not None), "class"]
        keys = pandas.MultiIndex.from_tuples(index, names=names)
        return pandas.DataFrame(rows, keys, ["rows", "percent", "low", "high"])

    def counts(self, by: Any = None, *, expected: bool = False) -> Any:
        """Count the rows in each field.

        Parameters
        ----------
        by : a column's name, a diagram's of this run, or a value for each row, optional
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
        for name, each in self._counted(by).items():
            if (cells := each.expected if expected else each.rows) is not None:
                index = pandas.Index([each.fields[place] for place in each.occupied], dtype=object)
                frames[name] = pandas.DataFrame(cells[each.occupied], index, each.values)
                if expected and by is None:
                    frames[name].columns = ["expected"]
        return pandas.concat(frames, names=["diagram", "class"])

    def plot(
        self,
        by: Any = None,
        *,
        marks: Mapping[Any, Any] | None = None,
        panels: Sequence[str] | Mapping[str, Any] | None = None,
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
        by, marks, style, at : as for `Model.plot`
            ``by`` may also be a diagram or a scheme of this run. A lone scheme is the default,
            if its rows have ten classes or fewer.
        panels : names, or a dict, optional
            The diagrams to draw, in order. A dict gives each its ``(xlim, ylim)``, or None.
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
        plate = draw_plate(figure, *self._panels(by, marks, panels, style, at, frame), size)
        if not size and (height := plate.figure.get_figheight()) > PAGE_HEIGHT:
            warnings.warn(
                f"The plate is {height:.1f} inches high, which is more than a page. For a "
                f"shorter one, choose the panels with {spelled('panels')}, or save it in pages, "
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
        marks: Mapping[Any, Any] | None = None,
        panels: Sequence[str] | Mapping[str, Any] | None = None,
        style: str | None = None,
        at: Mapping[str, Any] | None = None,
        dpi: int | None = None,
    ) -> str:
        """Save the plate as a PDF, on as many of a journal's pages as it needs.

        Parameters
        ----------
        path : str or path
        by, marks, panels, style, at : as for `plot`
        dpi : int, optional
            That of any rasterised points.

        Returns
        -------
        str
            The caption, which says which diagram has which letter.
        """
        from hotpot.output.figures.plate import draw_plate, in_pages
        from hotpot.output.figures.style import offscreen, save_pages

        every, marking, marks_style = self._panels(by, marks, panels, style, at, {})
        pages = [
            draw_plate(offscreen(), own, marking, marks_style, None) for own in in_pages(every)
        ]
        save_pages([page.figure for page in pages], path, dpi)
        return " ".join(page.caption for page in pages)

    def _panels(
        self, by: Any, marks: Any, panels: Any, style: str | None, at: Any, given: dict[str, Any]
    ) -> tuple[list["Panel"], Marking | None, str]:
        from hotpot.jobs.plating import Wishes, panels_of

        frame = {name: getattr(self.job, name) for name in names_of(Framed)}
        frame |= {name: own for name, own in given.items() if own is not None}
        if by is None and len(self) == 1 and next(iter(self)) not in self._drawable:
            [(name, scheme)] = self.predictions.items()
            by = name if len(np.unique(scheme.rows.codes)) <= MOST_NAMES else None
        wishes = Wishes(self._by(by), marks, panels, style, at, frame)
        return panels_of(self._drawable, self.source, wishes)

    def _added(self) -> dict[str, Array | CodedColumn]:
        """Return each diagram's columns: its classes, reasons and prepared values."""
        added: dict[str, Array | CodedColumn] = {}
        for name, each in self.predictions.items():
            added |= {name: each.classes, f"{name} reason": each.rows.reasons.column}
            if each.model.rule.plane.own.meanings.cautions or each.rows.cautions:
                added[f"{name} caution"] = each.cautions
            added |= {f"{name} {what}": values for what, values in each.certainty().items()}
            added |= {f"{name} {what}": values for what, values in each.values().items()}
            for own in each.on_diagrams:
                if own.model.name not in self:
                    added[own.model.name] = own.classes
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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table with the classes beside it, as ``hotpot classify -o`` does.

        Parameters
        ----------
        path : str or path
            Its ending gives the format. The table must have come from `hotpot.read_table`.
        """
        if not isinstance(self.source, FileSource):
            raise InputError("Only a table that was read from a file is saved: use to_pandas.")
        save_copy(self.table(), Path(path))

    def table(self) -> Copy:
        located = [own for each in self.predictions.values() for own in each.located]
        return copy_of_rows(self.source, self._added(), located)

    def _tables(self) -> dict[str, list[list[str]]]:
        groups = self._groups(self.job.by)
        groups = None if groups and len(groups.classes) > _MOST_PRINTED else groups
        return {name: counted(each, groups).cells() for name, each in self.predictions.items()}

    @property
    def _opening(self) -> list[str]:
        left_out = Reasons(self.source.count, self.source.unwanted).notes()
        return [f"Read {rows_text(self.source.count)}.", *self.source.notes(), *left_out]

    def sections(self) -> Sections:
        sections, (own, common) = {}, told(self.predictions)
        for name, cells in self._tables().items():
            sections[f"{name}: rows in each field"] = cells
            sections[f"{name}: what was done"] = [[printable(note)] for note in own[name]]
        reasons = {name: each.rows.reasons for name, each in self.predictions.items()}
        return sections | {
            "Rows": [[printable(line)] for line in (*self._opening, *common, *self._passed_over)],
            "Rows with no class": lines_by_reason(reasons, self.source.lines),
        }

    def __repr__(self) -> str:
        sections, (own, common) = [list(map(printable, self._opening))], told(self.predictions)
        notes = {name: [f"  {printable(note)}" for note in own[name]] for name in self}
        if len(self) > _MOST_IN_FULL and not self.job.diagrams and self.job.by is None:
            counts = self._counted(None).items()
            sections.append([line for n, each in counts for line in each.in_brief(n) + notes[n]])
            common = [*common, f"For intervals, name the diagrams with {spelled('diagrams')}."]
        else:
            for name, (header, *rows) in self._tables().items():
                cells = [[printable(name), *header[1:]], *([f"  {a}", *rest] for a, *rest in rows)]
                sections.append([*aligned_lines(cells, are_numbers=True), *notes[name]])
        sections.append(list(map(printable, [*common, *self._passed_over])))
        return "\n\n".join("\n".join(lines) for lines in sections if lines)
