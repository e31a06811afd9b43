"""Robust measures of a table's columns: where their ordinary values end, and how wide they are.

`S` is a dense sample of rows in which every column is sorted.
"""

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import min_max_axis

from sslcore.types import Matrix

TAIL = 0.05  # the share of a column's distinct values, at each end, that may be wild
REACH = 3  # a wild value lies this many widths of the other values beyond them


def column_extremes(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return the least and the greatest value of each column."""
    return min_max_axis(X, axis=0) if sparse.issparse(X) else (X.min(axis=0), X.max(axis=0))


def fences(S: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each column, the bounds beyond which a value is wild.

    Only distinct values are counted, so a code for "missing" is one value however often it occurs.
    Values from `low` to `high` are known to be ordinary.

    >>> S = np.array([[-9999.0], [-9999], [1], [2], [3], [4]])
    >>> fences(S, S[3], S[3])
    (array([-20.]), array([24.]))
    """
    steps = np.diff(S, axis=0, prepend=S[:1])
    rank = np.cumsum(steps > 0, axis=0, dtype=np.int32)
    last, columns = rank[-1], np.arange(S.shape[1])
    skipped = np.ceil(TAIL * last)
    middle = S[len(S) // 2]
    low = np.minimum.reduce([S[(rank < skipped).sum(axis=0), columns], low, middle])
    high = np.maximum.reduce([S[(rank <= last - skipped).sum(axis=0) - 1, columns], high, middle])

    # A column of few values is at least one step wide, unless its second value is a rare stray.
    usual = np.mean(middle == S, axis=0)
    step = np.where(steps > 0, steps, np.inf).min(axis=0)
    width = np.maximum(high - low, np.where((last > 1) | ((last == 1) & (usual < 0.99)), step, 0))
    # One that is mostly a single value, such as a pixel at the border, is as wide as the others.
    typical = np.median(width[width > 0]) if width.any() else np.inf
    width = np.where(usual > 0.5, np.maximum(width, typical), width)
    reach = REACH * (1 + 10 / np.maximum(last, 1))  # a few values say little of what is ordinary
    return low - reach * width, high + reach * width


def edges(S: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the places one average step beyond each column's values between these fences.

    >>> edges(np.array([[-9999.0], [1], [2], [3]]), np.array([-5]), np.array([9]))
    (array([0.]), array([4.]))
    """
    tame = (low <= S) & (high >= S)
    least = S.min(axis=0, where=tame, initial=np.inf)
    most = S.max(axis=0, where=tame, initial=-np.inf)
    steps = np.sum((S[1:] > S[:-1]) & tame[1:] & tame[:-1], axis=0)
    step = (most - least) / np.maximum(steps, 1)
    return least - step, most + step


def spreads(S: np.ndarray) -> np.ndarray:
    """Return each column's standard deviation, or half its usual jump if it seldom changes.

    So a column of zeros and ones has spread 1/2, however rare its ones are.

    >>> spreads(np.array([[0.0, -3], [0, -3], [0, 3], [1, 3]]))
    array([0.5, 3. ])
    """
    offsets = S - S[len(S) // 2]
    size = abs(offsets).max(axis=0)
    size[size <= 1e-12 * abs(S[0])] = 0  # a constant, but for rounding
    offsets /= np.where(size > 0, size, np.inf)  # so that squares cannot overflow
    jumps = (offsets**2).sum(axis=0) / np.maximum(np.count_nonzero(offsets, axis=0), 1)
    return size * np.maximum(offsets.std(axis=0), np.sqrt(jumps) / 2)


def clump_spreads(S: np.ndarray) -> np.ndarray:
    """Return each column's spread within its clusters; zero if a quarter of its values are equal.

    It is the length of the shortest interval that holds a quarter of the values. For one Gaussian,
    that is 0.64 standard deviations.
    """
    quarter = max(len(S) // 4, 1)
    return (S[quarter:] - S[:-quarter]).min(axis=0) / 0.64
