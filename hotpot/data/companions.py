"""Columns that qualify another: its error, its unit, or the sign that makes it a limit."""

import re
from collections import defaultdict
from enum import Enum
from typing import NamedTuple

from hotpot.units.headers import headings, name_key, without_unit


class Holds(Enum):
    """What a companion holds, with the words that say so."""

    ERROR = (
        r"1? ?(?:σ|sigma|s[de])|1 ?s|e|err(?:or)?s?|unc(?:ert(?:ainty)?)?|sig|std(?:dev)?|±|\+/?-"
    )
    TWO_ERRORS = r"(?:int|prop)?2 ?(?:σ|sigma|s[de]?)"
    INVERSE_VARIANCE = "ivar"
    SIGNAL_TO_NOISE = "snr?|s/n|s2n"
    SIGN = "l|(?:lim(?:it)?[ _]?)?flags?|lim(?:it)?|q|qual(?:ifier)?s?|sign|remark(?:s|[ _]code)?"
    IS_UPPER_LIMIT = "ul|uplim|upper[ _]?limit"
    UNIT = "units?|uom"


class Companion(NamedTuple):
    place: int
    holds: Holds
    #: Any unit in its header.
    unit: str | None


# A lone letter counts as in e_NII and NII_e, but "L (%)" and "V (L)" are a quantity and its unit.
_SUFFIXED = r"(?i)(?P<name>.+?)[\s_.(\[-]+(?![a-z][)\]])(?:±|\+/?-)? ?(?:{})[)\]]?"
_PREFIXED = r"(?i)(?![a-z][\s(\[])(?:{})[\s_.(\[]+(?P<name>.+?)[)\]]?"
_FORMS = {
    holds: [re.compile(form.format(holds.value)) for form in (_SUFFIXED, _PREFIXED)]
    for holds in Holds
}
_FORMS[Holds.ERROR].append(re.compile(r"(?i)(?P<name>.+?)(?:err|error)"))
_FORMS[Holds.SIGNAL_TO_NOISE].append(re.compile(r"(?i)(?P<name>.+?)snr"))
#: A header of no more than this is of the column on its left. pandas numbers those that repeat.
_ALONE = {
    Holds.ERROR: re.compile(r"(?i)(?:err(?:or)?|±|\+/?-|(?:± ?)?1 ?(?:σ|sigma|s[de]?))(?:\.\d+)?"),
    Holds.TWO_ERRORS: re.compile(rf"(?i)(?:± ?)?(?:{Holds.TWO_ERRORS.value})(?:\.\d+)?"),
}
_LONGEST = 200


def companions_by_name(headers: list[str]) -> dict[str, list[Companion]]:
    """Return the companions under the key of each name that they may qualify."""
    found = defaultdict(list)
    for place, header in enumerate(each[:_LONGEST] for each in headers):
        # The s of "2s" is no second.
        for text, unit in dict.fromkeys([(header, None), without_unit(header)]):
            if owner := _owner(text, headers[place - 1] if place else None):
                found[owner[0]].append(Companion(place, owner[1], unit))
                break
    return dict(found)


def _owner(text: str, on_its_left: str | None) -> tuple[str, Holds] | None:
    for holds, pattern in _ALONE.items():
        if on_its_left and pattern.fullmatch(text):
            return name_key(without_unit(on_its_left)[0]), holds
    for holds in (Holds.TWO_ERRORS, Holds.IS_UPPER_LIMIT, *Holds):
        if found := next(filter(None, (form.fullmatch(text) for form in _FORMS[holds])), None):
            return name_key(without_unit(found["name"])[0]), holds
    return None


def keys_of(header: str) -> list[str]:
    """Return the keys under which the companions of a column are listed."""
    bracketed = (each.name for each in headings(header) if each.is_bracketed)
    return list(dict.fromkeys([name_key(without_unit(header)[0]), *bracketed]))
