"""What the notations for people share."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import sympy as sp

from hotpot.measuring.wording import printable
from hotpot.output.notation.tidying import is_as_typed
from hotpot.output.notation.writer import Code, Signed, Writer
from hotpot.rules import UPRIGHT, Plane, Region, Rule
from hotpot.rules.names import parse_feature
from hotpot.rules.polygon import Polygon
from hotpot_core import Boundary, x, y
from hotpot_core.formula import parse_formula
from hotpot_core.numeric import is_decimal


class ReadableWriter(Writer):
    #: In a triangle, the percentage that x and y leave.
    third: Code | None = None
    #: Where x or y is the log10 of a feature, that feature.
    unlogged: Mapping[sp.Symbol, Code] = MappingProxyType({})

    def name(self, text: str) -> Code:
        """Return a column's name."""
        raise NotImplementedError

    def letter(self, letter: str, number: str) -> Code:
        return Code(letter + number)

    def phrase(self, text: str) -> str:
        return text

    def word(self, text: str) -> str:
        """Return a label, or one of a covariate's two words."""
        return printable(text)

    def point(self, coordinates: Sequence[Code]) -> str:
        return self.brackets.format(", ".join(each.text for each in coordinates))

    def features(self, plane: Plane, symbols: Mapping[str, Code]) -> list[Code]:
        """``symbols`` are to stand for some of the features, or of the columns."""

        def column(name: str) -> Code:
            return symbols.get(name) or self.name(name)

        self.is_typed = True
        found = [
            self.feature(parse_feature(text, as_typed=True), column)
            if text in plane.formulas and text not in symbols
            else column(text)
            for text in plane.features
        ]
        self.is_typed = False
        return found

    def formula_of(self, shape: Boundary) -> sp.Basic:
        is_upright = self.region.frame == UPRIGHT
        self.is_typed = self.region.computed is not None or (is_upright and is_as_typed(shape))
        return shape.typed if self.is_typed else shape.expr

    def signed(self, expr: sp.Basic) -> Signed:
        if self.third and self.is_typed and expr == parse_formula("100 - x - y", as_typed=True):
            return False, self.third
        if expr.is_Pow and expr.base == 10 and expr.exp in self.unlogged:
            return False, self.unlogged[expr.exp]
        return super().signed(expr)

    def holds(
        self, u: Code, v: Code, is_negated: bool = False, covariates: Sequence[Code] = ()
    ) -> Code:
        """On a log axis, y = log10(f) is written as the feature itself against f."""
        shape = self.region.shape
        if y in self.unlogged and shape.edges and not shape.domain and self.region.height == 1:
            curve, sign = self.formula_of(shape), "<="
            if curve.is_Relational and curve.lhs == y:
                curve, sign = curve.rhs, curve.rel_op
            logs = [each for each in curve.args if each.func is sp.log]
            if curve.is_Mul and len(logs) == 1 and set(curve.args) == {logs[0], 1 / sp.log(10)}:
                self.bind(u, v, covariates)
                is_outside = self.region.is_inside == is_negated
                return self.test(sign, self.unlogged[y], self.write(logs[0].args[0]), is_outside)
        return super().holds(u, v, is_negated, covariates)

    def fraction(self, expr: sp.Expr) -> tuple[list[sp.Expr], list[sp.Expr]]:
        if not self.is_typed:
            above, below = super().fraction(expr)
            return sorted(above, key=self.varies), sorted(below, key=self.varies)
        below, above = sp.sift(sp.Mul.make_args(expr), _is_divisor, binary=True)
        if not (expr.is_Mul or below):  # as in x^-2
            return super().fraction(expr)
        return above, [factor.base for factor in below]

    def hypot(self, first: Code, second: Code) -> Code:
        squares = [self.raise_to(each, self.number(2)) for each in (first, second)]
        return self.call("sqrt", self.add(squares))

    def varies(self, expr: sp.Expr) -> bool:
        return self.value(expr) is None

    def curve(self) -> Code:
        if self.region.shape.has_closed_form:
            return super().curve()
        height, f = self.region.height, self.call("f", *self.variables.values())
        return self.sum([(height < 0, self.multiply([self.number(abs(height)), f]))])

    def terms(self, expr: sp.Expr) -> list[sp.Expr]:
        if self.is_typed:
            first, *rest = expr.args
            is_chain = first.is_Add and not (self.third and self.signed(first)[1] == self.third)
            parts = [*(self.terms(first) if is_chain else [first]), *rest]
            return [part for part in parts if not self.is_zero_parameter(part)] or [sp.S.Zero]

        def is_zero(term: sp.Expr) -> bool:
            return any(self.value(factor) == 0 for factor in sp.Mul.make_args(term))

        parts = [part for term in super().terms(expr) for part in sp.Add.make_args(term)]
        # The features come first, then the covariates, and last the constants.
        parts.sort(key=lambda part: (not part.has(x, y), not self.varies(part)))
        return [part for part in parts if not is_zero(part)] or [sp.S.Zero]

    def is_zero_parameter(self, term: sp.Expr) -> bool:
        """Whether a term is c or -c, for a parameter c that is zero."""
        return term.as_coeff_Mul()[1].is_Symbol and self.value(term) == 0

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
        if self.is_typed:
            return super().product(above, below)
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
        if self.is_typed:
            return super().power(base, exponent)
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


def _is_divisor(factor: sp.Expr) -> bool:
    return bool(factor.is_Pow and factor.exp == -1)


class Statement(NamedTuple):
    """Each region's condition, and the letters that those use, with their meanings."""

    conditions: list[Code]
    definitions: list[tuple[Code, Code]]
    remarks: list[str]


class Variables(NamedTuple):
    """What a plane gives a formula to work with, and what a reader must be told of those."""

    features: list[Code]
    coordinates: list[Code]
    covariates: list[Code]
    definitions: list[tuple[Code, Code]]
    remarks: list[str]


def variables_of(plane: Plane, writer: ReadableWriter, symbols: Mapping[str, Code]) -> Variables:
    features = writer.features(plane, symbols)
    covariates = [symbols.get(name) or writer.name(name) for name in plane.covariate_names]
    definitions = []
    for code, covariate in zip(covariates, plane.covariates, strict=True):
        if covariate.levels:
            zero, one = map(writer.word, covariate.levels)
            # "1 if 1 and 0 if 2" would not say which numbers are the table's.
            are_words = any(map(str.isalpha, "".join(covariate.levels)))
            when, also = (
                writer.phrase(" if " if are_words else " if coded "),
                writer.phrase(" and "),
            )
            definitions.append((code, Code(f"1{when}{one}{also}0{when}{zero}")))
    if not plane.is_in_percent:
        coordinates = plane.written_coordinates(features, writer)
        return Variables(features, coordinates, covariates, definitions, [])
    remark = writer.phrase("with the parts as percentages of ") + writer.add(features).text
    return Variables(features, features[:2], covariates, definitions, [remark])


def statement(
    rule: Rule, writer_for: Callable[[Region], ReadableWriter], symbols: Mapping[str, Code]
) -> Statement:
    """Write a rule for people."""
    plane, first = rule.plane, writer_for(rule.regions[0])
    features, coordinates, covariates, definitions, remarks = variables_of(plane, first, symbols)
    found = Statement([], [], remarks)
    turned = [region for region in rule.regions if region.frame != UPRIGHT]
    taken = {name.rstrip("0123456789") for name in plane.columns}
    letters = next((pair for pair in ("uv", "st", "pq") if not set(pair) & taken), ("uu", "vv"))
    for number, region in enumerate(rule.regions, 1):
        writer, shape = writer_for(region), region.shape
        writer.third = features[2] if plane.is_in_percent else None
        if isinstance(shape, Polygon):
            verb = "is in" if region.is_inside else "is not in"
            phrase = writer.phrase(f" {verb} {shape.statement}")
            found.conditions.append(Code(writer.point(features) + phrase))
            continue
        if region.frame == UPRIGHT:
            each = zip((x, y), coordinates, rule.axes, strict=False)
            writer.unlogged = {symbol: code for symbol, code, axis in each if axis == "log"}
        u, v = meanings = writer.frame(coordinates, rule.axes)
        if (
            region.frame != UPRIGHT
            and region.height
            and (not shape.has_closed_form or shape.expr != 0)
        ):
            u, v = (writer.letter(each, str(number) * (len(turned) > 1)) for each in letters)
            found.definitions.extend(zip((u, v), meanings, strict=True))
        found.conditions.append(writer.holds(u, v, covariates=covariates))
    found.definitions.extend(definitions)
    has_polygon = any(isinstance(each.shape, Polygon) for each in rule.regions)
    if has_polygon and plane.is_transformed and not plane.is_in_percent:
        axes = first.point(list(map(first.on_axis, coordinates, rule.axes)))
        found.remarks.append(first.phrase("with each polygon's edges straight in ") + axes)
    return found
