"""Solving A X = B, where A is a graph's sparse, symmetric, positive definite matrix (48.10.4)."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import repeat
from typing import TypedDict

import numpy as np
from scipy.sparse import csr_array

from sslcore.numerics.choice import choose_solver
from sslcore.numerics.direct import solve_directly
from sslcore.numerics.iteration import TOLERANCE, Solution, Steps, Stopping, inner
from sslcore.numerics.multigrid import Multigrid
from sslcore.numerics.row_sums import solve_carefully

SOLVERS = ("auto", "direct", "iterate", "cg", "multigrid")


class Options(TypedDict, total=False):
    """The arguments of `solve` that are the user's to choose."""

    solver: str
    tol: float
    max_iter: int
    verbose: bool


def solve(
    A: csr_array,
    B: np.ndarray,
    solver: str = "auto",
    tol: float = TOLERANCE,
    max_iter: int = 10_000,
    *,
    verbose: bool = False,
    rowwise: bool = False,
    smooth: np.ndarray | None = None,
    row_sum: float | None = None,
    singular: bool = False,
) -> Solution:
    """Solve A X = B. The last four arguments pass on what an equation knows of its answer.

    Parameters
    ----------
    A : sparse array of shape (n, n)
        A symmetric positive definite matrix, such as I - αS.
    B : array of shape (n, C) or (n,)
        The right-hand side. X has the same shape.
    solver : {"auto", "direct", "iterate", "cg", "multigrid"}
        A factorisation, the fixed-point iteration, conjugate gradient, or conjugate gradient
        guided by coarser graphs. "auto" picks one from the graph's size and shape.
    tol : float
        Iterations stop when ‖D⁻¹(B - A X)‖ ≤ tol ‖D⁻¹B‖, where D is the diagonal of A.
    max_iter : int
        The greatest number of steps.
    verbose : bool
        Show progress.
    rowwise : bool
        Also wait until each row's residual is below 10 tol, and 10⁻⁵, of that row's own size.
        Rows that are minute beside the others need this to have any correct digit.
    smooth : array of shape (n,), optional
        The vector that A changes least, if that is not a constant. It speeds up multigrid.
    row_sum : float, optional
        What every row of X sums to, if that is known. It saves solving for one column.
    singular : bool
        A is a whole Laplacian, so X is fixed only up to a constant on each component.
    """
    if solver not in SOLVERS:
        raise ValueError(f"solver={solver!r} is not an option. Choose one of {SOLVERS}.")

    def run(A: csr_array, B: np.ndarray, tol: float, name: str = solver) -> Solution:
        if not B.any():
            return Solution(np.zeros(B.shape), np.zeros(1), True, "direct")
        name = choose_solver(A) if name == "auto" else name
        if name == "direct":
            return solve_directly(A, B, tol)
        stop = Stopping(A, B, tol, max_iter, rowwise, verbose)
        if name == "iterate":
            return stop.follow(partial(fixed_point, A), name)
        guess = Multigrid(A, smooth) if name == "multigrid" else stop.inverse_diagonal.__mul__
        solution = stop.follow(partial(conjugate_gradient, A, precondition=guess), name)
        return run(A, B, tol, "cg") if name == "multigrid" and stop.misled(solution) else solution

    B = np.asarray(B, float)
    columns = B if B.ndim == 2 else B[:, None]
    solution = solve_carefully(run, csr_array(A, dtype=float), columns, tol, row_sum, singular)
    return replace(solution, value=solution.value.reshape(B.shape))


def fixed_point(A: csr_array, B: np.ndarray) -> Steps:
    """Yield X and its residual after each step of X ← X + D⁻¹(B - A X), from zero.

    With A = L_UU this is the clamped update of 48.5.2, and with A = I - αS that of 48.5.3.

    Parameters
    ----------
    A : sparse array of shape (n, n)
        A graph's matrix, with diagonal D.
    B : array of shape (n, C)
        The right-hand side.
    """
    d, X, R = A.diagonal()[:, None], np.zeros(B.shape), B
    while True:
        X = X + R / d
        R = B - A @ X
        yield X, R


def conjugate_gradient(
    A: csr_array, B: np.ndarray, precondition: Callable[[np.ndarray], np.ndarray]
) -> Steps:
    """Yield X and its residual, both updated in place, after each step of conjugate gradient.

    The columns are solved as one long vector, so they share each sparse product and step length.

    Parameters
    ----------
    A : sparse array of shape (n, n)
        A symmetric positive definite matrix.
    B : array of shape (n, C)
        The right-hand side.
    precondition : callable
        Returns a cheap estimate of A⁻¹R for a residual R.
    """
    X, R, direction, previous = np.zeros(B.shape), B.copy(), np.zeros(B.shape), 1.0
    while True:
        Z = precondition(R)
        current = inner(R, Z)
        direction *= current / previous
        direction += Z
        image = A @ direction
        curvature = inner(direction, image)
        if current <= 0 or curvature <= 0:  # the residual is zero, or too small to square
            yield from repeat((X, R))
        X += current / curvature * direction
        R -= current / curvature * image
        previous = current
        yield X, R
