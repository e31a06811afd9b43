"""Exact solutions of a graph's symmetric positive definite system, and when they are affordable."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csgraph, csr_array
from scipy.sparse.linalg import splu

from sslcore.numerics.iteration import TOLERANCE, Solution, norm

DENSE_ROWS = 5_000  # the largest matrix whose factors may be dense


def solve_directly(A: csr_array, B: np.ndarray, tol: float = TOLERANCE) -> Solution:
    """Return A⁻¹B. It has converged if its residual is within `tol`, or the default tolerance."""
    if not can_factorize(A):
        raise ValueError(
            f"The factors of this graph's {A.shape[0]:,} rows would be nearly dense, which "
            f"solver='direct' accepts only up to {DENSE_ROWS:,} rows. Use solver='auto'."
        )
    X, d = factorize(A, nearly_full(A))(B), A.diagonal()[:, None]
    residual = norm((B - A @ X) / d) / norm(B / d)
    return Solution(X, np.array([residual]), residual <= max(tol, TOLERANCE), "direct")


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
    """Will the factors fit? They hold a dense block about as wide as a layer of the graph.

    In two dimensions a layer has a few times √n nodes, so the block grows only in step with n.
    """
    n = A.shape[0]
    return n <= DENSE_ROWS or layer_width(A) <= max(2_000, 10 * np.sqrt(n))


def nearly_full(A: csr_array) -> bool:
    return A.nnz > A.shape[0] ** 2 / 10


def layer_width(A: csr_array) -> float:
    """Return about how many nodes lie in one layer of a breadth-first search.

    If layers are narrow, as in few dimensions, the factors of A stay sparse. If they are wide
    there are few of them, and few iterations cross the graph. SciPy's reverse Cuthill-McKee
    order is not used, because it starts from a node that an unstable sort picks.
    """
    n, part = A.shape[0], csgraph.connected_components(A, connection="strong")[1]
    start = np.argmax(part == np.bincount(part).argmax())  # in the largest component
    for _ in range(2):  # the second search starts at the far end of the first
        order = csgraph.breadth_first_order(A, start, return_predecessors=False)
        start = order[-1]
    position = np.zeros(n, np.int32)
    position[order] = np.arange(len(order))
    farthest = np.maximum.reduceat(position.take(A.indices), A.indptr[:-1])
    return float(np.mean((farthest - position)[order]))
