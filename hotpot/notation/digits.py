"""Round a rule's constants as far as the training rows allow."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hotpot.axes import on_axes
from hotpot.data import Columns, corners
from hotpot.rule import Rule
from hotpot_core.arrays import Bools, Ints, Pair, chunks
from hotpot_core.gaps import find_gap

_ALL_DIGITS = 17
_TYPED_DIGITS = 6


def shortest(rule: Rule, columns: Columns, predicted: Bools, extent: tuple[Pair, Pair]) -> Rule:
    """Find the fewest digits that serve all constants alike, then shorten each in turn."""
    box = corners(extent)
    spans = [float(np.ptp(column)) for column in on_axes(box, rule.axes)]
    suspects = np.arange(0, len(predicted), len(predicted) // 2000 + 1)

    def misses(trial: Rule, rows: Ints | slice) -> Ints:
        part = (columns[0][rows], columns[1][rows])
        margin = trial.margin(part)
        # Short decimals can put a row exactly on the curve, where a reader's rounding decides.
        sizes = zip(on_axes(part, rule.axes), rule.v, spans, strict=True)
        noise = sum(abs(v) * (1e-15 * np.abs(z) + 1e-12 * span) for z, v, span in sizes)
        is_wrong = (trial.is_second(margin) != predicted[rows]) | np.isnan(margin)
        if (is_close := np.abs(margin) <= noise).any():
            is_wrong |= is_close & (np.abs(rule.margin(part)) > noise)
        return np.flatnonzero(is_wrong)

    def agrees(digits: Sequence[int]) -> bool:
        nonlocal suspects
        trial = _rounded(rule, digits, spans)
        if len(misses(trial, suspects)):
            return False
        for rows in chunks(len(predicted)):
            if len(missed := misses(trial, rows)):
                suspects = np.append(suspects, rows.start + missed[:100])
                return False
        u = trial.frame(box)[0]
        return not find_gap(rule.curve, trial.values, u.min(), u.max())

    count = 7 + len(rule.values)
    enough = next((d for d in range(1, _ALL_DIGITS) if agrees([d] * count)), _ALL_DIGITS)
    digits, before = [enough] * count, None
    while digits != before:
        before = digits
        for index in range(count):
            trials = ([*digits[:index], d, *digits[index + 1 :]] for d in range(1, digits[index]))
            digits = next(filter(agrees, trials), digits)
    return _rounded(rule, digits, spans)


def _rounded(rule: Rule, digits: Sequence[int], spans: list[float]) -> Rule:
    counts = iter(digits)

    def cut(value: float, negligible: float = 0.0, size: float = math.inf) -> float:
        """Round to the next count of digits, counted from ``size`` if the value is larger."""
        count = next(counts)
        if count == _ALL_DIGITS:
            return value
        if value == 0 or (count == 1 and abs(value) <= negligible):  # such as cos(90 degrees)
            return 0.0
        return round(value, count - 1 - math.floor(math.log10(min(abs(value), size))))

    def direction(pair: Pair) -> Pair:
        reach = max(abs(pair[0]) * spans[0], abs(pair[1]) * spans[1])
        return cut(pair[0], 1e-12 * reach / spans[0]), cut(pair[1], 1e-12 * reach / spans[1])

    # An origin near 1e9 or 2015 needs its digits where the data vary, not at the front.
    first, second = (cut(o, 1e-12 * span, span) for o, span in zip(rule.origin, spans, strict=True))
    u, v, height = direction(rule.u), direction(rule.v), cut(rule.height)
    values = {}
    for name, value in rule.values.items():
        param, short = rule.curve.params[name], cut(value)
        is_typed = param.fixed and float(f"{value:.{_TYPED_DIGITS}g}") == value
        is_allowed = param.bounds[0] <= short <= param.bounds[1]
        values[name] = short if is_allowed and not is_typed else value
    return replace(rule, values=values, origin=(first, second), u=u, v=v, height=height)
