"""A region's margin and its gradient, written as `Region.margin` and `noise.gradient` find them."""

import math
from collections.abc import Callable, Mapping

import sympy as sp

from hotpot.learning.objectives.noise import derivatives
from hotpot.output.notation.writer import TINY, Code, Signed, Writer, joined_parts
from hotpot.rules import UPRIGHT
from hotpot_core.condition import comparisons, is_strict, is_switch, sides

#: The margin where a switch settles the class, or beyond an asymptote: the link is level there.
FAR = 1e100

#: Gives a letter to a value that is used again, and returns what now stands for it.
Namer = Callable[[str, Code], Code]


def scaled(writer: Writer, factor: float, code: Code) -> Signed:
    return factor < 0, writer.multiply([writer.number(abs(factor)), code])


def written_margin(writer: Writer, v: Code, named: Namer) -> Code:
    """Return a margin that is positive within the region, whichever side of its shape that is.

    The writer has been told what stands for the shape's variables.
    """
    region = writer.region
    if not region.shape.is_condition:
        return _of_curve(writer, v)
    each = comparisons(region.shape.expr)
    scales = region.scales if region.scales and not region.computed else (1.0,) * len(each)
    differences = {
        comparison: _difference(writer, comparison, scale)
        for comparison, scale in zip(each, scales, strict=True)
    }
    if writer.may_be_undefined and len(each) > 1:
        return _despite_gaps(writer, differences, named)
    return _joined(writer, region.shape.expr, differences)


def _of_curve(writer: Writer, v: Code) -> Code:
    is_inside = writer.region.is_inside
    if writer.region.height == 0:
        return writer.sum([(is_inside, v)])
    beyond = [
        (
            writer.compare(sign, next(iter(writer.variables.values())), edge),
            writer.constant(math.copysign(FAR, value) if math.isinf(value) else value),
        )
        for sign, edge, value in writer.edges()
    ]
    curve = writer.choose(beyond, writer.curve()) if beyond else writer.curve()
    first, second = (curve, v) if is_inside else (v, curve)
    return writer.sum([(False, first), (True, second)])


def _difference(writer: Writer, comparison: sp.Rel, scale: float) -> Code:
    is_inside = writer.region.is_inside
    if is_switch(comparison):
        cases = [
            (writer.either_way(comparison, is_negated=not is_inside), writer.constant(FAR)),
            (writer.either_way(comparison, is_negated=is_inside), writer.constant(-FAR)),
        ]
        return writer.choose(cases, Code(writer.missing))
    greater, lesser = sides(writer.region.shape.expr)[comparison][:: 1 if is_inside else -1]
    signed = [(False, greater), (True, lesser)]
    parts = [(is_minus, writer.write(side)) for is_minus, side in signed if side != 0]
    return writer.multiply([writer.number(scale), writer.sum(parts)])


def _needs_all(writer: Writer, part: sp.Basic) -> bool:
    return isinstance(part, sp.And) == writer.region.is_inside


def _joined(writer: Writer, part: sp.Basic, differences: Mapping[sp.Rel, Code]) -> Code:
    """Take the least across an and, and the greatest across an or. Switches choose a case."""
    if part.is_Relational:
        return differences[part]
    switches, edges = sp.sift(joined_parts(part), is_switch, binary=True)
    needs_all, codes = _needs_all(writer, part), [_joined(writer, e, differences) for e in edges]
    code = writer.extreme("Min" if needs_all else "Max", codes) if codes[1:] else codes[0]
    if not switches:
        return code
    # Whichever way round the region is, the edges count where an and's switches all hold, or an
    # or's all fail.
    tests = [writer.either_way(each, isinstance(part, sp.Or)) for each in switches]
    settled = writer.constant(-FAR if needs_all else FAR)
    return writer.choose([(writer.chain("And", tests), code)], settled)


def _despite_gaps(writer: Writer, differences: Mapping[sp.Rel, Code], named: Namer) -> Code:
    """An undefined comparison leaves the result undefined only where it could change it."""
    values, sure = {}, type(writer)(writer.region)  # nothing that it joins is undefined
    for comparison, code in differences.items():
        # On its edge a comparison holds or fails, and so may settle the whole.
        fails_on_edge = is_strict(comparison) == writer.region.is_inside
        nudge = [(True, writer.number(TINY))] if fails_on_edge else []
        values[comparison] = named("d", writer.sum([(False, code), *nudge]))

    def fold(part: sp.Basic, guess: float) -> Code:
        if part.is_Relational:
            return sure.call("coalesce", values[part], sure.constant(guess))
        codes = [fold(each, guess) for each in part.args]
        return sure.extreme("Min" if _needs_all(writer, part) else "Max", codes)

    least = named("least", fold(writer.region.shape.expr, -FAR))
    most = named("most", fold(writer.region.shape.expr, FAR))
    zero = writer.number(0)
    cases = [(writer.compare(">=", least, zero), least), (writer.compare("<", most, zero), most)]
    return writer.choose(cases, Code(writer.missing))


def written_blur(writer: Writer, noise: tuple[float, float], named: Namer) -> Code:
    """Return how far the noise in the two features moves the margin."""
    region, formulas = writer.region, derivatives(writer.region.shape)
    assert formulas
    factors = (region.height, 1.0)
    if region.shape.is_condition:
        factors = (region.scales[0],) * 2 if region.scales else (1.0, 1.0)
    rates: list[Signed] = []
    for letter, formula, factor in zip("ab", formulas, factors, strict=True):
        is_negative, code = writer.signed(formula)
        is_negative, code = scaled(writer, -factor if is_negative else factor, code)
        is_used_twice = writer.value(formula) is None and region.frame != UPRIGHT
        rates.append((is_negative, named(letter, code) if is_used_twice else code))

    def along(feature: int) -> Code:
        """Its sign does not matter, so the first term is made positive."""
        each = zip((region.frame.u[feature], region.frame.v[feature]), rates, strict=True)
        terms = [scaled(writer, -k if is_minus else k, rate) for k, (is_minus, rate) in each if k]
        terms = [(is_minus != terms[0][0], term) for is_minus, term in terms]
        total = writer.sum(terms) if terms else writer.number(0)
        return writer.multiply([writer.number(noise[feature]), total])

    return writer.hypot(along(0), along(1))
