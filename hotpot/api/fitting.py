"""`fit`, `cross_validate` and `enclose`."""

from collections.abc import Mapping, Sequence
from typing import Any

from hotpot.api.keywords import job_of
from hotpot.jobs import CrossValidateJob, EncloseJob, FitJob, run
from hotpot.measuring.folds import FOLDS
from hotpot.models.evaluation import Evaluation
from hotpot.models.model import Model
from hotpot.rules import LINEAR


def fit(
    X: Any,
    y: Any,
    boundary: Any = "sigmoid",
    learn: str | None = None,
    *,
    features: Any = None,
    scale: bool = True,
    params: dict[str, Any] | None = None,
    domain: str | Mapping[Any, str] | None = None,
    axes: Any = LINEAR,
    positive: Any = None,
    target: str | Sequence[str] | None = None,
    confidence: float | None = None,
    prevalence: float | None = None,
    sample_weight: Any = None,
    counts: Any = None,
    groups: Any = None,
    class_weight: Mapping[Any, float] | str | None = None,
    errors: Mapping[str, Any] | str | None = None,
    covariates: Any = None,
    where: str | None = None,
    order: Sequence[Any] | None = None,
    progress: bool = False,
) -> Model:
    """Fit a rule that divides the classes with a shape of your choice.

    Parameters
    ----------
    X : array, list of rows, dict of columns, frame or astropy table
        Two numeric columns, or any number with ``features``.
    y : array, list, series or a column's name
        From 2 to 20 different labels.
    boundary : name, Boundary, formula, condition, sympy expression or vectorised callable
        The shape. ``"auto"`` picks an installed one for each step. A dict gives, in order, the
        shape of each class but the last.
    learn : {"all", "angle", "params"}, optional
        ``"all"`` learns the angle, position, size and parameters; ``"angle"`` the angle alone;
        ``"params"`` only the parameters, in the data's own units. By default it is ``"params"``
        for an equation or a condition, and ``"all"`` for a name or a bare f(x).
    features : two or three texts, optional
        Each is the name of a column or else a formula of columns, such as ``"Na2O + K2O"``.
        ``"auto"`` takes the pair of columns that separates the classes best.
    scale : bool
        If false, turn the shape in the coordinates as given.
    params : dict, optional
        A number fixes a parameter, and a pair bounds it.
    domain : str, optional
        Such as ``"x < b"``. Beyond it a curve keeps its value at the edge.
    axes : "auto", or a pair of {"linear", "log", "asinh", "auto"}
        The scale of each feature. ``"log"`` is to base 10, and ``"auto"`` takes it for a positive
        column that is strongly skewed. ``"asinh:150"`` is asinh(x/150). For three parts of a
        whole, it is ``"ternary"`` or ``"logratio"``.
    positive : label or list of labels, optional
        The class to detect, which sensitivity and precision refer to. Any others become one
        class. Several labels become one class too, such as "mild or severe".
    target : str, or two, optional
        Such as ``"sensitivity >= 0.9"``, for the positive class. It is met on these rows and, on
        average, on new ones. Specificity, precision and NPV may be asked for too, and the names
        recall, completeness, purity and PPV are understood. Two give a grey zone, such as a
        sensitivity and a specificity: between their boundaries a row is ``"undecided"``.
    confidence : float, optional
        The share of studies in which the target, or both, must hold on new rows, such as 0.95.
    prevalence : float, optional
        The positive class's share of the population in which a target for precision or NPV must
        hold. By default it is that of these rows.
    sample_weight : array or a column's name, optional
        How much each row matters beside the others. The scale makes no difference.
    counts : array of whole numbers or a column's name, optional
        How many times each row was seen.
    groups : array or a column's name, optional
        Each row's subject. The rows of a subject are not taken to be independent.
    class_weight : dict or "balanced", optional
        Like a target, it moves the boundary and leaves the probabilities as they are.
    errors : dict or "auto", optional
        Each column's standard error: another column's name, a number, a percentage such as
        ``"2%"``, or a value for each row. ``"auto"`` takes the columns named as a_err and e_a are.
        The boundary is then that between the true values.
    covariates : list of columns' names, optional
        Further columns that the formula names, as in ``"y = a*x + b + c*age"``. Each holds
        numbers or two words, which count as 0 and 1 in sorted order. A dict may give that order,
        as in ``{"sex": ("M", "F"), "age": None}``.
    where : str, optional
        Use only the rows that meet a condition, such as ``"site == 'A' and age > 40"``. It may
        test a diagram's class, as in ``"tas == 'basalt'"``.
    order : list of labels, optional
        Every class, from first to last. Their boundaries then share one shape, and cannot cross.
    progress : bool
        Show a bar on a terminal during long work.

    Returns
    -------
    Model

    Examples
    --------
    >>> X, y = hotpot.make_hotpot(500, angle=-60, random_state=0)
    >>> model = hotpot.fit(X, y, learn="angle", scale=False)
    >>> round(model.angle), model.accuracy
    (-60, 1.0)
    """
    return run(job_of(FitJob, locals(), cv=False), X).model


def cross_validate(
    X: Any,
    y: Any,
    boundary: Any = "sigmoid",
    learn: str | None = None,
    *,
    folds: int = FOLDS,
    repeats: int = 1,
    random_state: int | None = None,
    groups: Any = None,
    features: Any = None,
    scale: bool = True,
    params: dict[str, Any] | None = None,
    domain: str | Mapping[Any, str] | None = None,
    axes: Any = LINEAR,
    positive: Any = None,
    target: str | Sequence[str] | None = None,
    confidence: float | None = None,
    prevalence: float | None = None,
    sample_weight: Any = None,
    counts: Any = None,
    class_weight: Mapping[Any, float] | str | None = None,
    errors: Mapping[str, Any] | str | None = None,
    covariates: Any = None,
    where: str | None = None,
    order: Sequence[Any] | None = None,
    progress: bool = False,
) -> Evaluation:
    """Score a way of fitting, by predicting each row from a fit that has not seen it.

    Parameters
    ----------
    X, y, boundary, learn, features, scale, params, domain, axes : as for `fit`
    positive, target, confidence, sample_weight, counts, class_weight, progress : as for `fit`
    errors, covariates, where, order : as for `fit`
    prevalence : as for `fit` and `Model.evaluate`
    folds : int
        There are never more than there are rows, or groups.
    repeats : int
        How many times to split the rows into folds. Each figure is then the mean over the
        splits. Its interval is no narrower, since the rows are the same.
    random_state : int, optional
        A seed for the folds. Without one they are the same at every call too.
    groups : array or a column's name, optional
        Each row's subject. A subject's rows stay in one fold.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> X, y = hotpot.make_hotpot(300, noise=0.1, random_state=0)
    >>> round(hotpot.cross_validate(X, y).accuracy, 1)
    0.9
    """
    return run(job_of(CrossValidateJob, locals()), X)


def enclose(
    X: Any,
    boundary: Any,
    coverage: float = 0.95,
    *,
    confidence: float | None = None,
    side: str | None = None,
    features: Any = None,
    y: Any = None,
    inside: Any = None,
    params: dict[str, Any] | None = None,
    domain: str | None = None,
    axes: Any = LINEAR,
    sample_weight: Any = None,
    counts: Any = None,
    groups: Any = None,
    covariates: Any = None,
    where: str | None = None,
) -> Model:
    """Fit a region to rows of one class: a reference range, an envelope or a gate.

    Parameters
    ----------
    X : as for `fit`
    boundary : any curve argument
        A closed shape or a condition becomes the smallest such region. A curve is an envelope.
    coverage : float
        The share of new rows that it holds, on average.
    confidence : float, optional
        The share of studies in which it must hold at least that.
    side : {"above", "below"}
        For a curve, where that share of the rows lies.
    y, inside : labels and one of them, optional
        Enclose only the rows of that class. The model can then be scored on such labels.
    features, params, domain, axes, sample_weight, counts, groups, covariates, where : as for `fit`

    Returns
    -------
    Model
        Its classes are "inside" and "outside". It has `Model.percentile` for probabilities.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(500, 2))
    >>> hotpot.enclose(X, "x^2 + y^2 < r^2").predict([[0, 1], [3, 3]]).tolist()
    ['inside', 'outside']
    """
    return run(job_of(EncloseJob, locals()), X).model
