"""What each column of a table is for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hotpot.options.declaring import option
from hotpot.options.forms import COVARIATES, PAIRS_OR_AUTO, SEVERAL

#: Given for the features or the errors, it leaves them to be found.
AUTO = "auto"
#: The roles that say what a row is worth.
WORTH = ("sample_weight", "counts", "groups")


@dataclass(frozen=True, kw_only=True, eq=False)
class Roles:
    """The label and what a row is worth are each a column's name, or a value for each row."""

    features: Any = option(
        "--features A B [C]",
        "Two columns or formulas of columns, or three parts of a whole. To fit, auto picks the "
        "best pair.",
        SEVERAL,
    )
    label: Any = option("--label COLUMN", "The label column.")
    sample_weight: Any = option("--weight COLUMN", "A column of row weights.")
    counts: Any = option("--count --counts COLUMN", "How often each row was seen.")
    groups: Any = option("--group COLUMN", "Each row's subject, for repeated measurements.")
    covariates: Any = option(
        "--covariate COLUMN",
        "A further column that the formula names: numbers, or two words. sex=F,M says which "
        "counts as 0 and which as 1.",
        COVARIATES,
    )
    errors: Mapping[str, Any] | str | None = option(
        "--error COLUMN=ERROR",
        "A column's standard error: another column, a number, or such as 2%. auto finds those "
        "named as NII_err and e_NII are.",
        PAIRS_OR_AUTO,
    )
    where: str | None = option(
        "--where CONDITION",
        "Use only the rows that meet this, such as \"site == 'A' and age > 18\".",
    )
    #: Whether a row with a gap is left out and counted. Python, which prints nothing, refuses it.
    skips_gaps: bool = False

    @property
    def is_auto(self) -> bool:
        return isinstance(self.features, str) and self.features == AUTO

    def named(self) -> dict[str, str]:
        """Return the column of each role that is given by a name, apart from the features."""
        given = {role: getattr(self, role) for role in ("label", *WORTH)}
        return {role: name for role, name in given.items() if isinstance(name, str)}
