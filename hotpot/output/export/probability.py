"""The probabilities for a machine: with every digit, and nothing that can overflow."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from hotpot.learning.probabilities.calibration import LARGEST_ASINH, Odds
from hotpot.measuring.wording import printable
from hotpot.output.export.code import FiniteWriter
from hotpot.output.export.steps import Steps
from hotpot.output.notation.chances import RATIO_LIMITS, Chances, facing, usual_codes
from hotpot.output.notation.margins import Namer
from hotpot.output.notation.writer import TINY, Code, Writer
from hotpot.rules import Region
from hotpot_core.arrays import Pair
from hotpot_core.errors import require_choice

#: The log of the largest size of a margin, which leaves room to divide it by TINY.
_ROOM = 400.0
#: Every exponential stops here. Then one in a margin and one in its gradient still cancel.
_STEEPEST = 300.0


class Wanted(NamedTuple):
    """Some classes' probabilities. The extent is that of the training rows."""

    odds: Odds
    extent: tuple[Pair, Pair]
    codes: tuple[int, ...]

    @property
    def labels(self) -> list[Any]:
        return [self.odds.rule.classes.tolist()[code] for code in self.codes]

    @property
    def note(self) -> str:
        labels = ", ".join(map(printable, self.labels))
        if len(self.codes) == 1:
            return f"Gives the probability of {labels}."
        return f"Gives the probabilities of {labels}, in that order."


def wanted_classes(odds: Odds, extent: tuple[Pair, Pair], label: Any) -> Wanted:
    if label is None:
        return Wanted(odds, extent, usual_codes(odds.rule))
    classes = odds.rule.classes.tolist()
    if label in classes:
        return Wanted(odds, extent, (classes.index(label),))
    require_choice("The class", str(label), texts := list(map(str, classes)))
    return Wanted(odds, extent, (texts.index(str(label)),))


class _Named(Chances):
    def __init__(
        self, wanted: Wanted, steps: Steps, coordinates: list[Code], covariates: list[Code]
    ) -> None:
        def writer_for(region: Region) -> Writer:
            writer = steps.kind(region)
            if isinstance(writer, FiniteWriter):
                writer.room, writer.steepest = _ROOM, _STEEPEST
            return writer

        odds = facing(wanted.odds, wanted.codes)
        super().__init__(odds, writer_for, coordinates, covariates)
        self.program = steps

    def named(self, letter: str, value: Code, number: str = "") -> Code:
        return self.program.named(letter + number, value)

    def levelled(self, z: Code, ceiling: Code) -> Code:
        # The same function, but it has z only once, and does not square it.
        writer = self.writer
        angle = writer.call("atan", writer.divide(z, ceiling))
        return writer.multiply([ceiling, writer.call("sin", angle)])

    def held(self, value: Code, low: float, high: float) -> Code:
        return self.writer.call("clip", value, *map(self.writer.constant, (low, high)))

    def log_ratio(self, writer: Writer, margin: Code, feature: Code, side: int) -> Code:
        size = writer.add([writer.call("Abs", feature), writer.number(TINY)])
        ratio = writer.sum([(False, writer.number(1)), (side < 0, writer.divide(margin, size))])
        return writer.sum([(side < 0, writer.call("log", self.held(ratio, *RATIO_LIMITS)))])

    def not_negative(self, difference: Code) -> Code:
        return self.writer.extreme("Max", [difference, self.writer.number(0)])

    def softmax(self, scores: Sequence[Code]) -> list[Code]:
        writer, one, found = self.writer, self.writer.number(1), []
        for place, own in enumerate(scores):
            rivals = [*scores[:place], *scores[place + 1 :]]
            leads = (writer.sum([(False, rival), (True, own)]) for rival in rivals)
            found.append(writer.divide(one, writer.add([one, *map(self.exp, leads)])))
        return found

    def exp(self, power: Code) -> Code:
        reaches = [
            max(link.ceilings) * (math.asinh(LARGEST_ASINH) if link.is_asinh else 1)
            for link in self.odds.calibrations
        ]
        is_safe = max(reaches, default=math.inf) <= _STEEPEST
        return super().exp(power if is_safe else self.held(power, -_STEEPEST, _STEEPEST))


class _Terse(_Named):
    """For a language that is short of room, and whose min and max repeat nothing."""

    def linked(self, z: Code, ceilings: Pair, is_asinh: bool, named: Namer) -> Code:
        if ceilings[0] == ceilings[1]:
            return super().linked(z, ceilings, is_asinh, named)
        # One half is always zero. This has z twice, where a choice of ceiling has it three times.
        halves = []
        for name, ceiling in zip(("Max", "Min"), ceilings, strict=True):
            half = self.writer.extreme(name, [z, self.writer.number(0)])
            halves.append(super().linked(half, (ceiling, ceiling), is_asinh, named))
        return self.writer.add(halves)


def chances_of(
    wanted: Wanted, steps: Steps, coordinates: list[Code], covariates: list[Code]
) -> list[Code]:
    kind = _Named if steps.writer.has_room else _Terse
    return kind(wanted, steps, coordinates, covariates).of_classes(wanted.codes)
