"""Aggregation multigrid, the preconditioner for large graphs.

Averaging with neighbours removes rough errors at once, but moves information one hop a step.
Smooth errors are rough on a coarser graph whose nodes are small groups of the fine ones.

pyamg forms the groups. Its ready-made solver is not used: it takes one column at a time, on one
core, and draws on NumPy's global random state, so that two fits would not repeat exactly.
"""

import numpy as np
from pyamg.aggregation import standard_aggregation
from pyamg.strength import symmetric_strength_of_connection
from scipy import sparse
from scipy.sparse import csr_array

from sslcore.numerics.direct import factorize
from sslcore.numerics.sparse import scaled
from sslcore.numerics.threads import threaded_map

COARSEST = 300  # a system this small is factorised
DOMINANT = 0.04  # rows that sum to this share of their diagonal forget errors within a few hops
STRONG = 0.005  # groups do not span a link below this share of its ends' diagonals


class Multigrid:
    """An approximate inverse of a symmetric positive definite graph matrix A.

    `smooth` is the vector that A changes least. By default it is a constant, as for a Laplacian.
    """

    def __init__(self, A: csr_array, smooth: np.ndarray | None = None) -> None:
        self.A = A
        self.exact = factorize(A) if A.shape[0] <= COARSEST else None
        if self.exact is None:
            self.inverse = 1.4 / A.diagonal()[:, None]  # 1.4 takes 5% fewer steps than 1
            P = interpolation(A, np.ones(A.shape[0]) if smooth is None else smooth)
            self.P = P.tocsc()  # products run faster along its long columns than its short rows
            self.restrict = self.P.T
            coarse = _coarse_matrix(self.restrict, A, P)
            self.coarse = Multigrid(coarse)
            # Steps shorter than 2 / Σ|a_ij| cannot overshoot, whatever the signs of the entries.
            self.coarse_step = 1.8 / abs(coarse).sum(axis=1)[:, None]

    def __call__(self, R: np.ndarray) -> np.ndarray:
        """Estimate A⁻¹R as each node's own correction plus the one from the coarser graph."""
        if self.exact is not None:
            return self.exact(R)
        Z = self._from_coarse(R)
        Z += self.inverse * R
        return Z

    def _from_coarse(self, R: np.ndarray) -> np.ndarray:
        return self.P @ self.coarse.cycle(self.restrict @ R, self.coarse_step)

    def cycle(self, B: np.ndarray, step: np.ndarray) -> np.ndarray:
        """Smooth, correct from the coarser graph, smooth again: the V-cycle of coarse levels."""
        if self.exact is not None:
            return self.exact(B)
        X = step * B
        X += self._from_coarse(B - self.A @ X)
        X += step * (B - self.A @ X)
        return X


def _coarse_matrix(restrict: csr_array, A: csr_array, P: csr_array) -> csr_array:
    """Return Pᵀ A P, the matrix of the coarser graph, with half of its rows on each core."""
    middle = restrict.shape[0] // 2
    with threaded_map(A.nnz > 500_000) as run:
        halves = run(lambda half: half @ A @ P, (restrict[:middle], restrict[middle:]))
        return sparse.vstack(list(halves), "csr")


def interpolation(A: csr_array, smooth: np.ndarray) -> csr_array:
    """Return P, whose column j says how much each node takes of the value of group j."""
    d = A.diagonal()
    if np.mean(A @ smooth > DOMINANT * d * smooth) > 0.9:  # no smooth errors, so no groups
        return csr_array((len(d), 0))
    A = csr_array((A.data, *sparse.safely_cast_index_arrays(A, np.int32)), A.shape)  # for pyamg
    uneven = abs(A.data).min() < STRONG * d.max()
    T, roots = standard_aggregation(symmetric_strength_of_connection(A, STRONG) if uneven else A)
    if not len(roots):
        return csr_array((len(d), 0))
    T = scaled(smooth, csr_array(T), np.ones(len(roots)))
    AT = A @ T
    if AT.nnz > 4 * len(d):  # in high dimension, blurred groups would all overlap
        return T
    return T - scaled(0.9 / d, AT, np.ones(len(roots)))
