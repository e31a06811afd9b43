"""Building and measuring sparse matrices."""

import numpy as np
from scipy.sparse import csr_array


def neighbor_matrix(weights: np.ndarray, index: np.ndarray, n_columns: int) -> csr_array:
    """Return the sparse matrix whose row i holds weights[i] in the columns index[i]."""
    n, k = index.shape
    starts = np.arange(n + 1, dtype=np.int32) * k
    return csr_array((weights.ravel(), index.flatten(), starts), shape=(n, n_columns))


def diagonal_matrix(d: np.ndarray) -> csr_array:
    """Return diag(d)."""
    return neighbor_matrix(d, np.arange(len(d), dtype=np.int32)[:, None], len(d))


def scaled(left: np.ndarray, W: csr_array, right: np.ndarray) -> csr_array:
    """Return diag(left) W diag(right), in a quarter of the time of two sparse products."""
    values = left.repeat(np.diff(W.indptr)) * W.data * right.take(W.indices)
    return csr_array((values, W.indices.copy(), W.indptr.copy()), shape=W.shape)


def group_means(F: np.ndarray, group: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the weighted mean row of F in each of the groups 0, 1, ...; zero for an empty one."""
    weights = np.ones(len(group)) if weights is None else weights
    total = np.bincount(group, weights)
    share = weights / np.where(total > 0, total, 1)[group]
    return neighbor_matrix(share, group[:, None], len(total)).T.tocsr() @ F


def edge_range(A: csr_array, *more: np.ndarray) -> float:
    """Return the lightest edge over the heaviest. The edges of a graph's matrix are negative.

    The positive entries of `more` count as light edges too.
    """
    lightest = -A.data.max(where=A.data < 0, initial=-np.inf)
    lightest = min([lightest, *(M.min(where=M > 0, initial=np.inf) for M in more)])
    heaviest = -A.data.min(initial=0)
    return lightest / heaviest if heaviest else 1.0
