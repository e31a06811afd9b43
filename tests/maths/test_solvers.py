import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse import csgraph
from threadpoolctl import threadpool_limits

from sslcore.maths import outwards
from sslcore.maths.diffusion import spreading_solution, spreading_system
from sslcore.maths.graph import knn_graph
from sslcore.maths.solvers import NEGLIGIBLE
from sslcore.numerics.direct import solve_directly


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
    [(900, 2, 10), (1_500, 3, 10), (600, 12, 10), (100, 2, 99)],
    ids=["narrow band", "sparse", "wide band", "dense"],
)
def test_each_kind_of_factors_gives_the_dense_answer(n, columns, k):
    rng = np.random.default_rng(0)
    A, B, _ = spreading_system(knn_graph(rng.random((n, columns)), k), rng.random((n, 3)), 0.99)
    assert_allclose(solve_directly(A, B), np.linalg.solve(A.toarray(), B), rtol=1e-10)


def test_entries_stored_twice_are_summed():
    A, B, _ = spreading_system(*strip(300, 5), 0.9)
    halves = sparse.csr_array((A.data.repeat(2) / 2, A.indices.repeat(2), 2 * A.indptr))
    assert_allclose(solve_directly(halves, B), np.linalg.solve(A.toarray(), B), rtol=1e-10)


def test_faint_edges_are_solved_in_bands_on_a_shallow_graph_too():
    W, Y = strip(8_000, 100, 5, bandwidth=0.03)
    assert outwards.hop_counts(W, Y.any(axis=1)).max() < 75
    found, exact = (spreading_solution(W, Y, solver=s).value for s in ("multigrid", "direct"))
    assert row_errors(found, exact).max() < 2e-3


def test_hop_counts_agree_with_dijkstra():
    W = sparse.block_diag([strip(800, 10)[0], strip(50, 1)[0]], "csr")
    expected = csgraph.dijkstra(W, indices=[3, 400], unweighted=True, min_only=True)
    found = outwards.hop_counts(W, np.isin(np.arange(850), [3, 400]))
    assert_array_equal(found, np.where(np.isinf(expected), -1, expected))


@pytest.mark.parametrize("alpha", [0.2, 0.9, 0.99])
@pytest.mark.parametrize("n_classes", [1, 2, 5])
@pytest.mark.parametrize("bandwidth", ["local", 0.03])
def test_bands_give_every_row_of_the_direct_solution(alpha, n_classes, bandwidth):
    W, Y = strip(4_000 * n_classes, 50 * n_classes, n_classes, bandwidth=bandwidth)
    exact = spreading_solution(W, Y, alpha, solver="direct").value
    found = spreading_solution(W, Y, alpha, solver="multigrid")
    assert exact.sum(axis=1).min() < 1e-12 * exact.max()
    assert found.converged
    assert row_errors(found.value, exact).max() < 2e-3
    assert abs(found.value - exact).max() < 1e-5 * exact.max()


@pytest.mark.parametrize("depth", [1, 10, 150])
def test_a_poor_depth_or_a_tight_tolerance_costs_only_steps(depth):
    A, B, _ = spreading_system(*strip(6_000, 60), 0.9)
    found = outwards.solve_outwards(A, B, depth, tol=1e-10)
    assert found.converged
    assert row_errors(found.value, solve_directly(A, B)).max() < 1e-6


def test_bands_keep_the_work_in_proportion_to_the_graph(monkeypatch):
    def counted(A, *args, **options):
        solution = solve(A, *args, **options)
        work[-1] += A.shape[0] * solution.n_iter
        return solution

    solve, work = outwards.solve, []
    monkeypatch.setattr(outwards, "solve", counted)
    for length in (40, 160):
        work.append(0)
        with threadpool_limits(1):
            assert spreading_solution(*strip(200 * length, length)).converged
    assert work[1] < 6 * work[0]  # sweeping the whole graph takes about 16 times as much


def test_bands_repeat_on_any_number_of_threads():
    W, Y = strip(8_000, 100, 3)
    with threadpool_limits(1):
        one = spreading_solution(W, Y)
    with threadpool_limits(2):
        assert_array_equal(spreading_solution(W, Y).value, one.value)


def test_max_iter_limits_each_band():
    W, Y = strip(8_000, 100)
    short, enough = (spreading_solution(W, Y, max_iter=limit) for limit in (20, 70))
    assert (short.converged, short.n_iter) == (False, 20)
    assert enough.converged
    assert enough.n_iter > 70


@pytest.mark.parametrize("tol", [1e-2, 1e-16])
def test_bands_stay_right_under_an_extreme_tolerance(tol):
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


def test_bands_leave_a_component_and_a_class_without_labels_at_zero(capsys):
    W, Y = strip(8_000, 100, 1)
    W, Y = sparse.block_diag([W, strip(50, 1)[0]], "csr"), np.pad(Y, [(0, 50), (0, 1)])
    found = spreading_solution(W, Y, verbose=True)
    assert found.converged
    assert found.value[:100, 0].any()
    assert not found.value[-50:].any()
    assert not found.value[:, 1].any()
    assert "bands" in capsys.readouterr().err
