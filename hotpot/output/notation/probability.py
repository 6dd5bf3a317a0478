"""The probabilities as an equation for a paper, in text and in LaTeX."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from hotpot.learning.probabilities.calibration import Odds
from hotpot.learning.search.family import subject_of
from hotpot.output.notation.chances import RATIO_LIMITS, Chances, facing, usual_codes
from hotpot.output.notation.latex import LatexWriter, UnicodeWriter, aligned, symbol_codes
from hotpot.output.notation.readable import ReadableWriter, variables_of
from hotpot.output.notation.rounded_odds import places_in, printed_odds
from hotpot.output.notation.text import TextWriter, where_lines
from hotpot.output.notation.writer import Code, Writer
from hotpot.rules import UPRIGHT, Region, on_axes
from hotpot_core import x, y
from hotpot_core.arrays import Pair

#: The steps' letters, in the order in which a reader meets them. Each has a spare, in case a
#: column has that name, as a redshift has z.
_LETTERS = dict(zip("TQFLczegsabuv", "SRHGkwhdrfjpt", strict=True))
#: A probability this small has been held above zero.
_HELD = 1e-15
_UNDEFINED = "with any term that is undefined left out of its min or max"


def probability_text(odds: Odds, extent: tuple[Pair, Pair]) -> str:
    """Return the formula, to within 0.001 over ``extent``, which is that of the training rows."""
    printed = _Printed(odds, extent, usual_codes(odds.rule), TextWriter, {})
    lines = [f"{printed.function}({label}) = {chance.text}" for label, chance in printed.chances]
    return "\n".join(lines + where_lines(printed.definitions) + printed.remarks)


def probability_latex(
    odds: Odds,
    extent: tuple[Pair, Pair],
    symbols: Mapping[str, str] | Sequence[str] = (),
    *,
    is_unicode: bool = False,
    codes: Sequence[int] = (),
) -> str:
    """Return the same for maths mode. ``codes`` choose the classes."""
    writer, named = (
        UnicodeWriter if is_unicode else LatexWriter,
        symbol_codes(odds.rule.plane, symbols),
    )
    printed = _Printed(odds, extent, codes or usual_codes(odds.rule), writer, named)
    lines = [f"{printed.function}({label}) &= {chance.text}" for label, chance in printed.chances]
    return aligned(lines, printed.definitions, printed.remarks)


class _Printed(Chances):
    """A ratio or a difference gets its limit only if some place in the rows' box reaches it."""

    writer: ReadableWriter

    def __init__(
        self,
        odds: Odds,
        extent: tuple[Pair, Pair],
        codes: Sequence[int],
        writer_for: Callable[[Region], ReadableWriter],
        symbols: Mapping[str, Code],
    ) -> None:
        plane = odds.rule.plane
        self.places = places_in(odds.rule, extent)
        self.scaled = on_axes(self.places, plane.axes)
        names = [*plane.columns, *(code.text for code in symbols.values())]
        self.taken = {name.rstrip("0123456789_{}") for name in names}
        self.function = "Pr" if "P" in names else "P"  # a column may be phosphorus
        self.ranks: dict[Code, int] = {}
        variables = variables_of(plane, writer_for(odds.rule.regions[0]), symbols)
        rounded = printed_odds(facing(odds, codes), extent, self.places)
        super().__init__(rounded, writer_for, variables.coordinates, variables.covariates)
        labels = [self.writer.word(odds.rule.classes.tolist()[code]) for code in codes]
        self.chances = list(zip(labels, self.of_classes(codes), strict=True))
        steps = sorted(self.steps, key=lambda step: self.ranks[step[0]])
        self.definitions = steps + variables.definitions
        self.remarks = variables.remarks
        if any(map(self.has_gaps, self.rule.regions)):
            self.remarks.append(self.writer.phrase(_UNDEFINED))

    def has_gaps(self, region: Region) -> bool:
        """Whether a part of its margin is undefined at a place that has a class all the same."""
        shape = region.shape
        if not shape.is_condition:
            return bool(np.isnan(region.margin(self.scaled)).any())
        u, v = region.frame.of(self.scaled)
        values = shape.with_covariates(region.values, self.scaled[2:])
        parts = [shape.difference(place, u, v, values) for place in range(len(shape.edges))]
        return bool(np.isnan(parts).any())

    def named(self, letter: str, value: Code, number: str = "") -> Code:
        own = _LETTERS[letter] if letter in self.taken else letter
        while own in self.taken:
            own += own[0]
        self.steps.append((name := self.writer.letter(own, number), value))
        self.ranks[name] = list(_LETTERS).index(letter)
        return name

    def levelled(self, z: Code, ceiling: Code) -> Code:
        writer = self.writer
        square = writer.raise_to(writer.divide(z, ceiling), writer.number(2))
        return writer.divide(z, writer.call("sqrt", writer.add([writer.number(1), square])))

    def held(self, value: Code, low: float, high: float) -> Code:
        writer = self.writer
        raised = writer.extreme("Max", [value, writer.constant(low)])
        return writer.extreme("Min", [raised, writer.constant(high)])

    def log_ratio(self, writer: Writer, margin: Code, feature: Code, side: int) -> Code:
        region, (low, high) = writer.region, RATIO_LIMITS
        place, own_side = subject_of(region.shape) or (1, 1)
        with np.errstate(all="ignore"):
            values = 1 + own_side * region.margin(self.scaled) / np.abs(self.scaled[place])
        reached = [("Max", low, values < low), ("Min", high, values > high)]
        limits = [(name, limit) for name, limit, is_past in reached if is_past.any()]
        is_plain = region.frame == UPRIGHT and region.height == 1 and not region.shape.domain
        if is_plain and set(region.scales) <= {1} and (self.scaled[place] > 0).all():
            writer.is_typed = False
            edge = writer.write(own_side * region.shape.edges[0] + (x, y)[place])
            if side < 0 and not limits:
                return writer.call("log", writer.divide(feature, edge))
            ratio = writer.divide(edge, feature)
        else:
            share = writer.divide(margin, writer.call("Abs", feature))
            ratio = writer.sum([(False, writer.number(1)), (side < 0, share)])
        for name, limit in limits:
            ratio = writer.extreme(name, [ratio, writer.number(limit)])
        return writer.sum([(side < 0, writer.call("log", ratio))])

    def not_negative(self, difference: Code) -> Code:
        if self.odds.probabilities(self.places).min() > _HELD:
            return difference
        return self.writer.extreme("Max", [difference, self.writer.number(0)])

    def softmax(self, scores: Sequence[Code]) -> list[Code]:
        zero, one = self.writer.number(0), self.writer.number(1)
        return self.normalised([one if score == zero else self.exp(score) for score in scores])
