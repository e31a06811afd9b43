import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from sslcore.datasets import chapter_moons
from sslcore.maths import graph
from sslcore.maths.neighbors import Neighbors

rng = np.random.default_rng(0)
X, F, Y = rng.normal(size=(60, 3)), rng.normal(size=(60, 2)), rng.normal(size=(60, 2))
DISTANCE = cdist(X, X)


@pytest.mark.parametrize("bandwidth", ["local", "median", 0.7])
def test_knn_graph_follows_its_definition(bandwidth):
    radius = np.sort(DISTANCE)[:, [4]]
    sigma = {"local": radius / 2, "median": np.sqrt(np.median(pdist(X) ** 2)), 0.7: 0.7}[bandwidth]
    W = np.exp(-(DISTANCE**2) / (2 * sigma**2)) * (radius >= DISTANCE) * (DISTANCE > 0)
    assert_allclose(graph.knn_graph(X, 4, bandwidth).toarray(), np.maximum(W, W.T), atol=1e-10)


def test_one_search_serves_every_smaller_k():
    found = Neighbors(X, 9)
    for k in (9, 3, 9):
        assert_array_equal(graph.knn_graph(found, k).toarray(), graph.knn_graph(X, k).toarray())
    with pytest.raises(ValueError, match="k=9"):
        graph.knn_graph(found, 10)


def test_full_graph_and_its_limit():
    expected = np.exp(-(DISTANCE**2) / 8) - np.eye(60)
    assert_allclose(graph.gaussian_graph(X, 2).toarray(), expected, atol=1e-10)
    local = np.exp(-2 * (DISTANCE / np.sort(DISTANCE)[:, [10]]) ** 2) - np.eye(60)
    assert_allclose(graph.gaussian_graph(X, "local").toarray(), np.maximum(local, local.T))
    with pytest.raises(ValueError, match="5,000 rows.*n_neighbors"):
        graph.gaussian_graph(np.zeros((50_000, 1)))


def test_the_textbooks_graph():
    points, y, _ = chapter_moons()
    W = graph.knn_graph(points, 10, "median")
    assert graph.median_bandwidth(points) == pytest.approx(1.1435729507032413, abs=1e-12)
    assert (W.nnz // 2, W.sum()) == (2478, pytest.approx(4924.1205056774688, abs=1e-9))
    P_UU = graph.transition_matrix(W)[y == -1][:, y == -1]
    assert graph.spectral_radius(P_UU) == pytest.approx(0.99481885086847965, abs=1e-10)


def test_matrices_and_energies_match_their_sums_over_edges():
    W = graph.knn_graph(X, 4).toarray()
    d = W.sum(axis=1)
    assert_allclose(graph.laplacian(W).toarray(), np.diag(d) - W)
    assert_allclose(graph.transition_matrix(W).toarray(), W / d[:, None])
    assert_allclose(graph.normalized_laplacian(W).toarray(), np.eye(60) - W / np.outer(d, d) ** 0.5)
    assert graph.energy(W, F) == pytest.approx((W * cdist(F, F) ** 2).sum() / 2)
    G = F / np.sqrt(d)[:, None]
    expected = (W * cdist(G, G) ** 2).sum() / 2 + ((F - Y) ** 2).sum() / 4
    assert graph.spreading_energy(W, F, Y, alpha=0.8) == pytest.approx(expected)


def test_a_stored_zero_is_no_edge():
    W = sparse.csr_array(([1.0, 1, 0, 0], ([0, 1, 1, 2], [1, 0, 2, 1])))
    report = graph.reachability(W, np.array([True, False, False]))
    assert (report.n_components, report.n_unlabeled_components) == (2, 1)
    assert report.unreached.tolist() == [False, False, True]


def test_the_median_bandwidth_ignores_copies_and_resists_an_outlier():
    points = np.r_[[[1e12, 0, 0]], X, X[:20]]
    squared = pdist(points) ** 2
    assert graph.median_bandwidth(points) == pytest.approx(np.median(squared[squared > 0]) ** 0.5)
