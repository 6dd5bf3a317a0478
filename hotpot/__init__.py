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
    from hotpot.api.comparison import Comparison, compare
    from hotpot.api.datasets import make_hotpot
    from hotpot.api.defining import define
    from hotpot.api.estimator import HotpotClassifier
    from hotpot.api.fitting import cross_validate, fit
    from hotpot.api.model import Model, load
    from hotpot.api.uncertainty import Uncertainty
    from hotpot.measuring.evaluation import Evaluation
    from hotpot.output.figures.gallery import plot_gallery

__all__ = [
    "Boundary",
    "Comparison",
    "CurveError",
    "Evaluation",
    "FormulaError",
    "HotpotClassifier",
    "HotpotError",
    "InputError",
    "Model",
    "Param",
    "PluginWarning",
    "Uncertainty",
    "__version__",
    "check_boundary",
    "compare",
    "cross_validate",
    "define",
    "fit",
    "get_boundary",
    "list_boundaries",
    "load",
    "make_hotpot",
    "plot_gallery",
]

# Imported on first use: scikit-learn and matplotlib each take longer than all the rest.
_HOMES = {
    "Comparison": "api.comparison",
    "Evaluation": "measuring.evaluation",
    "HotpotClassifier": "api.estimator",
    "Model": "api.model",
    "Uncertainty": "api.uncertainty",
    "compare": "api.comparison",
    "cross_validate": "api.fitting",
    "define": "api.defining",
    "fit": "api.fitting",
    "load": "api.model",
    "make_hotpot": "api.datasets",
    "plot_gallery": "output.figures.gallery",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hotpot' has no attribute {name!r}")
    return getattr(import_module(f"hotpot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
