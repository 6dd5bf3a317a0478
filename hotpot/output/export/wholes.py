"""The steps that recalculate the parts of a whole, as `data.wholes` does."""

from collections.abc import Iterable

from hotpot.data.recipes import Parts
from hotpot.data.wholes import DECIMALS
from hotpot.output.export.cells import Value
from hotpot.output.export.steps import Number, Steps, Truth
from hotpot.output.notation.writer import Code
from hotpot.rules.conditions import TOTAL

#: Rounding a percentage to its decimals moves it by at most this.
_ROUNDING = 10.0**-DECIMALS / 2


class WholeSteps:
    def __init__(self, steps: Steps, parts: Parts, members: dict[str, Value]) -> None:
        self.steps, self.writer, self.parts, self.members = steps, steps.writer, parts, members
        whole, writer = parts.whole, steps.writer
        self.is_open = steps.test(
            "a part is no plain number", steps.any_of(each.is_open for each in members.values())
        )
        inside = (each.number for name, each in members.items() if name not in whole.outside)
        self.total = steps.named("sum of the parts", self._sum(inside) or writer.number(0))
        self.outside = self._sum(members[name].number for name in whole.outside if name in members)
        has = [steps.has(members.get(name, Value(None)).number) for name in whole.parts]
        self.is_full = steps.test("it has every part", steps.all_of(has))
        if whole.may_lack_one and self.is_full is not True:
            self._complete(has)
        sums = [self.total, *([writer.add([self.total, self.outside])] if self.outside else [])]
        (low, high), is_near = whole.within, list[Truth]()
        for total in sums:
            for meant in whole.totals:
                ends = (">=", low - _ROUNDING), ("<=", high + _ROUNDING)
                is_near.append(
                    steps.all_of(steps.is_so(total, s, e * meant / 100) for s, e in ends)
                )
        is_short = steps.is_so(self.total, "<=", parts.meant * high / 100)
        is_possible = steps.any_of(
            [
                steps.all_of([self.is_full, steps.any_of(is_near)]),
                steps.all_of([steps.no(self.is_full), is_short]),
            ]
        )
        self.is_possible = steps.test("the sum is possible", is_possible)
        self.reason = f"the parts do not sum to between {low:g} and {high:g}"

    def value(self, name: str) -> Value:
        steps, writer = self.steps, self.writer
        if name == TOTAL:
            is_known = steps.all_of([self.is_full, steps.no(self.is_open)])
            total = steps.only_if(is_known, self._rounded(self.total))
            return Value(total and steps.named(TOTAL, total), self.is_open)
        own, one = self.members.get(name, Value(None)), writer.number(1)
        is_scaled = steps.all_of([self.is_full, self.is_possible, steps.is_so(self.total, ">", 0)])
        scale = writer.divide(writer.number(100), self.total)
        factor = steps.chosen([(self.is_open, None), (is_scaled, scale)], one)
        if factor == one or not (own.number and factor):
            return own
        scaled = self._rounded(writer.multiply([own.number, steps.named("factor", factor)]))
        return Value(steps.named(f"{name} recalculated", scaled), self.is_open, own.is_impossible)

    def _sum(self, values: Iterable[Number]) -> Number:
        terms = [self.steps.either(each, self.writer.number(0)) or each for each in values if each]
        return self.writer.add(terms) if terms else None

    def _rounded(self, value: Code) -> Code:
        return self.writer.rounded(value, self.writer.number(DECIMALS))

    def _complete(self, has: list[Truth]) -> None:
        """Where one part alone is left out, put in what the others leave."""
        steps, writer, whole = self.steps, self.writer, self.parts.whole
        meant, counts_outside = self.parts.meant, self.parts.counts_outside
        zero, one = writer.number(0), writer.number(1)
        may_count: Truth = False
        if self.outside:
            both, most = writer.add([self.total, self.outside]), meant * whole.within[1] / 100
            may_count = steps.all_of(
                [steps.is_so(self.outside, ">", 0), steps.is_so(both, "<=", most)]
            )
        own = {name: self.members.get(name, Value(None)) for name in whole.parts}
        lacking = writer.add([steps.chosen([(each, zero)], one) or one for each in has])
        is_left_out = steps.all_of(
            [
                steps.is_so(lacking, "==", 1),
                steps.is_so(self.total, ">", 0),
                counts_outside is not None or steps.no(may_count),
                steps.no(steps.any_of(each.is_impossible for each in own.values())),
            ]
        )
        is_left_out = steps.test("one part is left out", is_left_out)
        taken = [(False, writer.number(meant)), (True, self.total)]
        if counts_outside and may_count is not False:
            taken.append((True, steps.chosen([(may_count, self.outside)], zero) or zero))
        left = steps.named("what the parts leave", writer.sum(taken))
        rest = steps.chosen([(steps.is_so(left, ">", 0), self._rounded(left))], zero)
        rest = steps.named("the part left out", steps.only_if(is_left_out, rest) or zero)
        for name, value in own.items():
            filled = steps.named(f"{name} or the rest", steps.either(value.number, rest) or rest)
            self.members[name] = value._replace(number=filled)
        completed = writer.add([self.total, steps.either(rest, zero) or zero])
        self.total = steps.named("sum of all the parts", completed)
        self.is_full = steps.any_of([self.is_full, is_left_out])
