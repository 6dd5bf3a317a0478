"""A header is a name and a unit, as in SIO2(WT%), sand_percent and % Sand."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from hotpot.units.vocabulary import is_unit

_BRACKETED = re.compile(r"(.+?)\s*[(\[{]\s*(?:in )?(.+?)\s*[)\]}]")
_BREAK = re.compile(r"[\s_,.:/]+(?:in\s+)?|(?=%)|(?<=\d)(?=wt|pp[mb])", re.IGNORECASE)
_LEADING_PERCENT = re.compile(r"(%|(?:percent|pct|perc)(?=[\s_.A-Z]))[\s_.]*(.+)", re.IGNORECASE)
#: A decimal point counts.
_PUNCTUATION = re.compile(r"[\s_,()\[\]{}]|(?<!\d)\.|\.(?!\d)")
#: Without brackets, these units are as likely to be words, as in mag_g and depth_min.
_ALSO_A_WORD = re.compile(r"(?i)[^\W\d]\d?|min|in|mo|ab|pc|au|mas|counts?|cells?|ratio|wt|lg|log")
#: East Asian keyboards type brackets and per cent signs in full width.
_WIDE_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_LONGEST = 200


class Heading(NamedTuple):
    """One way to read a header: a name, and what follows it."""

    name: str
    rest: str | None
    #: If not, what follows is as likely to be a word, such as "coarse" or "err", as a unit.
    is_bracketed: bool = False

    @property
    def states_unit(self) -> bool:
        """Whether what follows is plainly a unit. The g of mag_g is not."""
        rest = self.rest or ""
        return is_unit(rest) and (self.is_bracketed or not _ALSO_A_WORD.fullmatch(rest))


def name_key(name: str) -> str:
    """Return what is left of a name when case, spacing and punctuation do not count.

    Marks with a meaning stay, as in FeO*, Mg#, u-g and Ti/V.
    """
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", name).casefold())


def headings(header: str) -> Iterator[Heading]:
    """Yield the whole header first, and then its names from the shortest to the longest."""
    header = header.translate(_WIDE_TO_ASCII).strip()
    yield Heading(name_key(header), None)
    if len(header) > _LONGEST:
        return
    if ".." in header:  # R has made EC..mS.m. of "EC (mS/m)"
        name, _, rest = header.partition("..")
        if rest := rest.strip(".").replace(".", "_"):
            yield Heading(name_key(name), rest, is_bracketed=True)
        return
    bracketed = [
        found
        for start in re.finditer(r"(?<=.)[(\[{]", header)
        if (found := _BRACKETED.fullmatch(header, start.start() - 1)) and _is_balanced(found[2])
    ]
    for found in bracketed:
        yield Heading(name_key(header[: found.end(1)]), found[2], is_bracketed=True)
    if found := _LEADING_PERCENT.fullmatch(header):
        yield Heading(name_key(found[2]), "%")
    end = bracketed[0].start(2) - 2 if bracketed else len(header)
    for gap in _BREAK.finditer(header):
        rest = header[gap.end() :]
        # Ti/V is a ratio, but t/ms is a time in milliseconds.
        is_ratio = gap[0] == "/" and not (is_unit(rest) and len(rest) > 1)
        if rest and 0 < gap.start() < end and gap.end() <= end and not is_ratio:
            yield Heading(name_key(header[: gap.start()]), rest)


def _is_balanced(text: str) -> bool:
    """In "Methane (CH4) (ppm)", the first bracket does not run to the end."""
    depth = 0
    for mark in text:
        depth += (mark in "([{") - (mark in ")]}")
        if depth < 0:
            return False
    return depth == 0


def unit_heading(header: str) -> Heading | None:
    """Return the reading of a header that plainly has a unit, if it has one."""
    return next((each for each in headings(header) if each.states_unit), None)


def unit_in(header: str) -> str | None:
    heading = unit_heading(header)
    return heading and heading.rest


def without_unit(header: str) -> tuple[str, str | None]:
    """Split a header that plainly ends in a unit."""
    heading = unit_heading(header)
    if not (heading and heading.rest and heading.rest in header):
        return header, None
    name = header[: header.rindex(heading.rest)].rstrip(" _.,:/([{")
    return name or header, heading.rest
