from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from threadpoolctl import threadpool_limits

from sslcore.maths.diffusion import harmonic_solution, poisson_solution, spreading_solution
from sslcore.maths.graph import knn_graph, laplacian
from sslcore.maths.solvers import solve
from sslcore.numerics.direct import can_factorize
from sslcore.numerics.iteration import NEGLIGIBLE


def strip(n, length, n_classes=2, seed=0, **graph):
    """Points on a long strip, with a label for each class at even distances along it."""
    X = np.random.default_rng(seed).uniform(size=(n, 2)) * [length, 1]
    Y = np.zeros((n, n_classes))
    Y[X[:, 0].argsort()[np.linspace(0, n - 1, n_classes).astype(int)]] = np.eye(n_classes)
    return knn_graph(X, **graph), Y


def row_errors(found, exact):
    return abs(found - exact).sum(axis=1) / np.maximum(exact.sum(axis=1), NEGLIGIBLE)


@pytest.mark.parametrize(
    ("n", "columns", "k"),
    [(900, 2, 10), (600, 12, 10), (100, 2, 99)],
)
def test_each_kind_of_factors_gives_the_dense_answer(n, columns, k):
    rng = np.random.default_rng(0)
    A = laplacian(knn_graph(rng.random((n, columns)), k)) + sparse.eye_array(n) / 9
    B = rng.random((n, 3))
    assert_allclose(solve(A, B, "direct").value, np.linalg.solve(A.toarray(), B), rtol=1e-10)


def test_entries_stored_twice_are_summed():
    W, B = strip(300, 5)
    A = laplacian(W) + sparse.eye_array(300) / 9
    halves = sparse.csr_array((A.data.repeat(2) / 2, A.indices.repeat(2), 2 * A.indptr))
    assert_allclose(solve(halves, B, "direct").value, np.linalg.solve(A.toarray(), B), rtol=1e-10)


def test_faint_edges_give_every_row_of_the_direct_solution():
    W, Y = strip(8_000, 100, 5, bandwidth=0.03)
    found, exact = (spreading_solution(W, Y, solver=s).value for s in ("multigrid", "direct"))
    assert row_errors(found, exact).max() < 2e-3


@pytest.mark.slow
@pytest.mark.parametrize("alpha", [0.2, 0.9, 0.99])
@pytest.mark.parametrize("n_classes", [1, 2, 5])
@pytest.mark.parametrize("bandwidth", ["local", 0.03])
def test_deep_graphs_give_every_row_of_the_direct_solution(alpha, n_classes, bandwidth):
    W, Y = strip(4_000 * n_classes, 50 * n_classes, n_classes, bandwidth=bandwidth)
    exact = spreading_solution(W, Y, alpha, solver="direct").value
    found = spreading_solution(W, Y, alpha, solver="multigrid")
    assert exact.sum(axis=1).min() < 1e-12 * exact.max()
    assert found.converged
    assert row_errors(found.value, exact).max() < 2e-3
    assert abs(found.value - exact).max() < 1e-5 * exact.max()


def test_deep_graphs_repeat_on_any_number_of_threads():
    W, Y = strip(8_000, 100, 3)
    with threadpool_limits(1):
        one = spreading_solution(W, Y)
    with threadpool_limits(2):
        assert_array_equal(spreading_solution(W, Y).value, one.value)


@pytest.mark.parametrize("tol", [1e-2, 1e-16])
def test_deep_graphs_stay_right_under_an_extreme_tolerance(tol):
    W, Y = strip(8_000, 100)
    found = spreading_solution(W, Y, tol=tol)
    assert found.converged
    assert row_errors(found.value, spreading_solution(W, Y, solver="direct").value).max() < 2e-3


def test_one_class_may_fade_far_faster_than_another():
    steps = [[-1, 1], [-5, -4, -3, -2, -1, 1, 2, 3, 4, 5]]
    chains = [sparse.diags_array(np.ones(len(s)), offsets=s, shape=(3_000, 3_000)) for s in steps]
    W, Y = sparse.block_diag(chains, "csr"), np.zeros((6_000, 2))
    Y[[0, 3_000]] = np.eye(2)
    found, exact = (spreading_solution(W, Y, 0.9, solver=s).value for s in ("auto", "direct"))
    assert row_errors(found, exact).max() < 1e-2


def test_a_component_and_a_class_without_labels_stay_at_zero(capsys):
    W, Y = strip(8_000, 100, 1)
    W, Y = sparse.block_diag([W, strip(50, 1)[0]], "csr"), np.pad(Y, [(0, 50), (0, 1)])
    found = spreading_solution(W, Y, verbose=True)
    assert found.converged
    assert found.value[:100, 0].any()
    assert not found.value[-50:].any()
    assert not found.value[:, 1].any()
    assert "multigrid" in capsys.readouterr().err


def test_the_direct_solver_looks_at_its_residual():
    W, Y = strip(300, 5)
    assert spreading_solution(W, Y, 0.99, solver="direct").converged
    assert not spreading_solution(W, Y, 1 - 1e-15, solver="direct").converged


@pytest.mark.parametrize(("shape", "fits"), [((700, 700), True), ((50, 50, 50), False)])
def test_large_flat_graphs_may_be_factorised_and_solid_ones_not(shape, fits):
    def near(n):  # each node with those up to three places away
        return sparse.diags_array(np.ones(4), offsets=[-3, -1, 1, 3], shape=(n, n))

    assert can_factorize(laplacian(reduce(sparse.kronsum, map(near, shape)))) == fits


@pytest.mark.parametrize("solver", ["direct", "iterate", "cg", "multigrid"])
def test_one_column_of_scores_may_be_a_flat_list(solver):
    W, Y = strip(60, 2)
    known, options = Y.any(axis=1), {"solver": solver, "tol": 1e-10}
    for solution in (
        lambda Y: spreading_solution(W, Y, 0.9, **options),
        lambda Y: harmonic_solution(W, np.compress(known, Y, 0).tolist(), 1 * known, **options),
        lambda Y: poisson_solution(W, np.compress(known, Y, 0), known.tolist(), **options),
    ):
        flat = solution(Y[:, 0].tolist()).value
        assert flat.ndim == 1
        assert_allclose(flat, solution(Y).value[:, 0], atol=1e-6)


@pytest.mark.parametrize("alpha", [1.5, 1, -0.1, np.nan])
def test_alpha_out_of_range_is_refused(alpha):
    with pytest.raises(ValueError, match="alpha"):
        spreading_solution(*strip(30, 1), alpha)
