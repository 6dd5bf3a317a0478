"""The job that takes a model as it stands."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from hotpot.data.choosing import Labelling
from hotpot.data.errors import checked_errors, no_error_for
from hotpot.data.features import facing
from hotpot.data.plain_numbers import score_in
from hotpot.data.planning import TableReader
from hotpot.data.reasons import Reasons
from hotpot.data.selection import Selection
from hotpot.data.sources import Source
from hotpot.jobs.account import account, account_as_dict
from hotpot.jobs.copying import copy_of_rows
from hotpot.jobs.job import ApplyJob, Job
from hotpot.jobs.naming import named_models, plot_keywords, with_units_by_header
from hotpot.jobs.predicting import predicted
from hotpot.jobs.sections import Sections, about_rows, rows_in_fields
from hotpot.measuring.wording import printable
from hotpot.models.evaluation import Evaluation
from hotpot.models.keeping import keeping
from hotpot.models.model import Model
from hotpot.models.scheme import SchemeModel
from hotpot.tables.writing import CodedColumn, Copy
from hotpot_core.arrays import Array


class Applied:
    """A model beside a table. Labels are read only for what needs them."""

    def __init__(self, job: ApplyJob, source: Source) -> None:
        is_score = isinstance(job.versus, str) and source.has(job.versus.removeprefix("-"))
        self.score: str | None = job.versus if is_score else None
        rivals = [] if job.versus is None or is_score else [job.versus]
        self.model, *others = named_models([job.model, *rivals, *job.overlay], job)
        self.job, self.source = job, with_units_by_header(source, [self.model.rule.plane])
        self.rivals, self.overlay = others[: len(rivals)], others[len(rivals) :]

    @property
    def _is_fitted(self) -> bool:
        return self.model.learned.findings is not None

    @cached_property
    def selection(self) -> Selection:
        """The complete rows, with labels if they are named or a fitted model's are there."""
        labelling = Labelling.IF_FOUND if self._is_fitted else Labelling.AS_GIVEN
        return self.model.select(self.source, self.job, labelling)

    @cached_property
    def labelled(self) -> Selection:
        return self.model.select(self.source, replace(self.job, errors=None), Labelling.NEEDED)

    def _scored(self, model: Model, selection: Selection) -> Evaluation:
        return model.evaluate_selection(selection, self.job.positive, self.job.prevalence)

    @cached_property
    def evaluation(self) -> Evaluation:
        return self._scored(self.model, self.labelled)

    def _gains(self) -> list[tuple[str, Any]]:
        def gain(rival: Model) -> Any:
            selection = rival.select(self.source, self.job, Labelling.NEEDED)
            return self.evaluation.versus(self._scored(rival, selection))

        if self.score:
            return [
                (self.score, self.evaluation.versus(score_in(self.labelled.source, self.score)))
            ]
        return [(rival.name, gain(rival)) for rival in self.rivals]

    def text(self) -> str:
        sections = ["\n".join(account(self.labelled)), str(self.evaluation)]
        sections += [
            f"Its gain over {printable(name)}, on the same rows\n{gain}"
            for name, gain in self._gains()
        ]
        return "\n\n".join(sections)

    def to_dict(self) -> dict[str, Any]:
        document = account_as_dict(self.labelled) | self.evaluation.to_dict()
        for _, gain in self._gains():
            document["versus"] = gain.to_dict()
        return document

    @property
    def is_scored(self) -> bool:
        """Whether there are labels to score by. A region needs some of its own class among them."""
        rule = self.model.rule
        return self.selection.labels is not None and (
            rule.enclosed is None or rule.codes[0] in self.selection.rows.codes
        )

    def sections(self) -> Sections:
        model, selection = self.model, self.selection
        remarks = model.learned.cautions(model.rule, selection.rows.coordinates)
        sections = {}
        if self.is_scored:
            sections = self.evaluation.tables()
            sections |= {f"Its gain over {printable(n)}": gain.cells() for n, gain in self._gains()}
            remarks += self.evaluation.prevalence_notes()
        if not self.is_scored or model.rule.enclosed is not None:
            sections["Rows in each field"] = rows_in_fields(model, selection)
        return sections | about_rows(selection, remarks)

    def plot(self, ax: Any) -> Any:
        keywords = plot_keywords(self.job, self.overlay)
        return self.model.plot(self.selection, ax=ax, band=self.job.band, **keywords)

    def table(self) -> tuple[Copy, list[str]]:
        """Return the table with predictions added, and a sentence on each thing to know of them."""
        return predicted_table(self.model, self.source, self.job)


def predicted_table(model: Model | SchemeModel, source: Source, job: Job) -> tuple[Copy, list[str]]:
    plane = model.rule.plane
    source = facing(source, plane, job.features)
    source = keeping(source, job.where, {model.name: model.rule}, job.errors)
    reader = TableReader(source, checked_errors(job.errors, source, [plane]))
    found = predicted(model, reader, job.features)
    if reader.errors and found.chances is None:
        raise no_error_for(reader.errors, plane)
    added: dict[str, Array | CodedColumn] = {"prediction": found.classes, **found.certainty()}
    reasons, is_fitted = found.rows.reasons, isinstance(model, Model) and model.learned.findings
    if not reasons.are_all_gaps or (reasons.sentences and not is_fitted):
        added["reason"] = reasons.column
    if found.rows.cautions:
        added["caution"] = found.cautions
    return copy_of_rows(source, added, found.located), [
        *source.notes(),
        *Reasons(source.count, source.unwanted).notes(),
        *found.notes(),
    ]
