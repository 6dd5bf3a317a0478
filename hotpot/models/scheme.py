"""A scheme, as users see it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from hotpot.data.codes import looked_up
from hotpot.data.columns import to_classify, where
from hotpot.data.features import facing
from hotpot.data.following import follow
from hotpot.data.planning import TableReader
from hotpot.data.sources import as_source
from hotpot.measuring.wording import aligned_lines, printable
from hotpot.models.model import Model, Path
from hotpot.models.records import of_scheme
from hotpot.output.export import export
from hotpot.output.export.program import Export
from hotpot.output.export.reading import Exported
from hotpot.output.preparation import preparation_lines
from hotpot.output.presentation import Presentation
from hotpot.rules import NO_CLASS, pointing
from hotpot.rules.procedure import Procedure, diagram_in
from hotpot_core import InputError, Scheme
from hotpot_core.arrays import Array


@dataclass(frozen=True, eq=False, repr=False)
class SchemeModel:
    """One final class from several diagrams, as `hotpot.get_diagram` returns a scheme.

    It has no plane of its own: `hotpot.classify` draws its diagrams, marked by its classes.
    """

    name: str
    rule: Procedure
    presentation: Presentation
    #: By name, the diagrams that its steps test.
    diagrams: Mapping[str, Model]

    @classmethod
    def of(cls, scheme: Scheme) -> "SchemeModel":
        procedure, presentation, records = of_scheme(scheme)
        diagrams = {name: Model.of_record(record) for name, record in records.items()}
        return cls(scheme.name, procedure, presentation, diagrams)

    @property
    def classes(self) -> Array:
        """The labels, sorted."""
        return self.rule.classes.copy()

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that a table must have, or be able to give."""
        return self.rule.plane.columns

    @property
    def citation(self) -> str:
        return self.presentation.citation

    @property
    def field_order(self) -> tuple[int, ...]:
        return self.presentation.order

    def with_columns(self, names: Mapping[str, str]) -> "SchemeModel":
        """As for `Model.with_columns`."""
        plane = pointing.with_known_columns(self.rule.plane, names)
        return replace(self, rule=replace(self.rule, plane=plane))

    def as_is(self) -> "SchemeModel":
        raise InputError(f"The scheme {self.name} is its conditions, so it cannot do without them.")

    def predict(self, X: Any) -> Array:
        """Return each row's class. A row that has none is an error that gives the reason."""
        source = facing(as_source(X), self.rule.plane)
        rows = follow(self.rule, TableReader(source))
        if not rows.has_class.all():
            row = int((rows.codes == NO_CLASS).argmax())
            reason = rows.reasons.sentences[rows.reasons.codes[row]]
            raise InputError(
                f"There is no class {where(row, source.lines)}: {reason}.{to_classify()}"
            )
        return looked_up(self.rule.classes, rows.codes)

    def export(self, to: str, X: Any = None, **options: Any) -> str:
        """As for `Model.export`, in Python, R or SQL."""
        return self.as_export(to, X, options.pop("probability", False), options).text

    def save_workbook(self, path: Path, X: Any = None) -> None:
        """As for `Model.save_workbook`. The chart is of its first diagram."""
        from hotpot.output.workbook import About, save_workbook
        from hotpot.output.workbook.chart import Charted

        exported = self._exported(X)
        drawn = (
            Charted(name, each.rule, each.presentation) for name, each in self.diagrams.items()
        )
        text = "\n\n".join(map(repr, (self, *self.diagrams.values())))
        save_workbook(path, exported, None, About(text, next(drawn, None)))

    def as_export(self, to: str, X: Any, probability: bool, options: dict[str, Any]) -> Export:
        if probability:
            raise InputError(f"The scheme {self.name} has no probabilities.")
        return export(to, self._exported(X), None, **options)

    def _exported(self, X: Any) -> Exported:
        return Exported(self.rule, (), None if X is None else as_source(X))

    def __repr__(self) -> str:
        def words(label: str) -> str:
            return printable(f"as in {name}" if (name := diagram_in(label)) else label)

        plane, about = self.rule.plane, self.presentation
        steps = [
            (words(label), f"if {printable(text)}") for label, text in plane.own.meanings.steps
        ]
        lines = aligned_lines([*steps, (words(self.rule.otherwise), "otherwise")])
        sources = map(printable, filter(None, (about.citation, about.conditions)))
        return "\n".join([printable(self.name), *lines, *preparation_lines(plane), *sources])
