"""How one unit converts to another, as a formula in x. So it can be printed as well as used."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from hotpot.units.headers import Heading, headings
from hotpot.units.vocabulary import ANY, PURE, RELATIVE, is_unit, parsed, spelled_plainly

#: The conversion that changes nothing.
SAME = "x"
#: Each of these stands for whichever of its kind is meant.
_BARE = {"%": r"(wt|vol|mol)%", "mag": r"mag\(.*\)", "dex": r"dex\(.*\)", "ppm": "mg/kg|ppmv"}
_BARE |= {PURE: "ratio"}
_X = re.compile(r"\bx\b")

Equivalents = Mapping[str, float | str] | Iterable[tuple[str, float | str]]


def are_same(first: str, second: str) -> bool:
    one, other = sorted(map(spelled_plainly, (first, second)), key=len)
    return one == other or bool(one in _BARE and re.fullmatch(_BARE[one], other))


def is_logarithmic(unit: str | None) -> bool:
    return bool(unit and re.match(r"(m?mag|dex)\b|\[.*]$", spelled_plainly(unit)))


def decade(unit: str) -> float:
    """Return how much a logarithmic unit changes when what it measures changes tenfold."""
    return {"mag": 2.5, "mma": 2500.0}.get(spelled_plainly(unit)[:3], 1.0)


def conversion(unit: str, wanted: str, equivalents: Equivalents = ()) -> str | None:
    """Return the formula that takes x from a unit to the wanted one, if there is one.

    ``equivalents`` are further units, each with its factor or its formula.
    """
    if direct := _direct(unit, wanted):
        return direct
    for other, size in dict(equivalents).items():
        if first := _direct(unit, other):
            return applied(size if isinstance(size, str) else _times(size), first)
    return None


def heading_converts(heading: Heading, wanted: str, equivalents: Equivalents = ()) -> bool:
    """Whether what follows a name is a unit that converts. A rare one must be in brackets."""
    rest = heading.rest or ""
    if not (is_unit(rest) or (heading.is_bracketed and re.search(r"[^\W\d]", rest))):
        return False
    if wanted == ANY and not (heading.states_unit or heading.is_bracketed or is_logarithmic(rest)):
        return False  # every unit would do, and so any letter
    return conversion(rest, wanted, equivalents) is not None


def unit_that_converts(header: str, wanted: str, equivalents: Equivalents = ()) -> str | None:
    """Return the unit in a header, if it has one that converts to the wanted one."""
    each = (own for own in headings(header) if own.rest)
    return next((own.rest for own in each if heading_converts(own, wanted, equivalents)), None)


def applied(formula: str, operand: str) -> str:
    """Return a formula in x with something else in the place of x."""
    if formula == SAME:
        return operand
    is_simple = re.fullmatch(r"\w+|`[^`]*`|\w+\([^()]*\)", operand)
    return _X.sub(lambda _: operand if is_simple else f"({operand})", formula)


def linear_unit(unit: str) -> str:
    """Return what a unit is the logarithm of; a linear unit is its own."""
    if not is_logarithmic(unit):
        return unit
    return str(getattr(parsed(unit), "physical_unit", "")) or PURE


@lru_cache(maxsize=1024)
def _direct(unit: str, wanted: str) -> str | None:
    if are_same(unit, wanted):
        return SAME
    if wanted == PURE and spelled_plainly(unit) == "dex":
        return "10^x"
    if wanted == PURE or RELATIVE in map(spelled_plainly, (unit, wanted)):
        return None
    if (given := parsed(unit)) is None:
        return None
    if wanted == ANY:
        if not is_logarithmic(unit):
            return SAME
        return "10^x" if decade(unit) == 1 else None
    target = parsed(wanted)
    if target is None or len({_share_of(unit), _share_of(wanted)} - {None}) > 1:
        return None
    return _between(given, target, is_logarithmic(unit), is_logarithmic(wanted))


def _between(given: Any, target: Any, is_from_log: bool, is_to_log: bool) -> str | None:
    from astropy.units import UnitsError, temperature

    def at(value: float) -> float:
        return float(given.to(target, value, equivalencies=temperature()))

    try:
        if is_from_log and not is_to_log:
            return applied(_times(at(0)), f"10^({_times(math.log10(at(1) / at(0)))})")
        if is_to_log and not is_from_log:
            return _plus(applied(_times(at(10) - at(1)), "log10(x)"), at(1))
        return _plus(_times(at(1) - at(0)), at(0))
    except (UnitsError, TypeError, ValueError, ArithmeticError):
        return None


def _share_of(unit: str) -> str | None:
    """astropy takes g/kg and mmol/mol for one unit, but weight and amount are not alike."""
    top, _, bottom = spelled_plainly(unit).partition("/")
    if top == bottom and parsed(top):
        return str(parsed(top).physical_type)
    bases = list(getattr(parsed(unit), "bases", ()))
    if len(bases) == 2 and parsed(unit).physical_type == "dimensionless":
        return str(bases[0].physical_type)
    return None


def _times(factor: float) -> str:
    """Dividing by 12 is exact, where multiplying by 0.0833333333333 is not."""
    size, inverse = f"{factor:.12g}", f"{1 / factor:.12g}"
    if size == "1":
        return SAME
    return f"x/{inverse}" if len(inverse) < len(size) and factor > 0 else f"{size}*x"


def _plus(formula: str, offset: float) -> str:
    if not round(offset, 12):
        return formula
    return f"{formula} {'-' if offset < 0 else '+'} {abs(offset):.14g}"
