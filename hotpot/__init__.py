"""A two-variable classifier whose boundary is a curve that you choose."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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
    from hotpot.api import compare, fit
    from hotpot.comparison import Comparison
    from hotpot.datasets import make_hotpot
    from hotpot.estimator import HotpotClassifier
    from hotpot.model import Model
    from hotpot.plots.gallery import plot_gallery
    from hotpot.saving import load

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

# Imported on first use: scikit-learn and matplotlib each take longer than all the rest.
_HOMES = {
    "Comparison": "comparison",
    "HotpotClassifier": "estimator",
    "Model": "model",
    "compare": "api",
    "fit": "api",
    "load": "saving",
    "make_hotpot": "datasets",
    "plot_gallery": "plots.gallery",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hotpot' has no attribute {name!r}")
    return getattr(import_module(f"hotpot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
