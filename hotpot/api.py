"""`fit` and `compare`: the two ways in."""

from collections.abc import Iterable, Mapping
from typing import Any

from hotpot.axes import LINEAR
from hotpot.comparison import Comparison, candidates, choose_curve, compare_rows
from hotpot.data import read_rows
from hotpot.fitting import Options, fit_rows
from hotpot.model import Model
from hotpot.validation import FOLDS
from hotpot_core import InputError


def fit(
    X: Any,
    y: Any,
    boundary: Any = "sigmoid",
    learn: str = "all",
    *,
    scale: bool = True,
    params: dict[str, Any] | None = None,
    domain: str | None = None,
    axes: Any = LINEAR,
    sample_weight: Any = None,
    class_weight: Mapping[Any, float] | str | None = None,
    progress: bool = False,
) -> Model:
    """Fit a curve that divides two classes.

    Parameters
    ----------
    X : array, list of rows, dict of columns, or pandas or polars frame
        Two numeric columns.
    y : array, list or series
        Any two labels.
    boundary : name, Boundary, formula, sympy expression or vectorised callable
        The curve. ``"auto"`` picks an installed one by cross-validation.
    learn : {"all", "angle", "params"}
        ``"all"`` learns the angle, position, size and parameters; ``"angle"`` the angle alone;
        ``"params"`` the parameters of an upright ``y = f(x)`` in the data's own units.
    scale : bool
        If false, turn the curve in the coordinates as given.
    params : dict, optional
        A number fixes a parameter, and a pair bounds it.
    domain : str, optional
        Such as ``"x < b"``. Beyond it the curve keeps its value at the edge.
    axes : pair of {"linear", "log", "asinh"}
        The scale of each feature. ``"log"`` is to base 10.
    sample_weight : array, optional
    class_weight : dict or "balanced", optional
    progress : bool
        Show a bar on a terminal while ``"auto"`` chooses.

    Examples
    --------
    >>> X, y = hotpot.make_hotpot(500, angle=-60, random_state=0)
    >>> model = hotpot.fit(X, y, learn="angle", scale=False)
    >>> round(model.angle), model.accuracy
    (-60, 1.0)
    """
    options = Options(learn, scale, axes, class_weight)
    curves, rows = candidates(boundary, params, domain), read_rows(X, y, sample_weight)
    return fit_rows(rows, choose_curve(rows, curves, options, progress), options)


def compare(
    X: Any,
    y: Any,
    boundaries: Iterable[Any] | None = None,
    *,
    folds: int = FOLDS,
    learn: str = "all",
    scale: bool = True,
    axes: Any = LINEAR,
    sample_weight: Any = None,
    class_weight: Mapping[Any, float] | str | None = None,
    progress: bool = False,
) -> Comparison:
    """Cross-validate curves beside logistic regression and the majority class.

    ``boundaries`` defaults to every installed curve, and ``progress`` shows a bar on a
    terminal. The other options are those of `fit`.

    Examples
    --------
    >>> X, y = hotpot.make_hotpot(300, random_state=0)
    >>> table = hotpot.compare(X, y, ["sigmoid"])
    >>> [row.name for row in table]
    ['sigmoid', 'logistic regression', 'majority class']
    """
    options = Options(learn, scale, axes, class_weight)
    if boundaries is None or isinstance(boundaries, str):
        boundaries = [boundaries or "auto"]
    curves = [curve for each in boundaries for curve in candidates(each)]
    if not curves:
        raise InputError("boundaries is empty: name at least one curve.")
    return compare_rows(read_rows(X, y, sample_weight), curves, options, folds, progress)
