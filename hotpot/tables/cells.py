"""What one cell may mean."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any, Self

from hotpot.options.declaring import option
from hotpot.options.forms import PAIRS, REPEATED, SWITCH, WHOLE_NUMBER
from hotpot.options.voice import spelled
from hotpot_core import InputError
from hotpot_core.errors import require_choice

#: In lower case. "None" and "-" are not here: people use them as labels.
MISSING = frozenset(
    ("", "na", "n/a", "nan", "null", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#name?")
) | {"#num!", "#null!", "#spill!", "#calc!"}
OTHER_MARK = {".": ",", ",": "."}
#: Patterns by decimal mark. In NUMBER, the other mark may group thousands.
PLAIN = {m: rf"[+-]?(?:[0-9]+(?:[{m}][0-9]*)?|[{m}][0-9]+)(?:[eE][+-]?[0-9]+)?" for m in ".,"}
NUMBER = {
    m: re.compile(rf"{PLAIN[m]}|[+-]?[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{3}})+(?:[{m}][0-9]*)?")
    for m, other in OTHER_MARK.items()
}
_MEASUREMENT = re.compile(r"([<>]=?|[≤≥])? *([^±]{1,60}?)(?: *(?:±|\+/?-) *(.{1,60}))?")
_SPACED_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:[ '’][0-9]{3})+(?:[.,][0-9]*)?")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The user's answers to what a file can leave ambiguous."""

    header: int | None = option("--header LINE", "The header's line; 0 for none.", WHOLE_NUMBER)
    decimal: str | None = option("--decimal MARK", "The decimal mark: . or ,")
    #: A final * stands for any ending.
    missing: tuple[str, ...] = option(
        "--missing VALUE",
        "A cell that means no value, such as -9999, bdl or '<*'.",
        REPEATED,
        default=(),
    )
    #: Not as a missing-value code, nor as another label's spelling.
    keep: tuple[str, ...] = option(
        "--keep VALUE", "A cell to take as it is, such as the label NA or Co.", REPEATED, default=()
    )
    ignore_case: bool = option(
        "--ignore-case", "Merge even short labels that differ only in case.", SWITCH, default=False
    )
    below_limit: str | None = option(
        "--below-limit WHERE", "Put a number in place of a cell such as <10: its limit, or half."
    )
    units: Mapping[str, str] | None = option(
        "--unit COLUMN=UNIT", "A column's unit, if the file lacks it or has it wrong.", PAIRS
    )
    transpose: bool = option(
        "--transpose", "The samples are columns, and the first holds names.", SWITCH, default=False
    )
    sheet: str | None = option("--sheet NAME", "The worksheet, FITS table or FCS data set.")
    encoding: str | None = option("--encoding NAME", "The text encoding.")

    def __post_init__(self) -> None:
        if self.header is not None and self.header < 0:
            raise InputError(f"The header's line is counted from 1, so it is not {self.header}.")
        if self.decimal is not None:
            require_choice("The decimal mark", self.decimal, OTHER_MARK)
        if self.below_limit is not None:
            require_choice(
                "What stands for a value below a limit", self.below_limit, ("limit", "half")
            )
        units = self.units or {}
        if not (isinstance(units, Mapping) and all(isinstance(u, str) for u in units.values())):
            raise InputError(
                f"{spelled('units')} takes each column's unit as text, as in "
                f"{spelled('units', {'age': 'months'})}."
            )

    @cached_property
    def missing_numbers(self) -> list[float]:
        return _numbers_in(self.missing)

    @cached_property
    def kept_numbers(self) -> list[float]:
        return _numbers_in(self.keep)

    def is_gap(self, text: str) -> bool:
        return text.lower() in MISSING or self.calls_missing(text)

    def calls_missing(self, text: str) -> bool:
        """Whether the user said that this cell holds no value."""
        return any(
            key(text).startswith(key(code[:-1]))
            if code[1:].endswith("*")
            else key(text) == key(code)
            for code in self.missing
        )


class UncalculatedFormula(str):
    """The text of a formula that its workbook saved with no value."""


class Shown(float):
    """A number that its file shows as other text, as SPSS shows the code 1 as "male"."""

    text: str

    @classmethod
    def with_text(cls, value: float, text: str) -> Self:
        (shown := cls(value)).text = text
        return shown

    def __str__(self) -> str:
        return self.text


class Percentage(Shown):
    """A workbook stores 7.44% as 0.0744. It is 7.44 here, as in the workbook's own CSV."""

    stored: float

    @classmethod
    def of(cls, stored: float) -> Self:
        digits = Decimal(f"{stored:.15g}").scaleb(2)
        (shown := cls.with_text(float(digits), f"{digits:f}%")).stored = stored
        return shown


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    return "" if cell is None else str(cell).upper() if isinstance(cell, bool) else str(cell)


def tidy_number(text: str) -> str:
    """Undo typography: wide digits, a true minus, spaces between thousands, a per cent sign."""
    if not text.isascii():
        text = "".join(c if c in "¹²³" else unicodedata.normalize("NFKC", c) for c in text)
    text = text.strip().removesuffix("%").rstrip().replace("−", "-")
    return re.sub("[ '’]", "", text) if _SPACED_THOUSANDS.fullmatch(text) else text


def as_number(text: str, mark: str) -> float | None:
    text = tidy_number(text)
    if not NUMBER[mark].fullmatch(text):
        return None
    return float(text.replace(OTHER_MARK[mark], "").replace(",", "."))


def _numbers_in(texts: Sequence[str]) -> list[float]:
    found = (as_number(text, "." if as_number(text, ".") is not None else ",") for text in texts)
    return [number for number in found if number is not None]


def without_sign_or_error(text: str) -> tuple[str, str, str]:
    """Split "<5" or "5.2 ± 0.3" into a limit's sign, the value and an error. Each may be empty."""
    found = _MEASUREMENT.fullmatch(text.strip().replace("＜", "<").replace("＞", ">"))
    return (found[1] or "", found[2], found[3] or "") if found else ("", text, "")


@lru_cache(maxsize=1 << 16)
def is_number(text: str) -> bool:
    text = tidy_number(text)
    return bool(NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def is_measurement(text: str) -> bool:
    """Whether a cell is a number, with or without an error or the sign of a limit."""
    return is_number(without_sign_or_error(text)[1])


def is_text(text: str) -> bool:
    return text.lower() not in MISSING and not is_number(text)


def is_comment(row: Sequence[str]) -> bool:
    """Whether a row is a remark. One that starts #DIV/0! or #17, as an ID might, is not."""
    first = row[0]
    if not (first.startswith("#") and is_text(first)):
        return False
    is_set_off = first[1:2] in "# " and not is_number(first[1:])
    return is_set_off or not any(map(is_number, row))


def spelling(text: str) -> str:
    """Return a name or label with its spacing and Unicode form made regular."""
    return "".join(unicodedata.normalize("NFKC", unguarded(text.strip())).split())


def key(text: str) -> str:
    """Return what is left of a name or label when case and spacing do not count."""
    return spelling(text).casefold()


def looks_like_formula(text: str) -> bool:
    start = text.lstrip()
    return len(start) > 1 and start[0] in "=+-@" and not is_number(text)


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run when it opens a CSV."""
    return "'" + text if looks_like_formula(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and looks_like_formula(text[1:]) else text
