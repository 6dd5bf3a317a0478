"""What a check found."""

from dataclasses import dataclass

import sympy as sp

from hotpot_core.boundary import Boundary
from hotpot_core.formula import write_formula


@dataclass(frozen=True)
class Verdict:
    """True with the reason, False with a witness, or None with such evidence as there is."""

    holds: bool | None
    reason: str

    @property
    def status(self) -> str:
        return {True: "proved", False: "refuted", None: "undecided"}[self.holds]

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"


@dataclass(frozen=True, repr=False)
class Report:
    """The verdicts on a curve. ``covers`` states the x and parameter values they speak of."""

    boundary: Boundary
    covers: str
    continuity: Verdict
    odd: Verdict
    even: Verdict

    @property
    def continuous(self) -> bool | None:
        """True, False, or None when undecided."""
        return self.continuity.holds

    @property
    def symmetry(self) -> str | None:
        """One of "odd", "even" and "none", or None when undecided."""
        # Zero is both odd and even, so a claim is heard first.
        for parity in (self.boundary.symmetry, "odd", "even"):
            if parity and getattr(self, parity).holds:
                return parity
        return "none" if self.odd.holds is self.even.holds is False else None

    @property
    def faults(self) -> list[str]:
        """The witnesses against continuity and against the symmetry that the curve claims."""
        claims = {"continuous": self.continuity}
        if self.boundary.symmetry:
            claims[self.boundary.symmetry] = getattr(self, self.boundary.symmetry)
        return [f"not {claim}: {v.reason}" for claim, v in claims.items() if v.holds is False]

    def __repr__(self) -> str:
        lines = {
            "checked": self.boundary.statement,
            "covers": self.covers,
            "continuous": self.continuity,
            "odd": self.odd,
            "even": self.even,
            "symmetry": (self.symmetry or "undecided")
            + (f" (claims {self.boundary.symmetry})" if self.boundary.symmetry else ""),
        }
        return "\n".join([self.boundary.name, *(f"  {k:<11} {v}" for k, v in lines.items())])


def shown(value: sp.Expr) -> str:
    """Return a number exactly where that is short, and otherwise to six digits."""
    text = write_formula(value)
    if value.free_symbols or (len(text) <= 9 and not value.is_Float):
        return text
    rounded = value.evalf(6)
    return f"{float(rounded):.6g}" if 1e-300 < abs(rounded) < 1e300 else str(rounded)
