"""A two-variable classifier whose boundary is a curve that you choose."""

from typing import TYPE_CHECKING, Any

from hotpot.api import compare, fit
from hotpot.comparison import Comparison
from hotpot.datasets import make_hotpot
from hotpot.model import Model
from hotpot.saving import load
from hotpot_core import (
    Boundary,
    CurveError,
    FormulaError,
    HotpotError,
    InputError,
    Param,
    PluginWarning,
    __version__,
    check_boundary,
    get_boundary,
    list_boundaries,
)

if TYPE_CHECKING:
    from hotpot.estimator import HotpotClassifier
    from hotpot.plots.gallery import plot_gallery

__all__ = [
    "Boundary",
    "Comparison",
    "CurveError",
    "FormulaError",
    "HotpotClassifier",
    "HotpotError",
    "InputError",
    "Model",
    "Param",
    "PluginWarning",
    "__version__",
    "check_boundary",
    "compare",
    "fit",
    "get_boundary",
    "list_boundaries",
    "load",
    "make_hotpot",
    "plot_gallery",
]

# scikit-learn and matplotlib each take longer to import than all the rest.
_LAZY = {"HotpotClassifier": "hotpot.estimator", "plot_gallery": "hotpot.plots.gallery"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'hotpot' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return __all__
