"""The coordinates that a model with one weight per column learns in, and the way back."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array

from sslcore.inputs.rows import used_columns
from sslcore.inputs.scaling import Scaler
from sslcore.types import Matrix


class Coordinates(TransformerMixin, BaseEstimator):
    """Drop the empty columns of a wide sparse X and, with `rescale`, apply `Scaler(unit)`.

    ``transform(X)`` is ``(select(X) - center_) / scale_``.
    """

    def __init__(self, unit: str | None = "column", rescale: bool = True) -> None:
        self.unit = unit
        self.rescale = rescale

    def fit(self, X: Matrix, y: np.ndarray | None = None) -> Self:
        """Measure X. y holds class codes, with -1 for the unlabeled rows."""
        self.n_features_in_, self.columns_ = X.shape[1], used_columns(X)
        X = self._used(X)
        self.scaler_ = Scaler(self.unit).fit(X, y) if self.rescale else None
        self.center_ = self.scaler_.center_ if self.scaler_ else np.zeros(X.shape[1])
        self.scale_ = self.scaler_.scale_ if self.scaler_ else np.ones(X.shape[1])
        return self

    def select(self, X: Matrix) -> Matrix:
        """Return the columns in use, in their own units, with wild values drawn in."""
        return self.scaler_.clip(self._used(X)) if self.scaler_ else self._used(X)

    def transform(self, X: Matrix) -> Matrix:
        """Return the rows in these coordinates, in double precision."""
        return self.scaler_.transform(self._used(X)) if self.scaler_ else self._used(X)

    def original(self, W: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rewrite the linear scores ``transform(X) @ W.T + b`` in terms of the columns of X."""
        W = W / self.scale_
        wide = np.zeros((len(W), self.n_features_in_))
        wide[:, slice(None) if self.columns_ is None else self.columns_] = W
        return wide, b - W @ self.center_

    def _used(self, X: Matrix) -> Matrix:
        # In float32, the path of an optimizer would depend on the processor.
        X = check_array(X, "csr", dtype=float, ensure_all_finite=False)
        return X if self.columns_ is None else X[:, self.columns_]
