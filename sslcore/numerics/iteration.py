"""When an iterative solver may stop, and what it then reports."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from tqdm import tqdm

from sslcore.numerics.threads import threaded_map

TOLERANCE = 1e-6
NEGLIGIBLE = 1e-130  # residuals of smaller values would underflow when squared
Steps = Iterator[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Solution:
    """The solution of a linear system, and how it was reached.

    Parameters
    ----------
    value : array
        The solution.
    residuals : array
        The relative residual after each step.
    converged : bool
        Whether the last residual is within the tolerance.
    solver : str
        The solver that was used.
    """

    value: np.ndarray
    residuals: np.ndarray
    converged: bool
    solver: str

    @property
    def n_iter(self) -> int:
        """The number of steps; a direct solve is one."""
        return len(self.residuals)


@dataclass
class Stopping:
    """The stopping rule for A X = B that `solvers.solve` describes.

    Residuals are divided by the diagonal, so that a weakly attached node counts like any other.
    """

    A: csr_array
    B: np.ndarray
    tol: float
    max_iter: int
    rowwise: bool
    verbose: bool

    @cached_property
    def inverse_diagonal(self) -> np.ndarray:
        return 1 / self.A.diagonal()[:, None]

    def follow(self, method: Callable[[np.ndarray], Steps], name: str) -> Solution:
        """Take the steps of `method(B)` until the rule is met.

        On a large system the columns advance side by side on the cores: each by itself, or past
        four of them in two halves. They are split by size alone, so the answer does not depend on
        the cores.
        """
        B, inverse = self.B, self.inverse_diagonal
        split = B.shape[1] > 1 and self.A.nnz * B.shape[1] > 500_000
        count = 1 if not split else B.shape[1] if B.shape[1] <= 4 else 2
        blocks = [method(block) for block in np.array_split(B, count, axis=1)]

        def advance(steps: Steps) -> tuple[np.ndarray, np.ndarray, float]:
            X, R = next(steps)
            change = inverse * R
            return X, change, norm(change)

        size, residuals, rounds = norm(inverse * B), [], range(self.max_iter)
        with threaded_map(split) as run:
            for _ in tqdm(rounds, name, np.inf) if self.verbose else rounds:
                values, changes, norms = zip(*run(advance, blocks), strict=True)
                residuals.append(math.hypot(*norms) / size)
                converged = residuals[-1] <= self.tol and (
                    not self.rowwise
                    or _rows_settled(values, changes, 10 * min(self.tol, TOLERANCE))
                )
                if converged:
                    break
        return Solution(np.hstack(values), np.array(residuals), converged, name)

    def misled(self, solution: Solution) -> bool:
        """Did the residual that the steps kept up meet the rule, while the true one does not?

        Coarse graphs carry large values to minute rows, and cancelling them there can leave only
        rounding error. Steps without coarse graphs move one hop, and cannot cause this.
        """
        if not (self.rowwise and solution.converged):
            return False
        change = self.inverse_diagonal * (self.B - self.A @ solution.value)
        return not _rows_settled((solution.value,), (change,), 20 * TOLERANCE)


def _rows_settled(X: tuple[np.ndarray, ...], change: tuple[np.ndarray, ...], tol: float) -> bool:
    """Is every row's next change small beside its own size? Both come as blocks of columns."""
    for rows in (slice(None, None, 64), slice(None)):  # a sample says no most of the time
        size, step = (sum(np.einsum("ij->i", abs(b[rows])) for b in M) for M in (X, change))
        if not np.all(step <= tol * np.maximum(size, NEGLIGIBLE)):
            return False
    return True


def inner(X: np.ndarray, Y: np.ndarray) -> float:
    """Return Σ X_ij Y_ij. BLAS is avoided, as its rounding depends on the number of threads."""
    return float(np.einsum("ij,ij->", X, Y))


def norm(X: np.ndarray) -> float:
    """Return the Frobenius norm."""
    return math.sqrt(inner(X, X))
