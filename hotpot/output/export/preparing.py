"""The steps that prepare a table's quantities and try conditions, as `data.preparing` does."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy as sp

from hotpot.data.recipes import (
    Condition,
    Converted,
    ConvertedByRow,
    HasClass,
    Measured,
    Parts,
    Recalculated,
    Recipe,
    Way,
    Worked,
)
from hotpot.output.export.cells import CellSteps, Value
from hotpot.output.export.steps import Number, Steps, Truth
from hotpot.output.export.wholes import WholeSteps
from hotpot.output.notation.writer import Code
from hotpot.rules.conditions import SLACK, is_exact, parse_test
from hotpot.rules.formulas import KEPT_DIGITS, has_difference
from hotpot.rules.names import Feature, in_words, parse_feature, symbol
from hotpot.rules.sums import LEAST_SIZE
from hotpot.units.conversions import SAME
from hotpot_core import Column

#: A formula that is no longer than this is repeated in its rounding, and has no step of its own.
_SHORT = 40


class RowVerdict(NamedTuple):
    holds: Truth
    fails: Truth
    #: Where one of its values is open.
    is_open: Truth
    #: Whether the table lacks some of its values altogether.
    is_partial: bool


class PreparationSteps:
    def __init__(self, steps: Steps, cells: CellSteps) -> None:
        self.steps, self.writer, self.cells = steps, steps.writer, cells
        #: By quantity, its range in the rows that a rule was fitted to.
        self.usual: dict[str, tuple[float, ...]] = {}
        #: For one formula: the ways without which no row has a class. They are tested once, at
        #: its start, and not wherever they are used. Then what those tests are.
        self.essential: set[Way] = set()
        self.tested_first: list[Truth] = []
        self._values: dict[Way, Value] = {}
        self._wholes: dict[Parts, WholeSteps] = {}

    def value(self, way: Way) -> Value:
        if way not in self._values:
            self._values[way] = self._value(way)
        return self._values[way]

    def whole(self, parts: Parts) -> WholeSteps:
        if parts not in self._wholes:
            members = {name: self.value(way) for name, way in parts.members}
            self._wholes[parts] = WholeSteps(self.steps, parts, members)
        return self._wholes[parts]

    def tested(self, title: str, value: Code, test: Truth, is_essential: bool) -> Number:
        """Return a step that has a value only where a test holds."""
        if not is_essential:
            found = self.steps.only_if(test, value)
            return found and self.steps.named(title, found)
        self.tested_first.append(test)
        self.steps.certain.add(named := self.steps.named(title, value))
        return named

    def _value(self, way: Way) -> Value:
        steps = self.steps
        match way:
            case Measured():
                return self._measured(way)
            case Converted():
                given = self.value(way.given)
                found = given.number and self._converted(given.number, way.formula)
                return given._replace(
                    number=found and steps.named(f"{way.name} in {way.unit}", found)
                )
            case ConvertedByRow():
                given = self.value(way.given)
                each = self.cells.units(way) if given.number else []
                found = steps.chosen(
                    (rows, given.number and self._converted(given.number, formula))
                    for rows, formula in each
                )
                found = found and steps.named(f"{way.given.name} in {way.unit}", found)
                # A unit that the table has not shown may yet convert.
                is_new = steps.all_of([steps.has(given.number), steps.no(steps.has(found))])
                self.cells.unfollowed[f"{way.header_of_units} has no unit that is known here"] = (
                    is_new
                )
                return Value(found, steps.any_of([given.is_open, is_new]))
            case Worked():
                return self._worked(way)
            case Recipe():
                return self._first_possible(way)
            case Recalculated():
                return self.whole(way.parts).value(way.name)

    def _measured(self, way: Measured) -> Value:
        usual = self.usual.get(way.name, ())
        if way.words:
            return self.cells.of_words(way)
        if not (way in self.essential and self.cells.is_as_it_stands(way)):
            return self.cells.of_numbers(way, usual)
        number, has_one = self.cells.number(way.place)
        test = self.steps.all_of([has_one, self.cells.is_no_code(way, number, usual)])
        return Value(self.tested(way.name, number, test, True))

    def _formula(self, title: str, formula: Feature, columns: Sequence[Code]) -> Code:
        """As `formulas.evaluated`, and then `formulas.tidied`."""
        writer = self.writer
        writer.variables = {symbol(place): each for place, each in enumerate(columns)}
        value = (writer.of_columns if has_difference(formula) else writer.write)(formula.expr)
        value = value if len(value.text) <= _SHORT else self.steps.named(title, value)
        size = writer.add([writer.call("Abs", value), writer.number(LEAST_SIZE)])
        places = writer.sum(
            [(False, writer.number(KEPT_DIGITS)), (True, writer.call("log10", size))]
        )
        return writer.rounded(value, writer.call("floor", places))

    def _converted(self, value: Code, formula: str) -> Code:
        if formula == SAME:
            return value
        return self._formula("converted", parse_feature(formula), [value])

    def _worked(self, way: Worked) -> Value:
        steps, inputs, title = self.steps, list(map(self.value, way.inputs)), in_words(way.text)
        is_open = steps.any_of(each.is_open for each in inputs)
        columns = [each.number or Code(self.writer.missing) for each in inputs]
        formula = parse_feature(way.text)
        found: Number = self._formula(f"{title}, unrounded", formula, columns)
        if formula.expr.has(sp.Piecewise):  # which would take a missing value for a test that fails
            found = steps.only_if(steps.no(is_open), found)
        is_impossible = steps.any_of(each.is_impossible for each in inputs)
        return Value(found and steps.named(title, found), is_open, is_impossible)

    def _first_possible(self, recipe: Recipe) -> Value:
        steps, name = self.steps, recipe.column.name.lstrip("_")
        values = list(map(self.value, recipe.ways))
        if recipe in self.essential and (only := values[0].number) in steps.certain:
            assert only
            return Value(self.tested(name, only, self._is_possible(only, recipe.column), True))
        found: Number = None
        is_open: Truth = False
        for value in reversed(values):  # a way that is open is not passed over
            is_possible = self._is_possible(value.number, recipe.column)
            if found is None:
                found, is_open = steps.only_if(is_possible, value.number), value.is_open
                continue
            is_possible = steps.has(value.number) if is_possible is True else is_possible
            found = steps.chosen([(is_possible, value.number), (value.is_open, None)], found)
            is_open = steps.any_of([value.is_open, is_open])
        found = found and steps.named(name, found)
        is_missing = steps.no(steps.has(found))
        is_open = steps.all_of([is_missing, is_open]) if values[1:] else is_open
        was_given = [each.is_impossible for each in values]
        was_given += [steps.has(each.number) for each in values if each.number != found]
        is_impossible = steps.all_of([is_missing, steps.any_of(was_given)])
        return Value(found, steps.test(f"{name} is no plain number", is_open), is_impossible)

    def _is_possible(self, value: Number, column: Column) -> Truth:
        limits = (">=", column.at_least), (">", column.above), ("<=", column.at_most)
        return self.steps.all_of(
            self.steps.is_so(value, sign, limit) for sign, limit in limits if limit is not None
        )

    # Conditions

    def verdict(self, condition: Condition, has_class: Callable[[HasClass], Value]) -> RowVerdict:
        steps, test = self.steps, parse_test(condition.text)
        inputs = [
            has_class(each)
            if isinstance(each, HasClass)
            else self.value(each)
            if each
            else Value(None)
            for each in condition.inputs
        ]
        given = {symbol(place): each.number for place, each in enumerate(inputs) if each.number}

        def of(expr: sp.Basic) -> tuple[Truth, Truth]:
            if not isinstance(expr, sp.And | sp.Or):
                return self._compared(expr, given)
            holds, fails = zip(*map(of, expr.args), strict=True)
            if isinstance(expr, sp.And):
                return steps.all_of(holds), steps.any_of(fails)
            return steps.any_of(holds), steps.all_of(fails)

        is_open = steps.any_of(each.is_open for each in inputs)
        return RowVerdict(*of(test.expr), is_open, len(given) < len(inputs))

    def _compared(self, comparison: sp.Rel, given: dict[sp.Symbol, Code]) -> tuple[Truth, Truth]:
        """As `conditions.truth`."""
        if not comparison.free_symbols <= given.keys():
            return False, False
        steps, writer = self.steps, self.writer
        writer.variables = dict(given)
        left, low = (writer.write(side) for side in comparison.args)
        high, constant = low, writer.value(comparison.rhs)
        if not is_exact(comparison) and constant is not None:
            low, high = (writer.constant(constant + k * SLACK * abs(constant)) for k in (-1, 1))
        elif not is_exact(comparison):
            slack = writer.multiply([writer.number(SLACK), writer.call("Abs", low)])
            low, high = (writer.sum([(False, low), (is_less, slack)]) for is_less in (True, False))
        more, less = steps.is_so(left, ">", high), steps.is_so(left, "<", low)
        no_more, no_less = steps.is_so(left, "<=", high), steps.is_so(left, ">=", low)
        same = steps.is_so(left, "==", low) if low == high else steps.all_of([no_more, no_less])
        other = steps.any_of([more, less])
        return {
            ">": (more, no_more),
            "<": (less, no_less),
            ">=": (no_less, less),
            "<=": (no_more, more),
            "==": (same, other),
            "!=": (other, same),
        }[comparison.rel_op]
