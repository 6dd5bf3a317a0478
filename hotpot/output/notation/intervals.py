"""Parameters as their equation shows them, with intervals to the digits that those justify."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from hotpot.learning.findings import StepDraws
from hotpot.measuring.wording import printable
from hotpot.options.voice import offers
from hotpot.output.notation.derived import derived_constants
from hotpot.output.notation.latex import words
from hotpot.output.notation.writer import digits
from hotpot.rules import Region, Rule
from hotpot.rules.lines import power_law
from hotpot_core.arrays import Floats, Pair

#: The level of the test of fit, which a rule's steps share (Bonferroni). It is half the usual 5%,
#: since uneven weights make the test a little too ready to reject.
FIT_TEST_LEVEL = 0.025
_OPEN = (-math.inf, math.inf)


def shown_value(name: str, region: Region, printed: Region) -> float:
    """Return a parameter with the equation's digits, so that it never seems to have two values."""
    return printed.values.get(name, float(f"{region.values[name]:.4g}"))


class Entry(NamedTuple):
    name: str
    value: float
    interval: Pair
    has_converged: bool

    @property
    def holds_value(self) -> bool:
        return self.interval[0] <= self.value <= self.interval[1]

    def ends(self) -> list[str]:
        """Round to two digits of the width, or more if that would leave the value outside."""
        finite = [end for end in (*self.interval, self.value) if math.isfinite(end)]
        width = max(finite) - min(finite) or abs(self.value) / 10 or 1
        # A lopsided interval, such as 37 to 160000, keeps two digits at its near end too.
        is_lopsided = min(finite) * max(finite) > 0 and width > 50 * min(map(abs, finite))
        firsts = [
            math.floor(math.log10(min(width, abs(end)) if is_lopsided else width)) - 1
            for end in self.interval
        ]
        for extra in range(17):
            ends = list(zip(self.interval, (first - extra for first in firsts), strict=True))
            low, high = (round(end, -last) if math.isfinite(end) else end for end, last in ends)
            if low <= self.value <= high or not self.holds_value:
                break
        return [_written(end + 0.0, last) for end, (_, last) in zip((low, high), ends, strict=True)]

    def span(self, form: Callable[[str], str] = str) -> str:
        low, high = (end and form(end) for end in self.ends())
        if low and high:
            return f"{low} to {high}"
        side = f"at least {low}; " if low else f"at most {high}; " if high else ""
        return f"{side}not bounded by the data"

    @property
    def stated(self) -> str:
        is_sound = self.has_converged and self.holds_value
        return f"{digits(self.value)} ({self.span() if is_sound else 'no interval: see below'})"


def _written(number: float, last: int) -> str:
    if not math.isfinite(number):
        return ""
    if -7 < last < 5 or not number:
        places = max(-last, 0) if last > -7 else 0
        return f"{number:.{places}f}"
    places = max(math.floor(math.log10(abs(number))) - last, 0)
    mantissa, _, exponent = f"{number:.{places}e}".partition("e")
    return f"{mantissa}e{int(exponent)}"


def _maths(number: str) -> str:
    mantissa, _, exponent = number.partition("e")
    return rf"${mantissa} \times 10^{{{exponent}}}$" if exponent else f"${mantissa}$"


class StepEntries(NamedTuple):
    label: Any
    params: list[Entry]
    #: The other numbers that are printed, such as a turned line's slope.
    derived: list[Entry]

    @property
    def entries(self) -> list[Entry]:
        return self.params + self.derived


class ParameterTable(NamedTuple):
    """Each step's learned numbers, and a sentence on whatever is amiss with them."""

    steps: list[StepEntries]
    warnings: list[str]
    level: float
    #: By label, the coefficient and exponent of each line on log axes.
    power_laws: dict[Any, list[Entry]]

    def power_law_lines(self) -> list[str]:
        return [
            f"As a power law{_whose(label, len(self.steps))}: "
            + ", ".join(f"{entry.name} {entry.stated}" for entry in entries)
            for label, entries in self.power_laws.items()
        ]

    def latex(self) -> str:
        rows = [["Class", "Parameter", "Value", rf"{100 * self.level:g}\% interval"]]
        for step in self.steps:
            for entry in step.entries:
                is_symbol = entry in step.params and entry.name.isascii() and entry.name.isalnum()
                symbol = sp.latex(sp.Symbol(entry.name)) if is_symbol else words(entry.name)
                span = entry.span(_maths) if entry.holds_value else "fit and draws disagree"
                cells = [f"${words(step.label)}$", f"${symbol}$", _maths(digits(entry.value))]
                rows.append([*cells, span if entry.has_converged else "not converged"])
        first = 0 if len(self.steps) > 1 else 1  # one step needs no column of classes
        head, *lines = (" & ".join(row[first:]) + r" \\" for row in rows)
        begin = rf"\begin{{tabular}}{{{'llrl'[first:]}}}"
        return "\n".join([begin, r"\hline", head, r"\hline", *lines, r"\hline", r"\end{tabular}"])


def parameter_table(
    rule: Rule, printed: Rule, draws: Sequence[StepDraws], level: float
) -> ParameterTable:
    table = ParameterTable([], [], level, {})
    for label, region, shown, step in zip(
        rule.labels, rule.regions, printed.regions, draws, strict=False
    ):
        found = StepEntries(
            label, _params(region, shown, step, level), _derived(region, shown, step, level)
        )
        if found.entries and (law := _power_law(rule, shown, step, level)):
            table.power_laws[label] = law
        table.steps.append(found)
        whose = _whose(label, len(draws))
        table.warnings.extend(_warnings(step, found.entries, level, whose))
        if step.lack_of_fit is not None and step.lack_of_fit < FIT_TEST_LEVEL / len(draws):
            table.warnings.append(_does_not_fit(step.lack_of_fit, whose, region))
    return table


def _whose(label: Any, steps: int) -> str:
    return f" for {printable(label)}" if steps > 1 else ""


def _params(region: Region, printed: Region, draws: StepDraws, level: float) -> list[Entry]:
    """A free parameter that is the same in every draw was not learned, as under learn="angle"."""
    return [
        Entry(
            name,
            shown_value(name, region, printed),
            _interval(name, draws, level),
            draws.has_converged,
        )
        for name in region.shape.free
        if name in draws.unbounded
        or any(each.values[name] != region.values[name] for each in draws.regions)
    ]


def _derived(region: Region, printed: Region, draws: StepDraws, level: float) -> list[Entry]:
    is_sound = draws.has_converged and not draws.unbounded
    return [
        Entry(name, value, _central(values, level) if is_sound else _OPEN, draws.has_converged)
        for name, (value, values) in derived_constants(region, printed, draws.regions).items()
        if not (values == values[0]).all()
    ]


def _central(values: Floats, level: float) -> Pair:
    """Return the central interval, which is open if more than a tail of draws have no value."""
    tail, is_known = 0.5 - level / 2, np.isfinite(values)
    if np.mean(~is_known) > tail:
        return _OPEN
    low, high = np.quantile(values[is_known], [tail, 1 - tail]).tolist()
    return low, high


def _power_law(rule: Rule, printed: Region, draws: StepDraws, level: float) -> list[Entry]:
    if not (draws.has_converged and not draws.unbounded and (own := power_law(rule, printed))):
        return []
    values = np.array([law[:2] for each in draws.regions if (law := power_law(rule, each))])
    ends = np.quantile(values, [0.5 - level / 2, 0.5 + level / 2], axis=0).T.tolist()
    each = zip(("coefficient", "exponent"), own[:2], ends, strict=True)
    return [Entry(name, value, (low, high), True) for name, value, (low, high) in each]


def _interval(name: str, draws: StepDraws, level: float) -> Pair:
    """Return the draws' central interval, open where the data do not close it."""
    values, bounds = (
        [each.values[name] for each in draws.regions],
        draws.regions[0].shape.params[name].bounds,
    )
    is_open = draws.unbounded.get(name, False) if draws.has_converged else True
    low, high = np.where(
        is_open, bounds, np.quantile(values, [0.5 - level / 2, 0.5 + level / 2])
    ).tolist()
    return low, high


def _does_not_fit(p_value: float, whose: str, region: Region) -> str:
    size = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    fault, remedy = "the labels bend away from it", "Try one that can bend more"
    if region.shape.covariates:
        fault += ", or move otherwise with a covariate"
        remedy += ", or add a covariate's square or its product with x"
    return (
        f"The shape does not fit{whose}: {fault} (lack-of-fit test, {size}). The intervals and "
        f"the band take the shape as true, so they may be too narrow. {remedy}."
    )


def _drawn(entry: Entry) -> str:
    """Say where a number's draws lie, to follow "the draws have"."""
    low, high = entry.ends()
    if low and high:
        return f"{entry.name} from {low} to {high}"
    if low or high:
        return f"{entry.name} at least {low}" if low else f"{entry.name} at most {high}"
    return f"no finite value of {entry.name}"


def _warnings(draws: StepDraws, entries: list[Entry], level: float, whose: str) -> list[str]:
    if not draws.has_converged:
        remedy = "fix or bound a parameter, or try" if offers("params") else "try"
        return [
            f"The sampler has not converged{whose}, so there are no intervals, and the band may be "
            f"too narrow. The data may allow quite different boundaries: {remedy} a simpler shape."
        ]
    found = []
    if unbounded := [*draws.unbounded] or [e.name for e in entries if e.interval == _OPEN]:
        found.append(f"The data do not bound {', '.join(unbounded)}{whose}.")
    apart = [_drawn(entry) for entry in entries if not entry.holds_value]
    if apart or draws.agreement < 0.5 - level / 2:
        how = f"have {' and '.join(apart)}" if apart else "form a band that the boundary leaves"
        central = f"the central {100 * level:g}% of the draws"
        found.append(f"The fit and the draws disagree{whose}: {central} {how}.")
    return found
