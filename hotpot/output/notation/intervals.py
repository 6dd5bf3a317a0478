"""Parameters with their intervals, to as many digits as the intervals justify."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import sympy as sp

from hotpot.learning.findings import StepDraws
from hotpot.measuring.wording import printable
from hotpot.output.notation.latex import words
from hotpot.rules import Region, Rule
from hotpot_core.arrays import Pair


class Figures(NamedTuple):
    """A value and its interval's ends as text. An end that the data do not give is empty."""

    value: str
    low: str
    high: str

    def span(self) -> str:
        if self.low and self.high:
            return f"{self.low} to {self.high}"
        side = (
            f"at least {self.low}; " if self.low else f"at most {self.high}; " if self.high else ""
        )
        return f"{side}not bounded by the data"


def intervals(region: Region, draws: StepDraws, level: float, learn: str) -> dict[str, Pair]:
    """Return the central interval of each learned parameter; unlimited if sampling failed."""
    found = {}
    for name, param in region.shape.free.items() if learn != "angle" else ():
        values = [each.values[name] for each in draws.regions]
        low, high = np.quantile(values, [0.5 - level / 2, 0.5 + level / 2]).tolist()
        low, high = draws.unbounded.get(name, (low, high)) if draws.has_converged else param.bounds
        # The fit's own value is plausible too, though a skewed posterior may have it in a tail.
        found[name] = min(low, region.values[name]), max(high, region.values[name])
    return found


def matched(value: float, interval: Pair) -> Figures:
    """Round to two digits of the interval's width."""
    ends = [end for end in interval if math.isfinite(end)]
    width = max([*ends, value]) - min([*ends, value]) or abs(value) / 10 or 1
    last = math.floor(math.log10(width)) - 1

    def written(number: float) -> str:
        if not math.isfinite(number):
            return ""
        number = round(number, -last) + 0.0
        if -7 < last < 5 or not number:
            return f"{number:.{max(-last, 0) * (last > -7)}f}"
        mantissa, _, exponent = (
            f"{number:.{max(math.floor(math.log10(abs(number))) - last, 0)}e}".partition("e")
        )
        return f"{mantissa}e{int(exponent)}"

    return Figures(*map(written, (value, *interval)))


def stated(value: float, interval: Pair, has_converged: bool) -> str:
    figures = matched(value, interval)
    return f"{figures.value} ({figures.span() if has_converged else 'no interval: see below'})"


def warnings_about(rule: Rule, draws: Sequence[StepDraws]) -> list[str]:
    found = []
    for label, step in zip(rule.labels, draws, strict=False):
        whose = f" for {printable(label)}" * (len(draws) > 1)
        if not step.has_converged:
            found.append(
                f"The sampler has not converged{whose}, so there are no intervals, and the band "
                "may be too narrow. The data may allow quite different boundaries: fix or bound a "
                "parameter, or try a simpler shape."
            )
        if step.unbounded:
            found.append(f"The data do not bound {', '.join(step.unbounded)}{whose}.")
    return found


def latex_table(
    rule: Rule, draws: Sequence[StepDraws], found: Sequence[Mapping[str, Pair]], level: float
) -> str:
    """Return a tabular with a row for each parameter."""

    def maths(number: str) -> str:
        mantissa, _, exponent = number.partition("e")
        return number and (
            rf"${mantissa} \times 10^{{{exponent}}}$" if exponent else f"${mantissa}$"
        )

    has_steps, rows = len(rule.regions) > 1, []
    for label, region, step, own in zip(rule.labels, rule.regions, draws, found, strict=False):
        for name, interval in own.items():
            figures = Figures(*map(maths, matched(region.values[name], interval)))
            symbol = sp.latex(sp.Symbol(name)) if name.isascii() and name.isalnum() else words(name)
            span = figures.span() if step.has_converged else "not converged"
            rows.append([f"${words(label)}$"] * has_steps + [f"${symbol}$", figures.value, span])
    head = ["Class"] * has_steps + ["Parameter", "Value", rf"{100 * level:g}\% interval"]
    lines = [" & ".join(row) + r" \\" for row in (head, *rows)]
    columns = "l" * has_steps + "lrl"
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
            lines[0],
            r"\hline",
            *lines[1:],
            r"\hline",
            r"\end{tabular}",
        ]
    )
