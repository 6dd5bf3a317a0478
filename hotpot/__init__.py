"""A two-variable classifier whose boundary is a curve that you choose."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hotpot.api.checking import check_diagram
    from hotpot.api.classifying import classify
    from hotpot.api.comparison import compare
    from hotpot.api.datasets import make_hotpot
    from hotpot.api.defining import define, get_diagram, load
    from hotpot.api.estimator import HotpotClassifier
    from hotpot.api.fitting import cross_validate, enclose, fit
    from hotpot.data.files import read_table
    from hotpot.jobs.classification import Classification
    from hotpot.jobs.comparison import Comparison
    from hotpot.models.evaluation import Evaluation
    from hotpot.models.model import Model
    from hotpot.models.uncertainty import Uncertainty
    from hotpot.output.figures.gallery import plot_gallery
    from hotpot_core import (
        Boundary,
        Column,
        CurveError,
        Diagram,
        FormulaError,
        Guide,
        HotpotError,
        InputError,
        Param,
        PluginWarning,
        Scheme,
        Whole,
        __version__,
        check_boundary,
        get_boundary,
        list_boundaries,
        list_diagrams,
        list_schemes,
    )

__all__ = [
    "Boundary",
    "Classification",
    "Column",
    "Comparison",
    "CurveError",
    "Diagram",
    "Evaluation",
    "FormulaError",
    "Guide",
    "HotpotClassifier",
    "HotpotError",
    "InputError",
    "Model",
    "Param",
    "PluginWarning",
    "Scheme",
    "Uncertainty",
    "Whole",
    "__version__",
    "check_boundary",
    "check_diagram",
    "classify",
    "compare",
    "cross_validate",
    "define",
    "enclose",
    "fit",
    "get_boundary",
    "get_diagram",
    "list_boundaries",
    "list_diagrams",
    "list_schemes",
    "load",
    "make_hotpot",
    "plot_gallery",
    "read_table",
]

# Imported on first use: scikit-learn and matplotlib each take longer than all the rest,
# and the command tunes the garbage collector before sympy. Any other name is the core's.
_HOMES = {
    "Comparison": "jobs.comparison",
    "Evaluation": "models.evaluation",
    "HotpotClassifier": "api.estimator",
    "Model": "models.model",
    "Uncertainty": "models.uncertainty",
    "check_diagram": "api.checking",
    "Classification": "jobs.classification",
    "classify": "api.classifying",
    "compare": "api.comparison",
    "cross_validate": "api.fitting",
    "define": "api.defining",
    "fit": "api.fitting",
    "enclose": "api.fitting",
    "get_diagram": "api.defining",
    "load": "api.defining",
    "read_table": "data.files",
    "make_hotpot": "api.datasets",
    "plot_gallery": "output.figures.gallery",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'hotpot' has no attribute {name!r}")
    home = f"hotpot.{_HOMES[name]}" if name in _HOMES else "hotpot_core"
    return getattr(import_module(home), name)


def __dir__() -> list[str]:
    return __all__
