"""Solving A X = B band by band, where X fades with the distance from the nonzero rows of B.

An iteration gains digits at a steady rate, the same in every row. If the farthest rows are 10⁻⁵⁰
of the nearest, they have to wait for 50 digits, and the whole graph is swept all that while. Here
each band of like size gets the few digits that it needs, and is then left alone.
"""

import math
from functools import partial
from itertools import count, zip_longest
from operator import methodcaller

import numpy as np
from scipy.sparse import csgraph, csr_array
from tqdm import tqdm

from sslcore.maths.solvers import (
    TOLERANCE,
    Solution,
    choose_solver,
    has_faint_edges,
    norm,
    row_sizes,
    solve,
    unsettled,
)
from sslcore.numerics.threads import threaded_map

OVERLAP = 30  # a band takes in settled rows up to this many times the size of its open ones


def solve_outwards(
    A: csr_array,
    B: np.ndarray,
    depth: int,
    solver: str = "auto",
    tol: float = TOLERANCE,
    max_iter: int = 10_000,
    *,
    verbose: bool = False,
) -> Solution:
    """Solve each row to its own relative accuracy, like `solve` with `rowwise`.

    Under multigrid, a graph that is well over `depth` hops deep is solved that many hops at a
    time. X should fall by about eight orders of magnitude over them; that affects only the speed.
    `max_iter` then limits the steps of each band, and the number of bands.
    """
    solver = choose_solver(A) if solver == "auto" else solver
    if solver != "multigrid" or not _fades_far(A, B, depth):
        return solve(A, B, solver, tol, max_iter, rowwise=True, verbose=verbose)

    # Loose bands would pass their errors on, and a true residual cannot fall below rounding.
    d, tol = A.diagonal()[:, None], float(np.clip(tol, 1e-14, TOLERANCE))
    scale, residuals, stalled = norm(B / d), list[float](), False
    with threaded_map() as run:
        halves = list(run(partial(_Columns, A, d), np.array_split(B, min(2, B.shape[1]), axis=1)))
        for stage in tqdm(count(1), "bands", disable=not verbose):
            size, change = row_sizes(*(h.X for h in halves)), [h.R / d for h in halves]
            waiting = unsettled(size, row_sizes(*change), tol)
            if not waiting.any() and math.hypot(*map(norm, change)) > tol * scale:
                waiting[:] = True
            if not waiting.any() or stalled or stage > max_iter:
                break
            small = size <= OVERLAP * size[waiting].max()
            improve = methodcaller("improve", small, stage * depth, tol / 100, max_iter)
            curves = list(zip_longest(*run(improve, halves), fillvalue=0))
            residuals += [math.hypot(*both) / scale for both in curves]
            stalled = len(curves) == max_iter
    X = np.hstack([half.X for half in halves])
    return Solution(X, np.array(residuals), not waiting.any(), solver)


def _fades_far(A: csr_array, B: np.ndarray, depth: int) -> bool:
    """Will X fall by more than one band can hold? Across faint edges it does so in a few hops."""
    return hop_counts(A, row_sizes(B) > 0).max() >= 1.5 * depth or has_faint_edges(A)


class _Columns:
    """Some columns of X and their residual R. Their bands lie round their own sources alone."""

    def __init__(self, A: csr_array, d: np.ndarray, B: np.ndarray) -> None:
        self.A, self.d, self.B = A, d, B
        self.X, self.R, self.hops = np.zeros(B.shape), B, hop_counts(A, row_sizes(B) > 0)

    def improve(self, small: np.ndarray, reach: int, tol: float, max_iter: int) -> np.ndarray:
        """Correct the `small` rows within `reach` hops; return their residual after each step."""
        A, band = self.A, np.flatnonzero(small & (self.hops >= 0) & (self.hops <= reach))
        # Products run faster where rows of one length follow each other.
        band = band[np.lexsort((A.indptr[band] - A.indptr[band + 1], band // 4096))]
        rest = self.R[band]
        unit = abs(rest).max(initial=0) or 1.0  # its own squares could underflow
        part = solve(A[band][:, band], rest / unit, "multigrid", tol, max_iter)
        self.X[band] += unit * part.value
        self.R = self.B - A @ self.X
        return part.residuals * norm(rest / self.d[band])


def hop_counts(A: csr_array, sources: np.ndarray) -> np.ndarray:
    """Return each node's fewest hops to a node of the mask `sources`; -1 if there is no path.

    >>> hop_counts(csr_array(np.eye(5, k=1) + np.eye(5, k=-1)), np.arange(5) % 4 == 0)
    array([0, 1, 2, 1, 0], dtype=int32)
    """
    # One search from an extra node, n, that points to every source. Dijkstra's takes far longer.
    n = len(sources)
    ends = np.r_[A.indices, np.flatnonzero(sources).astype(A.indices.dtype)]
    starts = np.r_[A.indptr, A.indptr.dtype.type(len(ends))]
    graph = csr_array((np.broadcast_to(1.0, len(ends)), ends, starts), shape=(n + 1, n + 1))
    order, parent = csgraph.breadth_first_order(graph, n)
    found = np.bincount(parent[order[1:]], minlength=n + 1)[order].cumsum()  # by the first i + 1
    within = [0]
    while within[-1] < len(order) - 1:
        within.append(found[within[-1]])
    hops = np.full(n, -1, np.int32)
    hops[order[1:]] = np.arange(len(within) - 1).repeat(np.diff(within))
    return hops
