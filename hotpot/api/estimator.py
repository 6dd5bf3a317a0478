"""hotpot as a scikit-learn classifier."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, column_or_1d, validate_data

from hotpot.api.model import Model
from hotpot.data.columns import Source, aligned, as_frame, as_source, is_masked, take
from hotpot.data.labels import class_array, read_labels
from hotpot.data.rows import read_rows
from hotpot.data.weights import Weights, read_weights
from hotpot.learning.options import Options, candidates
from hotpot.learning.pairs import best_pair
from hotpot.learning.steps import fit_rule
from hotpot.rules import LINEAR
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats
from hotpot_core.errors import listed


class HotpotClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose boundaries are a chosen shape, in two of the features.

    Parameters
    ----------
    boundary, learn, scale, params, domain, axes, class_weight, positive, target, confidence
        As for `hotpot.fit`.
    features : pair of column names or positions, optional
        The two columns to use. By default, the pair that separates the classes best.

    Attributes
    ----------
    model_ : hotpot.Model
    features_ : (int, int)
        The positions of the two columns. Their names are ``model_.features``.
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
        options = Options.checked(
            self.learn, self.scale, self.axes, self.class_weight, self.target, self.confidence
        )
        shapes = candidates(self.boundary, self.params, self.domain)
        source = self._source(X, reset=True)
        labels = aligned(y, X, "y")
        if is_masked(labels) is None and np.asarray(labels).dtype.kind != "S":
            assert_all_finite(labels := column_or_1d(labels, warn=True), input_name="y")
            check_classification_targets(labels)
        places = self._named(source) or range(len(source.keys))
        weights = {"sample_weight": sample_weight, "counts": counts, "groups": groups}
        rows = read_rows(source, places, X, labels, **weights).with_positive(self.positive)
        if rows.weights.importance is not None and not (rows.weights.importance % 1).any():
            rows = replace(rows, weights=Weights(None, rows.weights.values, rows.weights.groups))
        rows.require_classes()
        # A fold of a search may hold little of a class, which must not stop the whole search.
        if slip := rows.slip():
            warnings.warn(slip, UserWarning, stacklevel=2)
        first, second = best_pair(rows, shapes, options)
        self.features_, self._keys = (places[first], places[second]), source.keys
        self.model_ = Model.of_fit(fit_rule(rows.with_features([first, second]), shapes, options))
        self.classes_ = self.model_.classes
        return self

    def predict(self, X: Any) -> Array:
        """Return the class of each row of ``X``, which has the columns that were fitted."""
        columns = self._pair(X)
        return self.model_.predict(columns)

    def decision_function(self, X: Any) -> Floats:
        """Return the log-odds of each row of ``X``, as `Model.decision_function` does."""
        columns = self._pair(X)
        return self.model_.decision_function(columns)

    def predict_proba(self, X: Any) -> Floats:
        """Return the probabilities of each row of ``X``, with a column for each class."""
        columns = self._pair(X)
        return self.model_.predict_proba(columns)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on rows ``X`` with labels ``y``, by ``sample_weight``."""
        predicted, labels = self.predict(X), aligned(y, X, "y")
        classes, codes = read_labels(labels, len(predicted))
        rest = self.classes_[0 if self.model_.rule.positive else 1]
        truth = class_array(
            [rest if each in self.model_.rule.merged else each for each in classes.tolist()]
        )[codes]
        weights = read_weights(X, len(predicted), sample_weight).values
        return float(np.average(predicted == truth, weights=weights))

    def _source(self, X: Any, *, reset: bool) -> Source:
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
        return as_source(X if isinstance(X, np.ndarray) else checked)

    def _pair(self, X: Any) -> dict[str, Floats]:
        check_is_fitted(self, "model_")
        source, rule, places = self._source(X, reset=False), self.model_.rule, self.features_
        # scikit-learn checks only names that are text, and takes others by position.
        if source.keys != self._keys and set(source.keys) == set(self._keys) and as_frame(X):
            places = (
                source.keys.index(self._keys[places[0]]),
                source.keys.index(self._keys[places[1]]),
            )
        return dict(zip(rule.features, take(source, places, rule), strict=True))

    def _named(self, source: Source) -> list[int] | None:
        if self.features is None:
            return None
        # A frame's own names come before positions, even if they are whole numbers.
        places = {
            key: place
            for keys in (range(len(source.keys)), source.names, source.keys)
            for place, key in enumerate(keys)
        }
        wanted = (
            [places.get(each, -1) for each in self.features] if np.iterable(self.features) else []
        )
        if len(wanted) != 2 or min(wanted) < 0 or wanted[0] == wanted[1]:
            raise InputError(
                f"features must be two different columns, by name or position, not "
                f"{self.features!r}. The columns are {listed(source.names)}."
            )
        return wanted
