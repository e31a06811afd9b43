"""What every estimator shares: reading X and y, `predict` and `score`."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, indexable
from sklearn.utils.validation import check_is_fitted, validate_data

from sslcore.inputs.labels import encode_labels
from sslcore.inputs.rows import require_finite, require_same_length
from sslcore.inputs.splitting import labeled_scorer


class SemiSupervisedClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose `fit(X, y)` takes unlabeled rows too (see `labels` for the rule).

    Subclasses write `fit` and `predict_proba`, and work on class codes 0 to C - 1.
    """

    classes_: np.ndarray
    transduction_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        """Return the most probable class of each row."""
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy on the rows of y that carry a label."""
        check_is_fitted(self)
        return labeled_scorer("accuracy")(self, X, y, sample_weight)

    def _check_fit(self, X: Any, y: Any, *, raw: bool = False) -> tuple[Any, np.ndarray]:
        """Set `classes_`; return X and each row's class code, -1 if it is unlabeled.

        X comes back as a finite float array (float32 is kept) or CSR array, which may share
        memory with the input. With `raw` it is only made indexable by row, for a base learner.
        """
        X = self._read_features(X, raw=raw, reset=True)
        classes, codes = encode_labels(y)
        require_same_length(X, codes)
        self.classes_ = classes
        return X, codes

    def _check_predict(self, X: Any, *, raw: bool = False) -> Any:
        """Read new rows as `_check_fit` read the training rows."""
        check_is_fitted(self, "transduction_")
        return self._read_features(X, raw=raw, reset=False)

    def _read_features(self, X: Any, *, raw: bool, reset: bool) -> Any:
        if raw:
            (X,) = indexable(X)
            if getattr(X, "ndim", None) == 1 and not reset:
                return X  # texts have no columns to count; the learner judges them
            return validate_data(self, X, reset=reset, skip_check_array=True)
        X = validate_data(
            self,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite=False,
        )
        require_finite(X)
        if sparse.issparse(X):
            # scipy sorts a matrix's entries in place when it needs to, so such input is copied.
            X = sparse.csr_array(X, copy=not X.has_canonical_format)
            X.sum_duplicates()
        return X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
