"""The one rule by which every estimator rescales X."""

from collections.abc import Callable
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics import euclidean_distances
from sklearn.utils import check_array

from sslcore.numerics.columns import clump_spreads, column_extremes, edges, fences, spreads
from sslcore.numerics.moments import column_moments
from sslcore.types import Matrix

Gain = tuple[float, float]  # a mean and its standard error

SAMPLE_ROWS = 1_000  # the columns are measured on this many rows
SPARSE_COLUMNS = 1_000  # and, of a sparse X, on the columns with the largest values
JUDGES = 300  # the labeled rows that compare two scalings


class Scaler(TransformerMixin, BaseEstimator):
    """Keep one wild value, or one column in other units, from deciding every distance.

    1. A wild value, far beyond the rest of its column, is drawn in to just outside the rest.
    2. If some columns would drown the others, all are brought to the same spread. Otherwise they
       keep their proportions, since equal spreads would shrink the very directions in which
       clusters lie apart. The labels overrule either choice if they clearly favour the other.
    3. The result is centred, unless it is sparse, and divided by one number.

    Parameters
    ----------
    unit : {"column", "row", None}
        What step 3 makes 1: the mean of the columns' variances, or their sum. None leaves the step
        out, so that data with no fault comes back as it is.
    equalize : bool or "auto"
        Whether step 2 brings the columns to the same spread.

    Attributes
    ----------
    low_, high_ : ndarray of shape (p,)
        The bounds of step 1. They are infinite where a column has no wild value.
    equalized_ : bool
        Whether step 2 changed the columns' proportions.
    center_, scale_ : ndarray of shape (p,)
        ``transform(X)`` is ``(clip(X) - center_) / scale_``.

    Examples
    --------
    >>> from sslcore.inputs.scaling import Scaler
    >>> Scaler(unit=None).fit_transform([[1.0], [2.0], [3.0], [4.0], [-9999.0]]).ravel()
    array([1., 2., 3., 4., 0.])
    """

    def __init__(self, unit: str | None = "column", equalize: bool | str = "auto") -> None:
        self.unit = unit
        self.equalize = equalize

    def fit(self, X: Matrix, y: np.ndarray | None = None) -> Self:
        """Measure the columns of X. y holds class codes, with -1 for the unlabeled rows."""
        X = _as_matrix(X)
        n, p = X.shape
        codes = np.full(n, -1) if y is None else np.asarray(y)
        least, most = column_extremes(X)
        columns = np.arange(p)
        if sparse.issparse(X) and p > SPARSE_COLUMNS:
            columns = np.sort(np.argsort(least - most, kind="stable")[:SPARSE_COLUMNS])

        def dense(rows: np.ndarray) -> np.ndarray:
            return (X[rows][:, columns].toarray() if sparse.issparse(X) else X[rows]).astype(float)

        sample = np.random.default_rng(0).choice(n, min(n, SAMPLE_ROWS), replace=False)
        S, judges = np.sort(dense(sample), axis=0), _some_of_each_class(codes)
        low, high = fences(S, *_class_middles(dense(judges), codes[judges]))
        if sparse.issparse(X):  # zeros are not stored, so they cannot move
            low, high = np.minimum(low, 0), np.maximum(high, 0)
        wild_low, wild_high = least[columns] < low, most[columns] > high
        low, high = edges(S, low, high)
        low, high = np.where(wild_low, low, -np.inf), np.where(wild_high, high, np.inf)
        self.low_, self.high_ = np.full(p, -np.inf), np.full(p, np.inf)
        self.low_[columns], self.high_[columns] = low, high

        S = S.clip(low, high)
        spread = spreads(S)
        varying = spread > 0
        self.center_, self.scale_, self.equalized_ = np.zeros(p), np.ones(p), False
        if varying.any() and self.equalize:
            median = np.quantile(spread[varying], 0.5, method="lower")
            self.scale_[columns[varying]] = spread[varying] / median
            self.equalized_ = self.equalize != "auto" or _should_equalize(
                spread[varying],
                clump_spreads(S)[varying],
                lambda: _gain(self.clip(X[judges]), self.scale_, codes[judges]),
            )
            if not self.equalized_:
                self.scale_[:] = 1

        if self.unit is not None:
            mean, variance = column_moments(self.transform(X).astype(float, copy=False))
            if not sparse.issparse(X):
                self.center_ = mean * self.scale_
            self.scale_ *= np.sqrt(variance.sum() / (p if self.unit == "column" else 1)) or 1.0
        return self

    def clip(self, X: Matrix) -> Matrix:
        """Return X with its wild values drawn in: X itself, if the training rows had none."""
        X = _as_matrix(X)
        if np.isinf(self.low_).all() and np.isinf(self.high_).all():
            return X
        if not isinstance(X, np.ndarray):
            return _with_values(X, X.data.clip(self.low_[X.indices], self.high_[X.indices]))
        return X.clip(self.low_, self.high_)

    def transform(self, X: Matrix) -> Matrix:
        """Return the rescaled rows: X itself, if nothing has to change."""
        X = self.clip(X)
        if self.center_.any():
            X = X - self.center_
        if (self.scale_ == 1).all():
            return X
        if not isinstance(X, np.ndarray):
            return _with_values(X, X.data / self.scale_[X.indices])
        return X / self.scale_

    def inverse_transform(self, Z: Matrix) -> Matrix:
        """Return rescaled rows in the units of X."""
        if sparse.issparse(Z):
            Z = sparse.csr_array(Z)
            return _with_values(Z, Z.data * self.scale_[Z.indices])
        return Z * self.scale_ + self.center_


def needed_scaler(X: Matrix, codes: np.ndarray) -> Scaler | None:
    """Return the fitted steps 1 and 2 of `Scaler`, or None if they would leave X as it is."""
    scaler = Scaler(unit=None).fit(X, codes)
    return scaler if scaler.equalized_ or np.isfinite([scaler.low_, scaler.high_]).any() else None


def _should_equalize(spread: np.ndarray, within: np.ndarray, gain: Callable[[], Gain]) -> bool:
    """Decide step 2. The more the columns look like mixed units, the less evidence it takes."""
    if spread.max() <= 4 * spread.min():
        return False
    mean, error = gain()
    continuous = spread[within > 0]
    # A column may be wide because clusters lie apart along it, which is no sign of other units.
    within = np.where(within > 0, np.minimum(within, spread), spread)
    if all(_drowning(s, 0.5) > 8 or _drowning(s, 0.25) > 100 for s in (spread, within)):
        return mean >= -2 * error - 0.02
    if _drowning(spread, 0.5) > 3 or (continuous < spread.max() / 100).any():
        return mean > 0.02
    return mean > 2 * error + 0.05


def _drowning(spread: np.ndarray, quantile: float) -> float:
    """Return a squared distance over what it would be if all columns were at this quantile."""
    typical = np.quantile(spread, quantile, method="lower")
    return float(np.mean(np.minimum(spread / typical, 1e9) ** 2))


def _gain(X: Matrix, scale: np.ndarray, codes: np.ndarray) -> Gain:
    """Return how much nearer labeled rows are to their own class in X / scale, and its error."""
    size = np.bincount(codes)[codes]
    if np.count_nonzero(size > 1) < 6:  # fewer would often agree by chance
        return 0.0, 0.0
    scaled = X / scale if isinstance(X, np.ndarray) else _with_values(X, X.data / scale[X.indices])
    gains = (_precisions(scaled, codes) - _precisions(X, codes))[size > 1]
    weights = 1 / size[size > 1]  # every class counts the same
    weights /= weights.sum()
    mean = weights @ gains
    # A few rows may agree by chance, so the error is never less than half of one row's say.
    return float(mean), float(np.hypot(np.linalg.norm(weights * (gains - mean)), weights.max() / 2))


def _precisions(X: Matrix, codes: np.ndarray) -> np.ndarray:
    """Rank the other rows by distance from each row; return its class's average precision."""
    X = X.astype(float) if sparse.issparse(X) else X - np.median(X, axis=0).astype(float)
    squared = euclidean_distances(X / (abs(X).max() or 1), squared=True)
    squared = np.round(squared / (squared.max() or 1), 10)  # equal distances go by row number
    np.fill_diagonal(squared, np.inf)
    same = codes[squared.argsort(axis=1, kind="stable")[:, :-1]] == codes[:, None]
    precision = same.cumsum(axis=1) / np.arange(1, len(codes))
    return (precision * same).sum(axis=1) / np.maximum(same.sum(axis=1), 1)


def _some_of_each_class(codes: np.ndarray) -> np.ndarray:
    """Return about `JUDGES` labeled rows at most, shared equally among the classes."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(codes >= 0))
    classes = np.unique(codes[rows])
    each = [rows[codes[rows] == c][: max(JUDGES // len(classes), 2)] for c in classes]
    return np.sort(np.concatenate([rows[:0], *each]))


def _class_middles(X_L: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's least and greatest class median: a whole class is never wild."""
    low, high = np.full(X_L.shape[1], np.inf), np.full(X_L.shape[1], -np.inf)
    for c in np.unique(codes):
        S = np.sort(X_L[codes == c], axis=0)
        low, high = np.minimum(low, S[len(S) // 2]), np.maximum(high, S[(len(S) - 1) // 2])
    return low, high


def _as_matrix(X: Matrix) -> Matrix:
    X = check_array(
        X, "csr", dtype=[np.float64, np.float32], ensure_all_finite=False, ensure_min_samples=0
    )
    return sparse.csr_array(X) if isinstance(X, sparse.spmatrix) else X


def _with_values(X: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)
