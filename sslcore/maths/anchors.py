"""Propagation through a few landmark points, the anchors (48.10.4)."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array
from scipy.special import softmax

from sslcore.maths.diffusion import harmonic_solution
from sslcore.maths.graph import log_weights, neighbor_matrix, reachable
from sslcore.maths.solvers import Solution
from sslcore.numerics.search import Search, search_for


def choose_anchors(points: Any, m: int, seed: int = 0) -> Any:
    """Return m centres after three rounds of k-means on a sample of 15 points for each.

    scikit-learn's k-means would make sparse centres dense, and does not repeat exactly on
    several threads.
    """
    sample = points[np.random.default_rng(seed).permutation(points.shape[0])[: 15 * m]]
    centres = sample[:m]
    for _ in range(3):
        nearest = search_for(centres, exact=True).query(sample, 1)[1]
        size = np.bincount(nearest[:, 0], minlength=m)
        means = neighbor_matrix(1 / size[nearest], nearest, m).T.tocsr() @ sample
        centres = means + sparse.diags_array(1.0 * (size == 0)) @ centres  # an empty cell stays
    return centres


def anchor_weights(points: Any, anchors: Search, s: int = 3, verbose: bool = False) -> csr_array:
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
