"""What every estimator shares: reading X and y, `predict` and `score`."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, indexable
from sklearn.utils.validation import check_is_fitted

from sslcore.inputs.labels import encode_labels
from sslcore.inputs.rows import as_pandas, match_columns, read_numbers, require_same_rows
from sslcore.inputs.splitting import labeled_scorer
from sslcore.maths.selection import most_probable
from sslcore.types import Features, Labels


class SemiSupervisedClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose `fit(X, y)` takes unlabeled rows too. `inputs.labels` has the rule.

    Subclasses write `fit` and `predict_proba`, and work on class codes 0 to C - 1.
    """

    classes_: np.ndarray
    transduction_: np.ndarray

    def predict(self, X: Features) -> np.ndarray:
        """Return the most probable class of each row. A tie goes to the first in `classes_`.

        Parameters
        ----------
        X : array-like of shape (m, p)
            Rows with the columns that `fit` saw.
        """
        codes = most_probable(self.predict_proba(X))
        return self.classes_[codes]

    def score(self, X: Features, y: Labels, sample_weight: np.ndarray | None = None) -> float:
        """Return the accuracy on the rows that carry a label.

        Parameters
        ----------
        X : array-like of shape (m, p)
            Rows with the columns that `fit` saw.
        y : array-like of shape (m,)
            Their classes, with a missing value or -1 where there is none.
        sample_weight : array-like of shape (m,), optional
            How much each row counts.
        """
        check_is_fitted(self)
        return labeled_scorer("accuracy")(self, X, y, sample_weight)

    def _check_fit(
        self, X: Features, y: Labels, *, raw: bool = False
    ) -> tuple[Features, np.ndarray]:
        """Set `classes_`; return X and each row's class code, -1 if it is unlabeled.

        X comes back as a finite float array (float32 is kept) or CSR array, which may share
        memory with the input. With `raw` it is only made indexable by row, for a base learner.
        """
        rows = self._read_features(X, raw=raw, reset=True)
        classes, codes = encode_labels(y)
        require_same_rows(rows, codes)
        if hasattr(X, "index") and hasattr(y, "index"):
            require_same_rows(X, y)
        self.classes_ = classes
        return rows, codes

    def _check_predict(self, X: Features, *, raw: bool = False) -> Features:
        """Read new rows as `_check_fit` read the training rows."""
        check_is_fitted(self, "transduction_")
        return self._read_features(X, raw=raw, reset=False)

    def _read_features(self, X: Features, *, raw: bool, reset: bool) -> Features:
        table = as_pandas(X)
        rows = indexable(X)[0] if raw else read_numbers(table, self)
        if reset or getattr(rows, "ndim", None) != 1:  # texts have no columns to count
            match_columns(self, table if hasattr(table, "columns") else rows, reset=reset)
        return rows

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
