"""What the notations for people share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy as sp

from hotpot.output.notation.writer import Code, Signed, Writer
from hotpot.rules import UPRIGHT, Region, Rule
from hotpot_core.numeric import is_decimal


class ReadableWriter(Writer):
    def curve(self) -> Code:
        if self.region.shape.has_closed_form:
            return super().curve()
        height, f = self.region.height, self.call("f", *self.variables.values())
        return self.sum([(height < 0, self.multiply([self.number(abs(height)), f]))])

    def terms(self, expr: sp.Expr) -> list[sp.Expr]:
        def is_zero(term: sp.Expr) -> bool:
            return any(self.value(factor) == 0 for factor in sp.Mul.make_args(term))

        parts = [part for term in super().terms(expr) for part in sp.Add.make_args(term)]
        return [part for part in parts if not is_zero(part)] or [sp.S.Zero]

    def product(self, above: list[sp.Expr], below: list[sp.Expr]) -> Signed:
        # sympy holds log10(z) as log(z)/log(10), and (z/b)^2 as z^2/b^2.
        log = next((f for f in above if f.func is sp.log and f.free_symbols), None)
        if log is not None and sp.log(10) in below:
            others = [
                [self.signed(f) for f in part if f not in (log, sp.log(10))]
                for part in (above, below)
            ]
            return self.quotient(
                [*others[0], (False, self.call("log10", self.write(log.args[0])))], others[1]
            )
        if (
            len(above) == len(below) == 1
            and above[0].is_Pow
            and below[0].is_Pow
            and above[0].exp == below[0].exp
        ):
            ratio = self.sum([self.product([above[0].base], [below[0].base])])
            return False, self.raise_to(ratio, self.write(above[0].exp))
        if (
            above
            and below
            and below[0].is_Integer
            and self.value(above[-1]) is None
            and below[0] > 4
        ):
            # 0.1*x, as it was most likely typed, though it is worked out as x/10.
            top = above[0] if above[0].is_Integer else sp.S.One
            if is_decimal(top / below[0]) and below[0] not in (100, 1000):
                above, below = [top / below[0], *above[above[0].is_Integer :]], below[1:]
        return super().product(above, below)

    def power(self, base: sp.Expr, exponent: sp.Expr) -> Code:
        # sympy holds ((x - 3)/7)^2 as (x/7 - 3/7)^2.
        offset, term = base.as_coeff_Add()
        rate, variable = term.as_coeff_Mul()
        if (
            exponent == 2
            and offset
            and variable in self.variables
            and rate != 1
            and rate > 0
            and is_decimal(1 / rate)
            and is_decimal(offset / rate)
        ):
            ratio = self.divide(self.write(variable + offset / rate), self.write(1 / rate))
            return self.raise_to(ratio, self.write(exponent))
        return super().power(base, exponent)


class Statement(NamedTuple):
    """Each region's condition, and the letters that those use, with their meanings."""

    conditions: list[Code]
    definitions: list[tuple[Code, Code]]


def statement(
    rule: Rule,
    writer_for: Callable[[Region], ReadableWriter],
    features: Sequence[Code],
    letter: Callable[[str, str], Code],
) -> Statement:
    """Write a rule for people. ``letter`` names a coordinate, given its step's number."""
    turned = [region for region in rule.regions if region.frame != UPRIGHT]
    taken = {name.rstrip("0123456789") for name in rule.features}
    letters = next(pair for pair in ("uv", "st", "pq") if not set(pair) & taken)
    found = Statement([], [])
    for number, region in enumerate(rule.regions, 1):
        writer = writer_for(region)
        u, v = meanings = writer.frame(features, rule.axes)
        if (
            region.frame != UPRIGHT
            and region.height
            and (not region.shape.has_closed_form or region.shape.expr != 0)
        ):
            u, v = (letter(each, str(number) if len(turned) > 1 else "") for each in letters)
            found.definitions.extend(zip((u, v), meanings, strict=True))
        found.conditions.append(writer.holds(u, v))
    return found
