"""The one list of steps that every language prints: from a table's cells to the class."""

from collections.abc import Callable
from typing import Any, NamedTuple

from hotpot.output.export.cells import CellSteps
from hotpot.output.export.classes import ClassSteps
from hotpot.output.export.code import CodeWriter
from hotpot.output.export.heads import not_carried, reading_lines
from hotpot.output.export.preparing import PreparationSteps
from hotpot.output.export.probability import Wanted, chances_of
from hotpot.output.export.reading import Further, TableReading
from hotpot.output.export.steps import Steps
from hotpot.output.notation.writer import Code
from hotpot.rules import NO_CLASS, Rule


class Export(NamedTuple):
    text: str
    #: A sentence on each thing that `classify` does and it does not. Its head has them too.
    not_carried: tuple[str, ...] = ()


class Program:
    def __init__(
        self,
        reading: TableReading,
        kind: type[CodeWriter],
        cell: Callable[[int], Code],
        is_one_formula: bool = False,
    ) -> None:
        """``cell`` gives what stands for the column at a place. In one formula, every step is
        written out where it is used."""
        self.reading, self.rule, plan = reading, reading.exported.rule, reading.plan
        self.steps = Steps(kind)
        self.cells = CellSteps(self.steps, reading, cell)
        preparation = PreparationSteps(self.steps, self.cells)
        if plan.plane.is_plain:
            preparation.usual = dict(zip(plan.plane.features, reading.exported.usual, strict=False))
        self.classes = ClassSteps(preparation, reading.further is Further.OF_CAUTIONS)
        if isinstance(self.rule, Rule):
            self.classed = self.classes.of_rule(self.rule, plan, is_one_formula)
        else:
            self.classed = self.classes.of_scheme(self.rule, plan)
        if not kind.has_numbers_as_read:
            self.cells.require_read_alike()

    @property
    def labels(self) -> list[Any]:
        labels = self.rule.classes.tolist()
        return [label if isinstance(label, int | float) else str(label) for label in labels]

    def cases(self) -> tuple[list[tuple[Code, int]], int]:
        """Return each test with its class, of which the first that holds counts; and the rest's."""
        found: list[tuple[Code, int]] = []
        for truth, code in self.classed.cases:
            if truth is True:
                return found, code
            if truth is not False:
                found.append((truth, code))
        return found, self.classed.rest

    def labelled(self, literal: Callable[[Any], str], none: str) -> Code:
        """Return the class as one choice."""
        steps, (cases, rest) = self.steps, self.cases()

        def label(code: int) -> Code:
            return (
                Code(none) if code == NO_CLASS else steps.literal(Code(literal(self.labels[code])))
            )

        found = [(test, label(code)) for test, code in cases]
        return steps.writer.choose(found, label(rest)) if found else label(rest)

    def chances(self, wanted: Wanted) -> list[Code]:
        steps, classed = self.steps, self.classed
        found = chances_of(wanted, steps, classed.coordinates, classed.covariates)
        return [
            steps.only_if(classed.has_place, each) or Code(steps.writer.missing) for each in found
        ]

    @property
    def not_carried(self) -> tuple[str, ...]:
        return tuple(not_carried(self.reading, self.classed.untested))

    def head(self, wanted: Wanted | None = None, further: str = "") -> list[str]:
        """``further`` starts the sentence that lists the columns which are not the rule's own."""
        lines = reading_lines(self.reading, list(self.cells.read), further)
        return [*([wanted.note] if wanted else []), *lines, *self.not_carried]
