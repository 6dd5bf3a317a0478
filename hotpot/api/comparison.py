"""`compare`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hotpot.api.keywords import job_of
from hotpot.jobs import CompareJob, run
from hotpot.jobs.comparison import Comparison
from hotpot.measuring.folds import FOLDS
from hotpot.models.model import Model
from hotpot.rules import LINEAR
from hotpot_core import Boundary, InputError


def compare(
    X: Any,
    y: Any,
    boundaries: Iterable[Any] | None = None,
    *,
    folds: int = FOLDS,
    repeats: int = 1,
    random_state: int | None = None,
    groups: Any = None,
    learn: str | None = None,
    features: Any = None,
    scale: bool = True,
    axes: Any = LINEAR,
    positive: Any = None,
    target: str | Sequence[str] | None = None,
    confidence: float | None = None,
    sample_weight: Any = None,
    counts: Any = None,
    class_weight: Mapping[Any, float] | str | None = None,
    errors: Mapping[str, Any] | str | None = None,
    covariates: Any = None,
    where: str | None = None,
    order: Sequence[Any] | None = None,
    progress: bool = False,
) -> Comparison:
    """Cross-validate shapes beside logistic regression and the majority class.

    Parameters
    ----------
    X, y : as for `fit`
    boundaries : list of curve arguments and models, optional
        By default, every installed shape. A model, such as a defined rule, is scored as it stands.
    folds, repeats, random_state, groups : as for `cross_validate`
    learn, features, scale, axes, positive, target, confidence : as for `fit`
    sample_weight, counts, class_weight, errors, covariates, where, order, progress : as for `fit`

    Returns
    -------
    Comparison

    Examples
    --------
    >>> X, y = hotpot.make_hotpot(300, random_state=0)
    >>> table = hotpot.compare(X, y, ["sigmoid"])
    >>> [row.name for row in table]
    ['sigmoid', 'logistic regression', 'majority class']
    """
    if boundaries is None or isinstance(boundaries, str | Model | Boundary):
        boundaries = [boundaries or "auto"]
    if not (boundaries := list(boundaries)):
        raise InputError("boundaries is empty: name at least one curve.")
    return run(job_of(CompareJob, locals()), X).comparison
