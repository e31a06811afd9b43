"""Solving A X = B, where A is a graph's sparse, symmetric, positive definite matrix."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import repeat

import numpy as np
from scipy.sparse import csr_array
from tqdm import tqdm

from sslcore.numerics.direct import can_factorize, layer_width, nearly_full, solve_directly
from sslcore.numerics.multigrid import Multigrid
from sslcore.numerics.threads import threaded_map

SOLVERS = ("auto", "direct", "iterate", "cg", "multigrid")
TOLERANCE = 1e-6
NEGLIGIBLE = 1e-130  # residuals of smaller values would underflow when squared
Steps = Iterator[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Solution:
    """A solution, its relative residual after each step, and how it was reached."""

    value: np.ndarray
    residuals: np.ndarray
    converged: bool
    solver: str

    @property
    def n_iter(self) -> int:
        """The number of steps; a direct solve is one."""
        return len(self.residuals)


def solve(
    A: csr_array,
    B: np.ndarray,
    solver: str = "auto",
    tol: float = TOLERANCE,
    max_iter: int = 10_000,
    *,
    rowwise: bool = False,
    verbose: bool = False,
) -> Solution:
    """Solve A X = B for an (n, C) right-hand side.

    Iterations stop when ‖D⁻¹R‖ ≤ tol ‖D⁻¹B‖, where R = B - A X and D is the diagonal of A.
    Dividing by D lets a weakly attached node count as much as any other.

    Parameters
    ----------
    solver : "direct" (factorisation), "iterate" (the fixed-point iteration), "cg" (conjugate
        gradient), "multigrid" (conjugate gradient with a multigrid preconditioner) or "auto".
    rowwise : also wait until each row's residual is below 100 tol times that row's own size.
        Rows that are minute beside the others need this to have any correct digit.
    """
    if solver not in SOLVERS:
        raise ValueError(f"solver={solver!r} is not an option. Choose one of {SOLVERS}.")
    if not B.any():
        return Solution(np.zeros(B.shape), np.zeros(1), True, "direct")
    solver = choose_solver(A) if solver == "auto" else solver
    if solver == "direct":
        if not can_factorize(A):
            raise ValueError(
                f"The factors of this graph's {A.shape[0]:,} rows would be nearly dense, which "
                "solver='direct' accepts only up to 5,000 rows. Use solver='auto'."
            )
        X, d = solve_directly(A, B), A.diagonal()[:, None]
        return Solution(X, np.array([norm((B - A @ X) / d) / norm(B / d)]), True, solver)
    solution = _iterate(A, B, solver, tol, max_iter, rowwise, verbose)
    if solver == "multigrid" and rowwise and solution.converged:
        # Coarse graphs carry large values to minute rows, where cancelling them can leave only
        # rounding. The true residual shows that. Plain steps move one hop, and cannot cause it.
        change = row_sizes(B - A @ solution.value) / A.diagonal()
        if unsettled(row_sizes(solution.value), change, max(2 * tol, 1e-6)).any():
            return _iterate(A, B, "cg", tol, max_iter, rowwise, verbose)
    return solution


def _iterate(
    A: csr_array,
    B: np.ndarray,
    solver: str,
    tol: float,
    max_iter: int,
    rowwise: bool,
    verbose: bool,
) -> Solution:
    inverse = 1 / A.diagonal()[:, None]
    precondition = Multigrid(A) if solver == "multigrid" else inverse.__mul__
    # Two halves of the columns advance side by side, with the same answer on any number of cores.
    split = B.shape[1] > 1 and A.nnz * B.shape[1] > 500_000
    halves = [
        fixed_point(A, half) if solver == "iterate" else conjugate_gradient(A, half, precondition)
        for half in np.array_split(B, 2 if split else 1, axis=1)
    ]

    def advance(steps: Steps) -> tuple[np.ndarray, np.ndarray, float]:
        X, R = next(steps)
        change = inverse * R
        return X, change, norm(change)

    size, residuals = norm(inverse * B), []
    with threaded_map(split) as run:
        for _ in tqdm(range(max_iter), solver, np.inf) if verbose else range(max_iter):
            values, changes, norms = zip(*run(advance, halves), strict=True)
            residuals.append(math.hypot(*norms) / size)
            converged = residuals[-1] <= tol and not (
                rowwise and unsettled(row_sizes(*values), row_sizes(*changes), tol).any()
            )
            if converged:
                break
    return Solution(np.hstack(values), np.array(residuals), converged, solver)


def unsettled(size: np.ndarray, change: np.ndarray, tol: float) -> np.ndarray:
    """Mark the rows whose next change is not yet small beside their own size."""
    return ~(change <= 100 * tol * np.maximum(size, NEGLIGIBLE))


def choose_solver(A: csr_array) -> str:
    """Pick a solver from the graph's size and shape."""
    n = A.shape[0]
    if n <= 500 or (n <= 200_000 and (nearly_full(A) or has_faint_edges(A)) and can_factorize(A)):
        return "direct"  # iterations cross faint edges slowly
    if n > 5_000:
        return "multigrid"
    if (width := layer_width(A)) <= 170:
        return "direct"
    return "multigrid" if n > 20 * width else "cg"


def has_faint_edges(A: csr_array, below: float = 1e-6) -> bool:
    """Is some entry of a graph's matrix below this share of the largest?"""
    size = abs(A.data)
    return bool(A.nnz and size.min() < below * size.max())


def fixed_point(A: csr_array, B: np.ndarray, start: np.ndarray | None = None) -> Steps:
    """Yield X and its residual after each step of X ← X + D⁻¹(B - A X).

    With A = L_UU this is the clamped update F_U ← P_UU F_U + P_UL Y_L of 48.5.2.
    """
    d = A.diagonal()[:, None]
    X = np.zeros_like(B) if start is None else start
    R = B - A @ X
    while True:
        X = X + R / d
        R = B - A @ X
        yield X, R


def conjugate_gradient(
    A: csr_array, B: np.ndarray, precondition: Callable[[np.ndarray], np.ndarray]
) -> Steps:
    """Yield X and its residual, both updated in place, after each preconditioned step.

    The columns are solved as one long vector, so they share each sparse product and step length.
    """
    X, R, direction, previous = np.zeros(B.shape), B.copy(), np.zeros(B.shape), 1.0
    while True:
        Z = precondition(R)
        current = _inner(R, Z)
        direction *= current / previous
        direction += Z
        image = A @ direction
        curvature = _inner(direction, image)
        if current <= 0 or curvature <= 0:  # nothing is left to descend along
            yield from repeat((X, R))
        X += current / curvature * direction
        R -= current / curvature * image
        previous = current
        yield X, R


def row_sizes(*blocks: np.ndarray) -> np.ndarray:
    """Return the sum of magnitudes in each row of a matrix, given as blocks of its columns."""
    return reduce(np.add, (np.einsum("ij->i", abs(block)) for block in blocks))


def _inner(X: np.ndarray, Y: np.ndarray) -> float:
    return float(np.einsum("ij,ij->", X, Y))  # BLAS would round by the number of threads


def norm(X: np.ndarray) -> float:
    """Return the Frobenius norm."""
    return math.sqrt(_inner(X, X))
