"""Means, variances and centering for a dense or sparse table."""

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from sslcore.types import Matrix


def column_moments(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and the variance of each column, without making X dense.

    >>> column_moments(np.array([[0.0, 1.0], [4.0, 1.0]]))
    (array([2., 1.]), array([4., 0.]))
    """
    return mean_variance_axis(X, axis=0) if sparse.issparse(X) else (X.mean(0), X.var(0))


def center_of(X: Matrix) -> np.ndarray:
    """Return the origin to measure X from: its mean, or zero if that would fill in a sparse X.

    Variances and distances computed from dot products lose their digits far from the origin.
    """
    return np.zeros(X.shape[1]) if sparse.issparse(X) else X.mean(axis=0, dtype=float)


def shifted(X: Matrix, center: np.ndarray) -> Matrix:
    """Return X - center in double precision; a sparse X stays sparse if the center is zero."""
    return X - center if center.any() else X.astype(float, copy=False)
