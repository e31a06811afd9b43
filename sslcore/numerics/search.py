"""The rule that picks a way to find nearest points."""

import numpy as np
from scipy import sparse

from sslcore.numerics.cell_search import CellSearch
from sslcore.numerics.exact_search import Search, exact_search, suits_a_tree
from sslcore.numerics.sparse_search import sparse_search
from sslcore.types import Matrix

EXACT_ROWS = 10_000  # up to here every search is exact


def search_for(
    points: Matrix,
    k: int = 10,
    seed: int = 0,
    *,
    exact: bool = False,
    priority: np.ndarray | None = None,
) -> Search:
    """Pick a search by the shape of the points; k is the number of neighbours to be asked for."""
    if exact or suits_a_tree(points) or points.shape[0] <= EXACT_ROWS:
        return exact_search(points, priority)
    return (sparse_search if sparse.issparse(points) else CellSearch)(points, max(k, 10), seed)


def copy_from_nearest(F: np.ndarray, points: Matrix) -> np.ndarray:
    """Give each zero row of F the row of the nearest point that has one; return which were zero."""
    empty = np.einsum("ij->i", F) == 0
    if empty.any():
        _, nearest = search_for(points[~empty], exact=empty.sum() < 2_000).query(points[empty], 1)
        F[empty] = F[~empty][nearest[:, 0]]
    return empty
