"""A few rounds of k-means on a sample, for placing anchors and the cells of a search.

scikit-learn's k-means would make sparse centres dense, and its result depends on the number of
threads. This one gives a point that is equally near two centres to the first.
"""

import numpy as np

from sslcore.numerics.exact_search import exact_search
from sslcore.numerics.sparse import diagonal_matrix, neighbor_matrix
from sslcore.types import Matrix


def rough_kmeans(points: Matrix, m: int, seed: int, per_centre: int, rounds: int) -> Matrix:
    """Return m centres for a sample of `per_centre` points for each."""
    sample = points[np.random.default_rng(seed).permutation(points.shape[0])[: per_centre * m]]
    centres = sample[:m]
    for _ in range(rounds):
        nearest = exact_search(centres).choose(sample, 1)
        size = np.bincount(nearest[:, 0], minlength=m)
        means = neighbor_matrix(1 / size[nearest], nearest, m).T.tocsr() @ sample
        centres = means + diagonal_matrix(1.0 * (size == 0)) @ centres  # an empty cell stays
    return centres
