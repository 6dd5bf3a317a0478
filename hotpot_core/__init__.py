"""Shapes, their proofs and the exact angle. `hotpot` uses only the names that are listed here."""

from hotpot_core.angle import Points, angle_profile, best_angle, principal, turn
from hotpot_core.arrays import Array, Bools, Floats, Ints, Pair, chunks, code_totals, looked_up
from hotpot_core.boundary import Boundary, Param
from hotpot_core.condition import comparisons, joined
from hotpot_core.discovery import (
    RESERVED,
    as_boundary,
    get_boundary,
    installed_as,
    list_boundaries,
    registry,
)
from hotpot_core.errors import (
    CurveError,
    FormulaError,
    HotpotError,
    InputError,
    PluginWarning,
    did_you_mean,
    listed,
    require_choice,
)
from hotpot_core.formula import write_formula
from hotpot_core.gaps import find_gap, may_break, nonzero_guards, require_unbroken
from hotpot_core.hookspecs import hookimpl
from hotpot_core.numeric import EXP_LIMIT, evaluator, fraction, is_decimal, is_reciprocal, terms
from hotpot_core.placing import Placement, placed
from hotpot_core.proofs import Report, check_boundary, require_sound
from hotpot_core.version import __version__
from hotpot_core.vocabulary import guards, x, y

__all__ = [  # noqa: RUF022
    # For a plugin's author
    "Boundary",
    "Param",
    "hookimpl",
    "x",
    "y",
    "Report",
    "check_boundary",
    "get_boundary",
    "list_boundaries",
    "__version__",
    # Errors
    "CurveError",
    "FormulaError",
    "HotpotError",
    "InputError",
    "PluginWarning",
    "did_you_mean",
    "listed",
    "require_choice",
    # Finding and vetting shapes
    "RESERVED",
    "as_boundary",
    "installed_as",
    "registry",
    "require_sound",
    "find_gap",
    "may_break",
    "nonzero_guards",
    "require_unbroken",
    # Expressions
    "EXP_LIMIT",
    "comparisons",
    "evaluator",
    "fraction",
    "guards",
    "is_decimal",
    "is_reciprocal",
    "joined",
    "terms",
    "write_formula",
    # The exact angle
    "Placement",
    "Points",
    "angle_profile",
    "best_angle",
    "placed",
    "principal",
    "turn",
    # Arrays
    "Array",
    "Bools",
    "Floats",
    "Ints",
    "Pair",
    "chunks",
    "code_totals",
    "looked_up",
]
