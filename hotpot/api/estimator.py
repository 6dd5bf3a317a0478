"""hotpot as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    assert_all_finite,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from hotpot.data.columns import aligned, as_numbers, is_masked, with_nulls
from hotpot.data.labels import labels_of
from hotpot.data.roles import AUTO
from hotpot.data.sources import MemorySource, as_frame, in_memory
from hotpot.jobs import FitJob, run
from hotpot.measuring.targets import TwoTargets, read_targets
from hotpot.rules import LINEAR
from hotpot.rules.plane import as_formula
from hotpot.rules.read_plane import plane_kind
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats
from hotpot_core.errors import listed


class HotpotClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose boundaries are a chosen shape, in two of the features.

    Parameters
    ----------
    boundary, learn, scale, params, domain, axes, class_weight, positive, target, confidence
        As for `hotpot.fit`.
    prevalence, errors, covariates, order
        As for `hotpot.fit`.
    features : column names, positions or formulas, optional
        As for `hotpot.fit`. By default, the pair that separates the classes best.

    Attributes
    ----------
    model_ : hotpot.Model
    features_ : tuple of int
        The positions of the columns that it reads. Their names are ``model_.columns``.
    classes_ : array

    Examples
    --------
    >>> X, y = hotpot.make_hotpot(300, random_state=0)
    >>> noise = np.random.default_rng(1).random((300, 3))
    >>> HotpotClassifier().fit(np.hstack([noise, X]), y).features_
    (3, 4)
    """

    def __init__(
        self,
        boundary: Any = "sigmoid",
        learn: str | None = None,
        *,
        scale: bool = True,
        params: dict[str, Any] | None = None,
        domain: str | None = None,
        axes: Any = LINEAR,
        class_weight: Any = None,
        features: Any = None,
        positive: Any = None,
        target: str | None = None,
        confidence: float | None = None,
        prevalence: float | None = None,
        errors: Mapping[str, Any] | str | None = None,
        covariates: Any = None,
        order: Sequence[Any] | None = None,
    ) -> None:
        self.boundary = boundary
        self.learn = learn
        self.scale = scale
        self.params = params
        self.domain = domain
        self.axes = axes
        self.class_weight = class_weight
        self.features = features
        self.positive = positive
        self.target = target
        self.confidence = confidence
        self.prevalence = prevalence
        self.errors = errors
        self.covariates = covariates
        self.order = order

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, counts: Any = None, groups: Any = None
    ) -> Self:
        """Choose two columns, unless ``features`` names them, and fit the rule.

        Parameters
        ----------
        X : array or frame
            Two numeric columns or more.
        y : array of labels
        sample_weight : array, optional
            As scikit-learn requires, whole numbers are counts of repeated rows.
        counts, groups : as for `hotpot.fit`

        Returns
        -------
        self
        """
        source = self._source(X, reset=True)
        labels = aligned(y, X, "y")
        if is_masked(labels) is None and np.asarray(labels := with_nulls(labels)).dtype.kind != "S":
            assert_all_finite(labels := column_or_1d(labels, warn=True), input_name="y")
            check_classification_targets(labels)
        is_merging = self.positive is not None and self.order is None
        if is_merging and len(labels_of(labels, "y").classes) > 2:
            raise InputError(
                "With more than two classes, positive= would merge the rest, and scikit-learn's "
                f"scorers would count them all wrong. Fit to y == {self.positive!r} instead."
            )
        if isinstance(read_targets(self.target), TwoTargets):
            raise InputError(
                "scikit-learn's scorers would count every undecided row as wrong. For a grey zone, "
                "use hotpot.fit and hotpot.cross_validate."
            )
        job = FitJob(
            **self.get_params(deep=False) | {"features": self._features(source)},
            **_as_counts(X, sample_weight, counts),
            label=labels,
            groups=groups,
            cv=False,
            # A fold of a search may hold little of a class, which must not stop the whole search.
            allows_small_classes=True,
        )
        self.model_ = run(job, source).model
        self.features_ = tuple(map(source.place, self.model_.columns))
        self._keys, self.classes_ = source.keys, self.model_.classes
        return self

    def predict(self, X: Any) -> Array:
        """Return the class of each row of ``X``, which has the columns that were fitted."""
        columns = self._columns(X)
        return self.model_.predict(columns)

    def decision_function(self, X: Any) -> Floats:
        """Return the log-odds of each row of ``X``. A target does not move these.

        So they stay right where scikit-learn renames the classes, as `cross_val_predict` does.
        """
        columns = self._columns(X)
        if self.target is None:
            return self.model_.decision_function(columns)
        logs = np.log(self.model_.predict_proba(columns))
        return np.asarray(logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs)

    def predict_proba(self, X: Any) -> Floats:
        """Return the probabilities of each row of ``X``, with a column for each class."""
        columns = self._columns(X)
        return self.model_.predict_proba(columns)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on rows ``X`` with labels ``y``, by ``sample_weight``."""
        predicted = self.predict(X)
        labels = labels_of(aligned(y, X, "y"), "y")
        weights = aligned(sample_weight, X, "sample_weight")
        check_consistent_length(predicted, labels.codes, weights)
        if labels.codes.min() < 0:
            raise InputError(f"y has a missing label in row {labels.codes.argmin()}.")
        return float(np.average(predicted == labels.classes[labels.codes], weights=weights))

    def _source(self, X: Any, *, reset: bool) -> MemorySource:
        """Let scikit-learn check X, but keep the masks and units that its conversion would lose."""
        if frame := as_frame(X):
            if reset and len(frame.keys) < 2:
                raise InputError(f"X must have two columns or more, but has {len(frame.keys)}.")
            if not isinstance(X, Mapping):  # scikit-learn knows nothing of a dict of columns
                validate_data(self, X, reset=reset, skip_check_array=True)
            return frame
        # With the features named, the other columns may have gaps.
        checked = validate_data(
            self,
            X,
            reset=reset,
            ensure_min_features=2 if reset else 1,
            ensure_all_finite=self.features is None,
        )
        return in_memory(X if isinstance(X, np.ndarray) else checked)

    def _columns(self, X: Any) -> Any:
        check_is_fitted(self, "model_")
        source, places = self._source(X, reset=False), self.features_
        if source.is_named and source.keys == self._keys:
            return source  # with any columns of units and flags
        # scikit-learn checks only names that are text, and takes others by position.
        if source.keys != self._keys and set(source.keys) == set(self._keys) and as_frame(X):
            places = tuple(source.keys.index(self._keys[place]) for place in places)
        return dict(zip(self.model_.columns, map(source.column, places), strict=True))

    def _features(self, source: MemorySource) -> Any:
        """A frame's own names come before positions, even if they are whole numbers."""
        if self.features is None:
            is_plain = plane_kind(self.axes).size == 2 and not (self.covariates or self.errors)
            return AUTO if is_plain else None
        is_list = np.iterable(self.features) and not isinstance(self.features, str)
        by_position = dict(enumerate(source.names))
        named = [
            source.name_of(key) if key in source.keys else by_position.get(key, str(key))
            for key in (self.features if is_list else ())
        ]
        is_known = all(source.has(name) or _is_formula(name) for name in named)
        if not is_known or len(set(named)) < 2:
            raise InputError(
                f"features must be two different columns, by name or position, not "
                f"{self.features!r}. The columns are {listed(source.names)}."
            )
        return named


def _is_formula(text: str) -> bool:
    return (found := as_formula(text)) is not None and not found.expr.is_Symbol


def _as_counts(X: Any, sample_weight: Any, counts: Any) -> dict[str, Any]:
    """scikit-learn requires that a weight of 2 be the same as a repeated row."""
    given = {"sample_weight": sample_weight, "counts": counts}
    if sample_weight is None or isinstance(sample_weight, str) or isinstance(counts, str):
        return given
    weights = as_numbers(aligned(sample_weight, X, "sample_weight"), "sample_weight")
    repeats = 1 if counts is None else as_numbers(aligned(counts, X, "counts"), "counts")
    are_whole = np.isfinite(weights).all() and (weights >= 0).all() and not (weights % 1).any()
    if are_whole and np.shape(repeats) in ((), weights.shape):
        return {"counts": weights * repeats}
    return given
