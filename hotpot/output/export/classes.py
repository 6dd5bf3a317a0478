"""The steps from prepared quantities to a class, as `data.applying` and `data.following` go."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from hotpot.data.recipes import (
    Condition,
    Converted,
    HasClass,
    Plan,
    Recalculated,
    Recipe,
    Way,
)
from hotpot.output.export.cells import Value
from hotpot.output.export.preparing import PreparationSteps, RowVerdict
from hotpot.output.export.steps import Number, Truth
from hotpot.output.notation.writer import Code
from hotpot.rules import NO_CLASS, Rule
from hotpot.rules.procedure import Procedure, diagram_in


@dataclass
class Classed:
    """A row has the class of the first case that holds, by its place among the rule's classes."""

    cases: list[tuple[Truth, int]] = field(default_factory=list)
    rest: int = NO_CLASS
    #: Why a row may have no class, the most telling first; and why one may be doubted.
    reasons: list[tuple[str, Truth]] = field(default_factory=list)
    cautions: list[tuple[str, Truth]] = field(default_factory=list)
    #: The reasons of exclusions that cannot be tested, or only in part, for lack of a column.
    untested: list[str] = field(default_factory=list)
    is_excluded: Truth = False
    is_open: Truth = False
    #: Where the steps have a row's values right, though it may have no place.
    is_followed: Truth = False
    #: Where a row is a point of the plane, and then what it has there.
    has_place: Truth = False
    features: list[Code] = field(default_factory=list)
    coordinates: list[Code] = field(default_factory=list)
    covariates: list[Code] = field(default_factory=list)


class ClassSteps:
    def __init__(self, preparation: PreparationSteps, has_cautions: bool) -> None:
        self.has_cautions = has_cautions
        self.preparation, self.steps = preparation, preparation.steps
        self.writer = preparation.writer
        self._classed: dict[tuple[Plan, int], Classed] = {}

    def code(self, classed: Classed, title: str) -> Number:
        """Return the class's place among the rule's, counted from 1."""

        def number(code: int) -> Number:
            return None if code == NO_CLASS else self.writer.number(code + 1)

        cases = ((truth, number(code)) for truth, code in classed.cases)
        found = self.steps.chosen(cases, number(classed.rest))
        return found and self.steps.named(title, found)

    # A rule

    def of_rule(self, rule: Rule, plan: Plan, is_one_formula: bool = False) -> Classed:
        if (key := (plan, id(rule.regions))) not in self._classed:
            self._classed[key] = found = Classed()
            # A row with no place may yet have a class, if there is room to follow it.
            tests_first = is_one_formula and not (plan.unplaced and self.writer.has_room)
            self._place(found, plan, tests_first)
            self._divide(found, rule, plan)
        return self._classed[key]

    def _place(self, found: Classed, plan: Plan, tests_first: bool) -> None:
        steps, preparation, plane = self.steps, self.preparation, plan.plane
        ways = {name: way for name in plane.columns if (way := plan.way_to(name))}
        if tests_first:
            preparation.essential.update(e for way in ways.values() for e in self._essential(way))
        values = {name: preparation.value(way) for name, way in ways.items()}
        if plan.parts and not (self.writer.has_room or plane.has_axes or plane.formulas):
            # Shares of a triangle are the same before the parts are recalculated, and shorter.
            members = preparation.whole(plan.parts).members
            values |= members if members.keys() >= values.keys() else {}
        needs = self._needs_of_values(found, plan, values) + self._screen(found, plan)
        found.is_followed = steps.all_of([*preparation.tested_first, steps.no(found.is_open)])
        missing = Code(self.writer.missing)
        columns = {name: value.number or missing for name, value in values.items()}
        for text, definition in zip(plane.features, plane.definitions, strict=True):
            feature = self.writer.feature(definition, columns.__getitem__)
            found.features.append(feature := steps.named(text, feature))
            if text in plane.formulas:
                needs.append(is_known := steps.has(feature))
                found.reasons.append((f"{text} has no finite value", steps.no(is_known)))
        tests = plane.written_needs(found.features, self.writer)
        is_point = steps.all_of(tests if tests_first else map(self.writer.surely, tests))
        found.reasons.append(("a value is zero or negative", steps.no(is_point)))
        each = zip(plane.names, plane.written_coordinates(found.features, self.writer), strict=True)
        found.coordinates = [
            preparation.tested(name, code, is_point, tests_first) or missing for name, code in each
        ]
        found.covariates = [columns[name] for name in plane.covariate_names]
        first = preparation.tested_first if tests_first else []
        found.has_place = steps.test("it has a place", steps.all_of([*first, *needs, is_point]))

    def _essential(self, way: Way) -> list[Way]:
        """Return a way and those of its parts without which it has no value."""
        match way:
            case Recipe(ways=(given,)) | Converted(given=given):
                return [way, *self._essential(given)]
            case Recalculated(parts=parts, name=name):
                is_filled = parts.whole.may_lack_one and self.writer.has_room
                return [] if is_filled else self._essential(dict(parts.members)[name])
        return [way]

    def _needs_of_values(self, found: Classed, plan: Plan, values: dict[str, Value]) -> list[Truth]:
        steps, needs = self.steps, list[Truth]()
        found.is_open = steps.any_of(value.is_open for value in values.values())
        if plan.parts:
            whole = self.preparation.whole(plan.parts)
            found.is_open = steps.any_of([found.is_open, whole.is_open])
            needs += [steps.no(whole.is_open), whole.is_possible]
        for name, value in values.items():
            needs.append(steps.has(value.number))
            found.reasons += [
                (f"{name} is outside its possible range", value.is_impossible),
                (f"{name} is missing", steps.no(needs[-1])),
            ]
        if plan.parts:
            found.reasons.append((whole.reason, steps.no(whole.is_possible)))
        return needs

    def _screen(self, found: Classed, plan: Plan) -> list[Truth]:
        """Return what must hold for no exclusion to apply, or to be left open."""
        steps, sure, left_open = self.steps, list[Truth](), list[Truth]()
        for reason, condition in plan.excludes:
            holds, fails, is_open, is_partial = self._verdict(condition)
            sure.append(steps.test(reason, holds))
            found.reasons.append((reason, sure[-1]))
            left_open.append(steps.all_of([is_open, steps.no(fails)]))
            found.untested += [reason] * (is_partial or holds is False)
        if self.has_cautions:
            found.cautions = [(why, self._verdict(each).holds) for why, each in plan.cautions]
        found.is_excluded = steps.any_of(sure)
        is_open = steps.test("an exclusion is left open", steps.any_of(left_open))
        found.is_open = steps.any_of([found.is_open, is_open])
        return [steps.no(found.is_excluded), steps.no(is_open)]

    def _divide(self, found: Classed, rule: Rule, plan: Plan) -> None:
        steps, labels = self.steps, list(map(str, rule.classes.tolist()))
        has_none = steps.no(found.has_place)
        for label, condition in plan.unplaced:
            tests = [has_none, found.is_followed, self._verdict(condition).holds]
            rows = steps.test(f"{label}, with no place", steps.all_of(tests))
            found.cases.append((rows, labels.index(label)))
        found.cases.append((has_none, NO_CLASS))
        for region, code in zip(rule.regions, rule.codes, strict=False):
            writer = steps.kind(region)
            u, v = map(steps.named, "uv", writer.frame(found.coordinates, rule.axes))
            holds, is_undefined = writer.verdicts(
                partial(writer.holds, u, v, covariates=found.covariates)
            )
            found.cases.append((steps.test(f"in {labels[code]}", holds), code))
            if is_undefined:
                found.cases.append(
                    (steps.test(f"{labels[code]} is undefined", is_undefined), NO_CLASS)
                )
        found.rest = rule.codes[-1]
        found.reasons.append(("the rule is undefined there", True))

    def _verdict(self, condition: Condition) -> RowVerdict:
        return self.preparation.verdict(condition, self._has_class)

    def _has_class(self, test: HasClass) -> Value:
        steps, classed = self.steps, self.of_rule(test.rule, test.plan)
        code, (zero, one) = (
            self.code(classed, f"class in {test.name}"),
            map(self.writer.number, (0, 1)),
        )
        is_not = steps.any_of([steps.has(code), classed.is_excluded])
        found = steps.chosen([(steps.is_so(code, "==", test.code + 1), one), (is_not, zero)])
        found = found and steps.named(f"{test.name} is {test.rule.classes[test.code]}", found)
        is_open = steps.all_of([steps.no(steps.has(found)), classed.is_open])
        return Value(found, is_open)

    # A scheme

    def of_scheme(self, scheme: Procedure, plan: Plan) -> Classed:
        steps, found = self.steps, Classed()
        found.cases.append((steps.no(steps.all_of(self._screen(found, plan))), NO_CLASS))
        diagrams = {name: self.of_rule(scheme.diagrams[name], own) for name, own in plan.related}
        codes = {name: self.code(each, f"class in {name}") for name, each in diagrams.items()}
        # The rows that a diagram leaves with no class, if it has none for them
        wanting: dict[str | None, list[Truth]] = defaultdict(list)
        unknown, is_left = list[tuple[str, Truth]](), steps.all_of([])
        for number, (label, condition) in enumerate(plan.steps, 1):
            holds, fails, is_open, is_partial = self._verdict(condition)
            holds = steps.test(f"step {number} holds", holds)
            fails = steps.test(f"step {number} fails", fails)
            found.cases += [*self._given(scheme, codes, label, holds), (steps.no(fails), NO_CLASS)]
            found.untested += [condition.text] * is_partial
            stops = steps.test(
                f"it stops at step {number}", steps.all_of([is_left, steps.no(fails)])
            )
            is_unknown = steps.all_of([stops, steps.no(holds)])
            found.is_open = steps.any_of([found.is_open, steps.all_of([is_unknown, is_open])])
            unknown.append((f"it cannot be told whether {condition.text}", is_unknown))
            wanting[diagram_in(label)].append(steps.all_of([stops, holds]))
            for test in (each for each in condition.inputs if isinstance(each, HasClass)):
                wanting[test.name].append(is_unknown)
            is_left = steps.test(f"it passes step {number}", steps.all_of([is_left, fails]))
        found.cases += self._given(scheme, codes, scheme.otherwise, True)
        wanting[diagram_in(scheme.otherwise)].append(is_left)
        for name, each in diagrams.items():
            has_class = steps.has(codes[name])
            rows = steps.all_of([steps.any_of(wanting[name]), steps.no(has_class)])
            rows = steps.test(f"it needs a class in {name}", rows)
            found.is_open = steps.any_of([found.is_open, steps.all_of([rows, each.is_open])])
            found.reasons += [(f"in {name}, {w}", steps.all_of([rows, t])) for w, t in each.reasons]
            found.cautions += [(why, steps.all_of([has_class, t])) for why, t in each.cautions]
            found.untested += each.untested
        found.reasons += [*unknown, ("the scheme has no such class", True)]
        return found

    def _given(
        self, scheme: Procedure, codes: dict[str, Number], label: str, rows: Truth
    ) -> list[tuple[Truth, int]]:
        """Return the cases that give some rows a label, which may stand for a diagram's class."""
        steps, labels = self.steps, scheme.classes.tolist()
        if not (name := diagram_in(label)):
            return [(rows, labels.index(label))]
        cases = [
            (steps.all_of([rows, steps.is_so(codes.get(name), "==", place)]), labels.index(own))
            for place, own in enumerate(scheme.diagrams[name].classes.tolist(), 1)
            if own in labels
        ]
        return [*cases, (rows, NO_CLASS)]
