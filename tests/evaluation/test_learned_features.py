"""The features that `compare` learns from all rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import NearestCentroid

from sslcore.evaluation.learned_features import (
    Clusters,
    GraphKernel,
    LocalWhitener,
    Search,
    Whitener,
    mutual_graph,
)
from sslcore.maths.neighbors import Neighbors


def test_whitening_evens_out_strong_directions_and_leaves_an_empty_one_empty():
    A = np.random.default_rng(0).normal(size=(500, 2)) * [1, 3]
    variances = Whitener().fit_transform(np.c_[A, A.sum(axis=1)]).var(axis=0)
    assert_allclose(variances.sum(), 1)
    assert variances[0] < 1e-12 and variances[1] > 0.6 * variances[2]


def test_the_local_metric_stretches_the_direction_that_parts_the_classes():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    X = np.c_[3 * y + 0.02 * rng.normal(size=400), rng.normal(size=(400, 3))]

    def gap(Z):
        return np.linalg.norm(np.diff(NearestCentroid().fit(Z, y).centroids_, axis=0)) / Z.std()

    local, whole = LocalWhitener(Neighbors(X)).fit_transform(X), Whitener().fit_transform(X)
    assert gap(local) > gap(X) > gap(whole)


@pytest.mark.parametrize("n", [60, 700])  # solved directly, and by iteration
def test_graph_features_give_the_squared_inverse_laplacian(n):
    X = np.random.default_rng(0).normal(size=(n, 12))
    neighbors = Neighbors(X)
    W = mutual_graph(neighbors, 1, 0.1).toarray()
    centre = np.eye(n) - 1 / n
    half = centre @ np.linalg.inv(1.01 * np.diag(W.sum(axis=1)) - W) @ centre
    K = (half @ half)[np.ix_(neighbors.node, neighbors.node[:8])]
    F = GraphKernel(neighbors, np.arange(n) < 8).transform(Search(neighbors).transform(X))
    assert_allclose(F @ F[:8].T, K / np.diag(K).mean(), atol=0.01)


def test_clusters_are_centred_and_never_outnumber_the_distinct_rows():
    X = np.repeat([[0.0], [1.0]], [30, 10], axis=0)
    F = Clusters(6, random_state=0).fit_transform(X)
    assert_allclose(np.sort(F[[0, -1]]), [[-0.25, 0.25], [-0.75, 0.75]], atol=1e-9)
