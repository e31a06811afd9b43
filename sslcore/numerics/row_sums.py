"""Using what the rows of a solution must sum to, and guarding against a singular Laplacian."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from sslcore.numerics.choice import VERY_FAINT
from sslcore.numerics.direct import can_factorize, solve_directly
from sslcore.numerics.iteration import Solution
from sslcore.numerics.sparse import diagonal_matrix, edge_range

LEAK = 1e-14  # a share of each degree, added to keep a nearly singular Laplacian definite
FAINT = 1e-3  # an edge this far below the heaviest can hide an error from the residual
Solver = Callable[[csr_array, np.ndarray, float], Solution]


def common_sum(Y: np.ndarray) -> float | None:
    """Return 1 or 0 if Y has several columns and every row of it sums to that."""
    if np.ndim(Y) < 2 or np.shape(Y)[1] < 2:
        return None
    total, size = Y @ np.ones(np.shape(Y)[1]), np.abs(Y).max(initial=0)
    return next((s for s in (1.0, 0.0) if (abs(total - s) <= 1e-12 * size).all()), None)


def normalize_rows(F: np.ndarray) -> np.ndarray:
    """Clip negative scores and scale each row to sum 1. A zero row stays zero."""
    F = np.maximum(F, 0)
    total = np.einsum("ij->i", F)[:, None]
    return F / np.where(total > 0, total, 1)


def solve_carefully(
    run: Solver, A: csr_array, B: np.ndarray, tol: float, row_sum: float | None, singular: bool
) -> Solution:
    """Call `run(A, B, tol)` on as few columns as will do, and with a matrix that it can invert."""
    if singular:
        d = A.diagonal()
        if B.any() and edge_range(A) < VERY_FAINT:
            sources = d[B.any(axis=1)]  # the residual of a faintly attached one dwarfs the others
            tol *= sources.min() / sources.max()
        A = A + diagonal_matrix(np.where(d > 0, LEAK * d, 1))
    if row_sum is None:
        return run(A, B, tol)
    if row_sum == 1 and edge_range(A, B.sum(axis=1)) < FAINT and B.min(initial=0) >= 0:
        return _across_faint_edges(run, A, B, tol)
    solution = run(A, B[:, 1:], tol)
    return replace(solution, value=np.c_[row_sum - solution.value.sum(axis=1), solution.value])


def _across_faint_edges(run: Solver, L_UU: csr_array, B: np.ndarray, tol: float) -> Solution:
    """Find harmonic scores where a cluster hangs by edges that rounding loses from its degrees.

    Let the random walk die with probability LEAK at each step. Such a cluster's scores become
    minute but keep their ratios, which dividing by the row sums recovers.
    """
    A = L_UU + diagonal_matrix(LEAK * L_UU.diagonal())
    solution = run(A, B, tol)
    F = solution.value
    short = abs(F.sum(axis=1) - 1) > 1e-4  # rows that an iteration stopped too early for
    if solution.solver != "direct" and solution.converged and short.any():
        among, rest = A[short][:, short], B[short] - A[short][:, ~short] @ F[~short]
        if not can_factorize(among):
            solution = replace(solution, converged=False)
        elif rest.any():
            F[short] = solve_directly(among, rest).value
    return replace(solution, value=normalize_rows(F))
