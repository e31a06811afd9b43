"""Propagation through a few landmark points, the anchors (48.10.4)."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array
from scipy.special import softmax

from sslcore.maths.diffusion import harmonic_solution
from sslcore.maths.graph import log_weights, reachable
from sslcore.maths.solvers import Solution
from sslcore.numerics.exact_search import Search
from sslcore.numerics.kmeans import rough_kmeans
from sslcore.numerics.sparse import neighbor_matrix
from sslcore.types import Matrix


def choose_anchors(points: Matrix, m: int, seed: int = 0) -> Matrix:
    """Return m centres after three rounds of k-means on a sample of 15 points for each."""
    return rough_kmeans(points, m, seed, per_centre=15, rounds=3)


def anchor_weights(points: Matrix, anchors: Search, s: int = 3, verbose: bool = False) -> csr_array:
    """Return Z, (n, m): each point as a Gaussian-weighted average of its s nearest anchors."""
    m = anchors.points.shape[0]
    distance, index = anchors.query(points, min(s, m), verbose)
    return neighbor_matrix(softmax(log_weights(distance), axis=1), index, m)


def anchor_solution(Z: csr_array, Y_L: np.ndarray, labeled: np.ndarray) -> Solution:
    """Return the anchors' class scores A, (m, C), so that the points' scores are Z A.

    This is the harmonic solution on a graph of the anchors and the labeled points. Two anchors
    are as close as the points that they share, ZᵀZ. A labeled point is tied to its own anchors
    with the weight of the n/m points that an anchor stands for. Unreached anchors score zero.
    """
    n, m = Z.shape
    shared, ties = Z.T.tocsr() @ Z, n / m * Z[labeled]
    shared -= sparse.diags_array(shared.diagonal())
    W = sparse.block_array([[shared, ties.T], [ties, None]], format="csr")
    given = np.arange(W.shape[0]) >= m
    reached = reachable(W, given)
    solution = harmonic_solution(W[reached][:, reached], Y_L, given[reached])
    A = np.zeros((m, Y_L.shape[1]))
    A[reached[:m]] = solution.value
    return replace(solution, value=A)
