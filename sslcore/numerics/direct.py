"""Exact solutions of a graph's symmetric positive definite system, and when they are affordable."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solveh_banded
from scipy.sparse import csgraph, csr_array
from scipy.sparse.linalg import splu

from sslcore.numerics.threads import one_blas_thread

DENSE_ROWS = 5_000  # the largest matrix whose factors may be dense


def solve_directly(A: csr_array, B: np.ndarray) -> np.ndarray:
    """Return A⁻¹B from dense, banded or sparse factors, whichever suit the graph.

    Numbered layer by layer, a graph's matrix is a band round the diagonal. Factors of that shape
    are quickest where the band is narrow, or so wide that sparse ones would fill up too.
    """
    n = A.shape[0]
    if n > DENSE_ROWS or nearly_full(A):
        return factorize(A, nearly_full(A))(B)
    order, position = _by_layers(A)
    i, j = position.repeat(np.diff(A.indptr)), position.take(A.indices)
    offset = abs(i - j)
    width = offset.max() + 1
    if 200 < width < n / 3:
        return factorize(A)(B)
    lower = i >= j  # a sparse matrix may store an entry in several parts, so they are summed
    band = np.bincount((j * width + offset)[lower], A.data[lower], n * width).reshape(n, width)
    with one_blas_thread():
        X = solveh_banded(band.T, B[order], overwrite_ab=True, lower=True, check_finite=False)
    return X[position]


def factorize(A: csr_array, dense: bool = False) -> Callable[[np.ndarray], np.ndarray]:
    """Factorise a symmetric positive definite A, and return the function B ↦ A⁻¹B."""
    if dense:
        return partial(cho_solve, cho_factor(A.toarray()))
    # Such a matrix needs no pivoting, and its sparse factors have no wide dense panels.
    symmetric = {"SymmetricMode": True, "Equil": False}
    return splu(
        A.T, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=2, options=symmetric
    ).solve


def can_factorize(A: csr_array) -> bool:
    return A.shape[0] <= DENSE_ROWS or layer_width(A) <= 2_000


def nearly_full(A: csr_array) -> bool:
    return A.nnz > A.shape[0] ** 2 / 10


def layer_width(A: csr_array) -> float:
    """Return about how many nodes lie in one layer of a breadth-first search.

    If layers are narrow, as in few dimensions, the factors of A stay sparse. If they are wide
    there are few of them, and few iterations cross the graph.
    """
    _, position = _by_layers(A)
    return float(np.mean(np.maximum.reduceat(position.take(A.indices), A.indptr[:-1]) - position))


def _by_layers(A: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return the nodes in breadth-first order, and each node's position in that order."""
    order = csgraph.reverse_cuthill_mckee(A, symmetric_mode=True)
    position = np.empty(len(order), int)
    position[order] = np.arange(len(order))
    return order, position
