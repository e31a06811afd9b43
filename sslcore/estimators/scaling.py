"""The rescaling that makes a default linear model blind to the units of X."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from sslcore.inputs.scaling import Scaler as Scaler
from sslcore.numerics.moments import column_moments

LINEAR_LIMIT = 5.0
"""The `limit` of the default linear models."""


class CommonScale(TransformerMixin, BaseEstimator):
    """Center dense X, and divide all columns by one number so that their mean variance is 1.

    Standardizing each column alone would shrink the very directions in which clusters lie apart.
    But a column that spreads over `limit` times as widely as the median one is probably in other
    units, and would drown the rest. It is first shrunk to that limit; `scale_` is then per column.
    """

    def __init__(self, limit: float | None = None) -> None:
        self.limit = limit

    def fit(self, X: Any, y: Any = None) -> Self:
        mean, variance = column_moments(X)
        spread, shrink = np.sqrt(variance), 1.0
        varying = spread > 1e-6 * np.abs(mean)  # more than the rounding error of a constant
        if self.limit is not None and varying.any():
            shrink = np.maximum(1, spread / (self.limit * np.median(spread[varying])))
        self.center_ = None if sparse.issparse(X) else mean
        self.scale_ = shrink * (float(np.sqrt(np.mean(variance / shrink**2))) or 1.0)
        return self

    def transform(self, X: Any) -> Any:
        scaled = (X if self.center_ is None else X - self.center_) / self.scale_
        return scaled.tocsr() if sparse.issparse(scaled) else scaled
