"""What comes of a job that learns a rule."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hotpot.data.selection import Selection
from hotpot.jobs.account import account, account_as_dict
from hotpot.jobs.applying import Applied
from hotpot.jobs.copying import copy_with
from hotpot.jobs.job import ApplyJob, EncloseJob, FitJob
from hotpot.jobs.lesson import Lesson, lesson_on
from hotpot.jobs.naming import plot_keywords
from hotpot.jobs.sections import Sections, about_rows, rows_in_fields
from hotpot.measuring.paired import Paired
from hotpot.measuring.wording import aligned_lines, printable, share
from hotpot.models.evaluation import Evaluation
from hotpot.models.model import Model
from hotpot.models.uncertainty import Uncertainty
from hotpot.output.report import training_figures
from hotpot.output.saved.writing import open_ended
from hotpot.rules import NO_CLASS
from hotpot.tables.writing import CodedColumn, Copy
from hotpot_core import InputError


@dataclass(frozen=True, eq=False)
class Study:
    job: FitJob | EncloseJob
    selection: Selection
    model: Model
    overlay: list[Model]
    uncertainty: Uncertainty | None = None
    #: The cross-validated result, or why there is none though it was asked for.
    held_out: Evaluation | None = None
    why_not_held_out: str = ""
    #: Lines that set the rule beside each feature alone.
    alone: list[str] = field(default_factory=list)
    #: The held-out result beside an existing score.
    gain: Paired | None = None

    def plot(self, ax: Any) -> Any:
        band = self.uncertainty.level if self.uncertainty else None
        keywords, rows = plot_keywords(self.job, self.overlay), None
        if self._has_other_classes:  # which the region was not fitted to, but is meant for
            has_class = self.model.rule.classify(self.selection.rows.coordinates) != NO_CLASS
            rows = replace(self.selection.only(has_class), labels=None)
        elif self.job.by is not None:
            rows = self.selection
        return self.model.plot(rows, ax=ax, band=band, **keywords | {"by": self.marked_by})

    @property
    def marked_by(self) -> Any:
        is_by_label = self.job.by is None and self._has_other_classes
        return self.selection.label if is_by_label else self.job.by

    @property
    def _has_other_classes(self) -> bool:
        return isinstance(self.job, EncloseJob) and len(self.selection.rows.classes) > 1

    def table(self) -> tuple[Copy, list[str]]:
        return Applied(ApplyJob(model=self.model), self.selection.source).table()

    def plot_roc(self, ax: Any) -> Any:
        """Draw the held-out rows if there are any, and else the training rows."""
        return (self.held_out or self.model).plot_roc(ax=ax)

    def plot_calibration(self, ax: Any) -> Any:
        return (self.held_out or self.model).plot_calibration(ax=ax)

    def require_held_out(self) -> Evaluation:
        if not self.held_out:
            raise InputError(self.why_not_held_out)
        return self.held_out

    def held_out_table(self) -> Copy:
        """Return the table with each fitted row's held-out prediction, and its probabilities."""
        result, selection = self.require_held_out(), self.selection
        codes = result.outcomes.predicted[result.given]
        added: dict[str, Any] = {"prediction": CodedColumn(codes, result.called.tolist())}
        each = zip(result.classes.tolist(), np.asarray(result.probabilities).T, strict=True)
        added |= {f"probability of {label}": chances.round(6) for label, chances in each}
        return copy_with(selection.source, added, selection.rows.lines, selection.places)

    def text(self, is_full: bool = False) -> str:
        model, uncertainty, held_out = self.model, self.uncertainty, self.held_out
        sections = ["\n".join(account(self.selection))]
        sections.append(model.report(self.job.level) if is_full else str(model))
        if uncertainty and not is_full:
            sections.append(str(uncertainty))
            if any(step.params for step in uncertainty.steps):
                sections.append(uncertainty.latex())
        if held_out and (is_full or held_out.prevalence or held_out.has_grey_zone):
            sections.append(f"Cross-validation: {held_out}")
        elif table := self.figures():
            sections.append("\n".join(aligned_lines(table) + self._fold_notes()))
        sections += [f"{title}\n{self.gain}" for title in self._gains()]
        if self._has_other_classes:
            counts = aligned_lines(rows_in_fields(model, self.selection), are_numbers=True)
            sections.append("\n".join(counts))
        sections += ["\n".join(self.alone), "\n".join(model.hints())]
        return "\n\n".join(filter(None, sections))

    def _gains(self) -> Sections:
        if not (self.gain and isinstance(self.job, FitJob)):
            return {}
        return {f"Its held-out gain over {printable(self.job.versus)}": self.gain.cells()}

    def sections(self) -> Sections:
        sections = {"Scores": self.figures()} | self._gains()
        if self.uncertainty:
            heading = f"Error bars: {100 * self.uncertainty.level:g}% intervals"
            sections[heading] = self.uncertainty.cells()
        if isinstance(self.job, EncloseJob):
            sections["Rows inside and outside"] = rows_in_fields(self.model, self.selection)
        remarks = self._fold_notes() + self.model.hints()
        if not self.held_out:
            return sections | about_rows(self.selection, remarks)
        remarks += self.held_out.prevalence_notes()
        return sections | about_rows(self.selection, remarks) | self.held_out.tables()

    def lesson(self) -> Lesson:
        rule = self.model.rule
        code = rule.codes[0] if rule.positive is None else rule.positive
        return lesson_on(self.selection.rows, rule.axes, code)

    def figures(self) -> list[list[str]]:
        """Return the headline scores, each with its name."""
        if isinstance(self.job, EncloseJob):
            return []
        model, findings, table = self.model, self.model.learned.found("scores"), []
        figures, measures = training_figures(model.rule, findings), ["accuracy"]
        if findings.two_targets:
            measures = ["undecided", *(each.measure for each in findings.two_targets)]
        elif target := findings.target:
            measures += [target.measure, target.opposite]
        elif model.positive is not None:
            measures += ["sensitivity", "specificity"]
        whose = dict.fromkeys(measures[1:], f"  for {printable(model.positive)}") | {
            measures[0]: ""
        }
        if self.why_not_held_out:
            table.append(
                [f"cross-validated {measures[0]}", f"not available. {self.why_not_held_out}"]
            )
        elif held_out := self.held_out:
            table += [[f"cross-validated {m}", held_out.stated(m) + whose[m]] for m in measures]
            table[0][1] += ", with its 95% interval"
            if held_out.repeats > 1:
                table[0][1] += f"; mean of {held_out.repeats} repeats"
        table += [[f"training {m}", share(figures[m]) + whose[m]] for m in measures if m in figures]
        baseline = "majority class".ljust(len("cross-validated accuracy"))
        return table if findings.two_targets else [*table, [baseline, share(figures["majority"])]]

    def _fold_notes(self) -> list[str]:
        return self.held_out.fold_notes() if self.held_out else []

    def to_dict(self) -> dict[str, Any]:
        model, uncertainty = self.model, self.uncertainty
        findings = model.learned.found("scores")
        steps = [
            {"label": s.label, "boundary": s.boundary.name, "angle": s.angle, "params": s.params}
            for s in model.steps
        ]
        for step, found in zip(steps, uncertainty.steps if uncertainty else (), strict=False):
            step["intervals"] = {name: open_ended(ends) for name, ends in found.params.items()}
            for name, ends in found.derived.items():
                step["intervals"][name] = open_ended(ends)
        only = steps[0] if len(steps) == 1 else dict.fromkeys(steps[0])
        document = account_as_dict(self.selection) | {
            "classes": model.classes.tolist(),
            "positive": model.positive,
            "boundary": model.name,
            "learn": ", ".join(dict.fromkeys(findings.learn)),
            "axes": model.axes,
            **{name: value for name, value in only.items() if name not in ("label", "boundary")},
            "steps": steps,
            "equation": model.equation(),
        }
        if uncertainty:
            document |= {
                "level": uncertainty.level,
                "converged": uncertainty.converged,
                "warnings": uncertainty.warnings,
            }
        if isinstance(self.job, EncloseJob):
            return document | {"coverage": self.job.coverage, "share_inside": findings.accuracy}
        return document | {
            **training_figures(model.rule, findings),
            "cv_accuracy": self.held_out and self.held_out.accuracy,
            "cv": self.held_out and self.held_out.to_dict(),
            **({"versus": self.gain.to_dict()} if self.gain else {}),
        }
