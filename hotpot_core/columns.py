"""What a diagram says of the columns that it reads, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Column:
    """A quantity that a table may hold.

    Parameters
    ----------
    name : str
        One that starts with an underscore is only worked out on the way, and is never shown.
    unit : str, optional
        Such as "wt%", "ppm" or "mg/dL". A column in another unit is converted, and one that
        states none is taken to be in this. "1" is a pure number, which refuses any unit. "any" is
        an amount such as a flux, of which only ratios count: the columns of a formula must be in
        one linear unit, or in units that convert to one. With none, nothing is known of it.
    aliases : texts, optional
        Its other names. Case, spaces and punctuation do not count.
    formulas : texts, optional
        Ways to get it from other columns, each in its own unit. Where a row lacks it, the first
        that has a value there is used.
    wordings : dict, optional
        For a formula that would lose a reader, how the notes say it.
    at_least, above, at_most : float, optional
        What is possible. A row beyond these gets no class.
    equivalents : dict, optional
        For a unit of another kind, how many of ``unit`` it is, as in ``{"mmol/L": 18.016}`` for
        glucose in mg/dL; or else a formula in x, as in ``{"mag(AB)": "x - 2.699"}``.
    usual : (low, high), optional
        Where most values lie. It sets no row aside.
    other_units : texts, optional
        Those in which tables often have it without saying so. If more of a column's values are
        ``usual`` in one of these, the user is asked.
    either_sign : bool
        Whether some tables give it with the opposite sign. That is asked about in the same way.
    words : dict, optional
        For a word that its cells may hold, the cell that it stands for, such as "0" or "<40".
    signal_to_noise : float, optional
        A value within this many of its errors of zero is only an upper limit, at that many errors.
    error_names : texts, optional
        Names of its error's column, other than its own with such as ``_err`` or ``e_``.
    limit_flags : dict, optional
        For a column of flags, a pattern such as ``"??U*"`` that marks this one as undetected. Its
        value is then a limit, as it is too where its error's column is blank.
    """

    name: str
    unit: str | None = None
    _: KW_ONLY
    aliases: Sequence[str] = ()
    formulas: Sequence[str] = ()
    wordings: Mapping[str, str] | Sequence[tuple[str, str]] = ()
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    equivalents: Mapping[str, float | str] | Sequence[tuple[str, float | str]] = ()
    usual: Sequence[float] = ()
    other_units: Sequence[str] = ()
    either_sign: bool = False
    words: Mapping[str, str] | Sequence[tuple[str, str]] = ()
    signal_to_noise: float | None = None
    error_names: Sequence[str] = ()
    limit_flags: Mapping[str, str] | Sequence[tuple[str, str]] = ()

    def __post_init__(self) -> None:
        _freeze(self, "aliases", "formulas", "usual", "other_units", "error_names")
        for name in ("wordings", "equivalents", "words", "limit_flags"):
            object.__setattr__(self, name, tuple(dict(getattr(self, name)).items()))

    def __hash__(self) -> int:
        return hash((self.name, self.unit))  # all the fields would be slow, and add little


@dataclass(frozen=True)
class Whole:
    """Columns that make up a whole, and are recalculated to sum to 100.

    Parameters
    ----------
    parts : names
        A row that lacks one of these is taken as it is.
    minor : names, optional
        These count where they are given.
    within : (low, high)
        The sums that are possible, as percentages of the total. Any other row gets no class.
    totals : numbers
        What the parts may be meant to sum to, such as 100 or 1.
    may_lack_one : bool
        If so, a single missing part is what the others leave.
    outside : names, optional
        Some tables count these in the total and others do not, as with a soil's gravel.
    description : str
        How the notes say it: "Recalculated 12 rows to 100 without volatiles."
    """

    parts: Sequence[str]
    minor: Sequence[str] = ()
    _: KW_ONLY
    within: tuple[float, float] = (95.0, 105.0)
    totals: Sequence[float] = (100.0,)
    may_lack_one: bool = False
    outside: Sequence[str] = ()
    description: str = "to 100"

    def __post_init__(self) -> None:
        _freeze(self, "parts", "minor", "within", "totals", "outside")


def _freeze(value: object, *names: str) -> None:
    """Hold sequences as tuples. A lone text is one item, not its letters."""
    for name in names:
        given = getattr(value, name)
        object.__setattr__(value, name, (given,) if isinstance(given, str) else tuple(given))
