"""hotpot as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from hotpot.api import fit
from hotpot.axes import LINEAR
from hotpot.comparison import candidates
from hotpot.data import column_names, listed, read_labels, read_weights, weigh_classes
from hotpot.fitting import Options
from hotpot.pairs import best_pair
from hotpot_core import InputError
from hotpot_core.arrays import Array, Floats


class HotpotClassifier(ClassifierMixin, BaseEstimator):
    """A binary classifier whose boundary is a chosen curve in two of the features.

    Parameters
    ----------
    boundary, learn, scale, params, domain, axes, class_weight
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
        learn: str = "all",
        *,
        scale: bool = True,
        params: dict[str, Any] | None = None,
        domain: str | None = None,
        axes: Any = LINEAR,
        class_weight: Any = None,
        features: Any = None,
    ) -> None:
        self.boundary = boundary
        self.learn = learn
        self.scale = scale
        self.params = params
        self.domain = domain
        self.axes = axes
        self.class_weight = class_weight
        self.features = features

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose two columns, unless ``features`` names them, and fit the curve."""
        names = column_names(X)
        X, y = validate_data(self, X, y, ensure_min_features=2, **self._checks(X))
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        if (kind := type_of_target(y, input_name="y")) != "binary":
            raise InputError(
                f"Only binary classification is supported. The type of the target is {kind}; "
                "for more classes use OneVsRestClassifier."
            )
        names = names or [f"x{i + 1}" for i in range(X.shape[1])]
        self.features_ = self._named(names) or self._chosen(X, y, sample_weight)
        options = self.get_params(deep=False)
        del options["features"]
        columns = dict(zip([names[i] for i in self.features_], self._columns(X), strict=True))
        self.model_ = fit(columns, y, sample_weight=sample_weight, **options)
        self.classes_ = self.model_.classes
        return self

    def predict(self, X: Any) -> Array:
        """Return each row's class."""
        columns = self._checked(X)
        return self.model_.predict(columns)

    def decision_function(self, X: Any) -> Floats:
        """Return the log-odds of ``classes_[1]``."""
        columns = self._checked(X)
        return self.model_.decision_function(columns)

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability."""
        columns = self._checked(X)
        return self.model_.predict_proba(columns)

    def _checks(self, X: Any) -> dict[str, Any]:
        # With the features named, a frame's other columns may hold text or gaps.
        is_named = self.features is not None
        return {
            "skip_check_array": is_named and hasattr(X, "columns"),
            "ensure_all_finite": not is_named,
        }

    def _columns(self, X: Any) -> list[Any]:
        return [X.iloc[:, i] if hasattr(X, "iloc") else X[:, i] for i in self.features_]

    def _checked(self, X: Any) -> dict[str, Any]:
        check_is_fitted(self, "model_")
        X = validate_data(self, X, reset=False, **self._checks(X))
        return dict(zip(self.model_.features, self._columns(X), strict=True))

    def _named(self, names: list[str]) -> tuple[int, int] | None:
        if self.features is None:
            return None
        places: dict[Any, int] = {key: i for i, name in enumerate(names) for key in (name, i)}
        wanted = [places.get(each) for each in self.features] if np.iterable(self.features) else []
        if len(wanted) != 2 or wanted[0] is None or wanted[1] in (None, wanted[0]):
            raise InputError(
                f"features must be two different columns, by name or position, not "
                f"{self.features!r}. The columns are {listed(names)}."
            )
        return wanted[0], wanted[1]

    def _chosen(self, X: Array, y: Array, sample_weight: Any) -> tuple[int, int]:
        if X.shape[1] == 2:
            return 0, 1
        classes, is_second = read_labels(y, len(X))
        weights = read_weights(sample_weight, is_second)
        weights = weigh_classes(classes, is_second, weights, self.class_weight)
        curves = candidates(self.boundary, self.params, self.domain)
        options = Options(self.learn, self.scale, self.axes)
        return best_pair(X.astype(float), is_second, weights, curves, options)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
