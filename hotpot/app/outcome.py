"""A job that has been run, with what made it and what can be downloaded of it."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import ceil
from pathlib import Path
from typing import NamedTuple

from hotpot.app.choices import TASKS, WIDTHS, Choices, PageJob
from hotpot.app.wording import TITLES, value_text
from hotpot.jobs import ApplyJob, ClassifyJob, run
from hotpot.jobs.applying import Applied
from hotpot.jobs.classification import Classification
from hotpot.jobs.study import Study
from hotpot.models.evaluation import Evaluation
from hotpot.models.learned import LearnedClasses
from hotpot.models.model import Model, as_model
from hotpot.models.records import installed_diagram
from hotpot.models.scheme import SchemeModel
from hotpot.options.declaring import chosen
from hotpot.output.report import remarks
from hotpot.tables.writing import Copy, encode
from hotpot_core import HotpotError
from hotpot_core.arrays import Pair

_SCREEN_DPI, PRINT_DPI, _ROC_DPI = 150, 300, 200
#: In inches, the side of one ROC curve's panel; and how many stand in a row.
_ROC_SIDE, _ROCS_IN_A_ROW = 4.2, 3
#: Of one panel with its labels, as a share of its width.
_HEIGHT = 0.9
_LANGUAGES = {
    "latex": ("tex", "LaTeX"),
    "python": ("py", "Python"),
    "r": ("R", "R"),
    "sql": ("sql", "SQL"),
}


class Download(NamedTuple):
    #: The row of buttons that it is in, and its own button's text.
    row: str
    title: str
    #: Given a path with the file's name, it writes there or else returns the content.
    make: Callable[[Path], bytes | str | None]


def described(choices: Choices) -> dict[str, str]:
    """Return all that a result depends on, by its title. Equal descriptions mean equal jobs."""
    table, job = choices.table, choices.job()
    found = {"Table": table.upload.name if table else "none", "Job": TASKS[choices["task"]]}
    if choices["task"] == "score" and choices.rule:
        found["Rule"] = f"{choices.rule.model.name}, {choices.rule.origin}"
    if choices.is_learning:
        found[TITLES["boundary"]] = choices.shape
    if choices["width"]:
        found["Width"] = choices["width"]
    options = chosen(job) | chosen(choices.reading())
    return found | {TITLES[name]: value_text(value) for name, value in options.items()}


def _change(title: str, before: str | None, now: str | None) -> str:
    if before is None or now is None:
        return f"{title}: {f'now {now}' if now else f'no longer {before}'}."
    return f"{title}: it was {before}, and is now {now}."


class Outcome:
    def __init__(self, choices: Choices) -> None:
        assert choices.table
        self.choices, self.table, self.made_from = choices, choices.table, described(choices)
        self.job: PageJob = choices.job()
        self.result: Study | Applied | Classification = run(self.job, self.table.source)
        self.sections = {title: rows for title, rows in self.result.sections().items() if rows}
        self.caption, self.size = "", self._size()
        self.png = _content(partial(self._figure, dpi=_SCREEN_DPI), "figure.png")
        self.warnings: list[str] = []
        #: The rule, unless there are several diagrams, with its heading, equation and remarks.
        self.model: Model | None = None
        if not isinstance(self.result, Classification):
            self.model = self.result.model
        elif len(self.result) == 1:
            [only] = self.result.models.values()
            self.model = only if isinstance(only, Model) else None
        if self.model:
            printed = self._printed(self.model)
            self.heading, self.remarks = remarks(printed.record())
            self.equation = printed.html()
        self.downloads = self._downloads()

    def _printed(self, model: Model) -> Model:
        """A typed unit is not in its column's name, so a rule in that name would be misread."""
        if isinstance(self.result, Study) or not self.table.source.reading.units:
            return model
        if isinstance(self.job, ApplyJob):
            return as_model(self.job.model)
        published = Model.of_record(installed_diagram(model.name))
        return published.as_is() if self.choices["as_is"] else published

    def _size(self) -> Pair | None:
        """A plate is two columns wide, or one for a lone panel, unless it is told otherwise."""
        width, narrow = WIDTHS.get(self.choices["width"]), min(WIDTHS.values())
        count = self.result.panel_count if isinstance(self.result, Classification) else 1
        if not width or (count > 1 and width > narrow):
            return None
        return width, round(width * _HEIGHT * count, 2)

    def changes(self, now: Choices) -> list[str]:
        """Say how some choices differ from those that made it."""
        made, wanted = self.made_from, described(now)
        found = [
            _change(title, made.get(title), wanted.get(title))
            for title in made | wanted
            if made.get(title) != wanted.get(title)
        ]
        if now.table and now.table.upload != self.table.upload and made["Table"] == wanted["Table"]:
            found.insert(0, f"Table: {made['Table']} has been opened anew.")
        if not found and now["task"] == "score" and now.rule is not self.choices.rule:
            found.append("Rule: it has been fitted or opened anew.")
        return found

    def cautions(self) -> list[str]:
        """Return what must be seen before the result is read."""
        found, result, rule = list(self.warnings), self.result, self.choices.rule
        found += [
            f"Column {header!r} is taken as {name} itself, though by its name it holds {other}."
            for name, header, other in self.choices.unlikely_matches()
        ]
        if isinstance(result, Classification):
            each = ((name, own.rows) for name, own in result.predictions.items())
            found += [
                f"{name} classes none of the rows. {' '.join(rows.reasons.notes()[:1])}"
                for name, rows in each
                if not rows.has_class.any()
            ]
        elif isinstance(result, Applied) and rule:
            if rule.training == self.table.identity:
                found.append("These are the rows that the rule was fitted to, so they flatter it.")
            if result.selection.labels is None and isinstance(rule.model.learned, LearnedClasses):
                found.append(
                    "The rule is not scored on this file, as no column is known to hold the true "
                    f"classes. If one does, choose it under “{TITLES['label']}”."
                )
        return found

    @property
    def evaluation(self) -> Evaluation | None:
        """The scores, if they have an ROC curve."""
        if not (self.model and isinstance(self.model.learned, LearnedClasses)):
            return None
        if isinstance(self.result, Study):
            return self.result.held_out
        return (
            self.result.evaluation
            if isinstance(self.result, Applied) and self.result.is_scored
            else None
        )

    def file(self, name: str) -> bytes:
        return _content(self.downloads[name].make, name)

    def _downloads(self) -> dict[str, Download]:
        found = {
            f"figure.{form}": Download("Figure", form.upper(), self._figure)
            for form in ("png", "pdf", "svg")
        }
        if self.evaluation:
            found |= {
                f"roc.{form}": Download("ROC curve", form.upper(), self._roc)
                for form in ("png", "pdf")
            }
        for form, title in (("csv", "CSV"), ("xlsx", "Excel")):
            found[f"classified.{form}"] = Download(
                "Table", title, lambda path: encode(self._copy(), path)
            )
        rule: Model | SchemeModel | None = self.model
        if isinstance(self.result, Classification) and len(self.result) == 1:
            [rule] = self.result.models.values()
        if not rule:
            return found
        if model := self.model:
            # One's own rule is saved as it was opened, without this table's names for its columns.
            saved = self.job.model if isinstance(self.job, ApplyJob) else model
            found["model.json"] = Download("Model", "JSON", saved.save)
        found |= self._exports(rule, "Rule", probability=False)
        save = partial(rule.save_workbook, X=self.table.source)
        found["rule.xlsx"] = Download("Rule", "Excel workbook", save)
        if model:
            with suppress(HotpotError):  # it is offered only for a rule that is a gate
                gate = model.export("gatingml")
                found["gate.xml"] = Download("Rule", "Gating-ML", lambda _: gate)
            if all(region.computed for region in model.rule.regions):
                found["rule.toml"] = Download(
                    "Rule", "Diagram's file", lambda _: model.export("toml")
                )
            if isinstance(model.learned, LearnedClasses):
                found |= self._exports(model, "Probability", probability=True)
        return found

    def _exports(
        self, rule: Model | SchemeModel, row: str, probability: bool
    ) -> dict[str, Download]:
        def export(to: str, _: Path) -> str:
            # A rule that was fitted to this table has its columns already.
            needs_table = to != "latex" and not isinstance(self.result, Study)
            table = self.table.source if needs_table else None
            own = self._printed(rule) if to == "latex" and isinstance(rule, Model) else rule
            return own.export(to, table, probability=probability)

        return {
            f"{row.lower()}.{suffix}": Download(row, title, partial(export, to))
            for to, (suffix, title) in _LANGUAGES.items()
            if to != "latex" or isinstance(rule, Model)
        }

    def _copy(self) -> Copy:
        return (
            self.result.table()
            if isinstance(self.result, Classification)
            else self.result.table()[0]
        )

    def _figure(self, path: Path, dpi: int = PRINT_DPI) -> None:
        from hotpot.output.figures.style import offscreen, save_figure

        job, figure = self.job, offscreen(self.size)
        if not isinstance(self.result, Classification):
            self.caption = self.result.plot(figure.add_subplot()).caption
            save_figure(figure, path, dpi)
            return
        assert isinstance(job, ClassifyJob)
        looks = {name: getattr(job, name) for name in ("by", "marks", "panels", "style", "at")}
        if path.suffix == ".pdf" and not self.size:
            self.result.save_pages(path, **looks)
        else:
            plate = self.result.plot(figure=figure, size=self.size, **looks)
            self.caption = plate.caption
            # One panel is only a column wide.
            save_figure(figure, path, PRINT_DPI if len(plate.panels) == 1 else dpi)

    def _roc(self, path: Path) -> None:
        """With no positive class, each class that the rows have gets a panel."""
        from hotpot.output.figures.style import offscreen, save_figure

        result = self.evaluation
        assert result
        labels = [result.positive]
        if result.positive is None:
            labels = result.classes[result.confusion.sum(axis=1) > 0].tolist()
        across = min(len(labels), _ROCS_IN_A_ROW)
        down = ceil(len(labels) / across)
        figure = offscreen((across * _ROC_SIDE, down * _ROC_SIDE))
        for number, label in enumerate(labels, 1):
            result[label].plot_roc(figure.add_subplot(down, across, number))
        save_figure(figure, path, _ROC_DPI)


def _content(make: Callable[[Path], bytes | str | None], name: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        made = make(path := Path(folder) / name)
        if isinstance(made, str):
            return made.rstrip("\n").encode() + b"\n"
        return path.read_bytes() if made is None else made
